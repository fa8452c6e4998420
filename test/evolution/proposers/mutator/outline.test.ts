import assert from "node:assert/strict";
import { typescript } from "../../../../lib/evolution/proposers/mutator/typescript/language.js";

const sitesOf = (code) => typescript.outline(code, [{ start: 0, end: code.length }]).sites;

/** The variables that are offered where the number 77 stands, leaving out counters and lengths. */
const offered = (code) =>
  sitesOf(code)
    .find(({ expression }) => expression.value === 77)!
    .variables()
    .filter(({ weight }) => weight > 0.1)
    .map(({ text }) => text)
    .sort();

describe("the outline of a TypeScript file", () => {
  it("offers numbers that have a value, and nothing else", () => {
    const code = `function f(x: number, name: string, maybe?: number) {
      const early = x * 2, label = name + "!";
      let unset: number;
      { const hidden = 1; }
      const own = 77;
      const late = 3;
    }`;
    assert.deepEqual(offered(code), ["early", "x"]);
  });

  it("respects shadowing", () => {
    assert.deepEqual(offered("const x = 1, y = 2; function f(x: string) { return 77; }"), ["y"]);
  });

  it("offers the elements of arrays that an index is known to fit", () => {
    const code = `function f(xs: number[], ys: number[], zs: number[], names: string[]) {
      for (let j = 0; j < zs.length; j++) zs[j] = 0;
      for (let k = 0; k < xs.length; k++) ys[k] = xs[k] + names[k].length;
      for (let i = 0; i < xs.length; i++) xs[i] = 77;
    }`;
    assert.deepEqual(offered(code), ["xs[i]", "ys[i]"]);
  });

  it("offers fields of records and of this", () => {
    const code = `interface Bin { room: number; name: string }
      class Packer {
        rate = 0.5; title = "a";
        constructor(private size: number) {}
        rank(bins: Bin[]) { return bins.map((bin) => 77); }
      }`;
    assert.deepEqual(offered(code), ["bin.room", "this.rate", "this.size"]);
  });

  it("takes a value of unknown type for a number if arithmetic uses it", () => {
    const code = "function f({ a, b, c }: Imported) { c.go(); const d = a * b.size; return 77; }";
    assert.deepEqual(offered(code), ["a", "b.size", "d"]);
  });

  it("finds no site in text, big integers, types, targets or indices", () => {
    const code = `type T = 1 | 2; enum E { A = 3 }
      function f(s: string, n: bigint, xs: string[], i: number) { xs[i + 1] = s + s; i++; return n * 2n; }`;
    assert.deepEqual(sitesOf(code), []);
  });
});
