import assert from "node:assert/strict";
import fc from "fast-check";
import { compile } from "watr";
import { packageFile } from "../../../lib/base/package.js";
import { BINARY } from "../../../lib/tasks/gallery/programs/flips-binary.js";
import { walk } from "../../../lib/tasks/gallery/programs/flips.js";
import { isWhole, lift } from "../../../lib/tasks/gallery/programs/hensel.js";
import { Span } from "../../../lib/tasks/gallery/programs/span.js";
import { cyclicStart, grow, naive, toScheme, toTerms, unfold } from "../../../lib/tasks/gallery/programs/terms.js";
import { verify } from "../../../lib/tasks/gallery/verify/verify.js";
import { strassen, valueOf } from "./support.js";

const square = (n) => ({ n, m: n, p: n });
const rankOf = (terms, shape) => valueOf("matmul", { ...toScheme(terms, shape), ...shape, modulus: 2 });
const side = fc.integer({ min: 1, max: 4 });
const shapes = fc.record({ n: side, m: side, p: side });
const settings = fc.record({ seed: fc.integer(), plusAfter: fc.integer({ min: 20, max: 500 }), margin: fc.nat(6) });
const RUNS = { seed: 1, numRuns: 40 };

describe("the walk on the flip graph", () => {
  it("ships the binary that its source assembles to", () => {
    const assembled = Buffer.from(compile(packageFile("lib/tasks/gallery/programs/flips.wat")));
    assert.equal(BINARY.replace(/\s/g, ""), assembled.toString("hex"), "run node scripts/flips.js");
  });

  it("keeps a scheme right, through plus moves and growing", () => {
    const property = fc.property(shapes, fc.nat(2), settings, (shape, k, options) => {
      const { terms } = walk(naive(shape), { ...options, patience: 3000 });
      assert.equal(rankOf(terms, shape), terms.length);
      const larger = { ...shape, ["nmp"[k]]: shape["nmp"[k]] + 1 };
      const added = larger.n * larger.m * larger.p - shape.n * shape.m * shape.p;
      assert.equal(rankOf(grow(terms, shape, larger), larger), terms.length + added);
    });
    fc.assert(property, RUNS);
  });

  it("keeps a symmetric scheme right, for any parts", () => {
    const partitions = fc.constantFrom([1], [2], [1, 1], [3], [2, 1], [1, 3], [2, 2, 1], [3, 2]);
    const property = fc.property(partitions, settings, (parts, options) => {
      const { fixed, orbits } = cyclicStart(parts);
      const { terms } = walk(orbits, { ...options, patience: 3000, cyclic: true });
      const shape = square(parts.reduce((a, b) => a + b));
      assert.equal(rankOf([...fixed, ...unfold(terms)], shape), 3 * terms.length + parts.length);
    });
    fc.assert(property, RUNS);
  });

  it("uses all 30 bits of a factor, and refuses more", () => {
    const shape = { n: 5, m: 6, p: 2 };
    const smaller = { ...shape, m: 2 };
    const grown = grow(walk(naive(smaller), { seed: 1, patience: 300_000 }).terms, smaller, shape);
    assert.ok(rankOf(walk(grown, { seed: 1, patience: 100_000, plusAfter: 100 }).terms, shape) < 60);
    assert.throws(() => walk([[2 ** 30, 1, 1]], { seed: 1, patience: 1 }), /at most 30 bits/);
    assert.throws(() => grow([], square(5), square(6)), /at most 30 entries/);
    assert.throws(() => cyclicStart([2, 2, 2]), /at most 30 entries/);
  });

  it("finds the known ranks, and stops at its target or its budget", () => {
    const seven = walk(naive(square(2)), { seed: 1, patience: 1e7, target: 7 });
    assert.ok(rankOf(seven.terms, square(2)) === 7 && seven.flips < 1e6);
    let steps = 0;
    const budget = { next: (count) => (steps += count) < 50_000 };
    assert.ok(walk(naive(square(3)), { seed: 1, patience: 1e12, budget }).flips < 50_000);
  });
});

describe("Hensel lifting", () => {
  it("gives Strassen's scheme its signs back", () => {
    const unsigned = toScheme(toTerms(strassen()), square(2));
    assert.equal(verify("matmul", unsigned).valid, false);
    assert.equal(valueOf("matmul", lift(unsigned, square(2))), 7);
  });

  it("lifts schemes of rank 23 to whole numbers or to fractions, which the verifier accepts", () => {
    const kinds = new Set();
    for (let seed = 20; seed <= 24; seed++) {
      const { terms } = walk(naive(square(3)), { seed, patience: 200_000, plusAfter: 2000 });
      const lifted = lift(toScheme(terms, square(3)), square(3));
      if (lifted) assert.equal(valueOf("matmul", lifted), terms.length);
      kinds.add(lifted && (isWhole(lifted) ? "whole" : "fractions"));
    }
    assert.ok(kinds.has("whole") && kinds.has("fractions"), [...kinds].join());
  });

  it("gives nothing for a scheme that is wrong mod 2", () => {
    assert.equal(lift(toScheme(naive(square(2)).slice(1), square(2)), square(2)), null);
  });

  it("solves just those systems mod 2 that have a solution", () => {
    const vector = fc.subarray([0, 5, 31, 32, 63, 69]);
    const sum = (vectors) => vectors.flat().reduce((bits, at) => bits ^ (1n << BigInt(at)), 0n);
    const property = fc.property(fc.array(vector, { maxLength: 6 }), vector, (vectors, wanted) => {
      const span = new Span(70, vectors.length);
      for (const each of vectors) span.add(each);
      const subsets = Array.from({ length: 2 ** vectors.length }, (_, set) => vectors.filter((_, k) => (set >> k) & 1));
      const chosen = span.solve(wanted);
      assert.equal(chosen !== null, subsets.map(sum).includes(sum([wanted])));
      if (chosen) assert.equal(sum(chosen.map((k) => vectors[k])), sum([wanted]));
    });
    fc.assert(property, { seed: 1, numRuns: 200 });
  });
});
