import assert from "node:assert/strict";
import { checkEdit } from "../../../../lib/evolution/program/blocks.js";
import { mutator } from "../../../../lib/evolution/proposers/mutator/mutator.js";
import { block, children, load, request } from "./support.js";

const SMOOTHER = `const outside = 7;
export function make(xs: number[], out: number[]) {
  // EVOLVE-BLOCK-START
  // The gain.
  const gain = 0.25;
  function step(t: number): void {
    for (let i = 0; i < xs.length; i++) {
      out[i] = out[i] + gain * xs[i] /* inner */ - (t > 2 ? 1.5 : t); // trailing
    }
  }
  const total = (scale: number) => Math.max(out[0], 3) * scale;
  // EVOLVE-BLOCK-END
  return () => (step(1), step(3), total(outside));
}
`;

const TERSE = block(`class A { k = 2; get(x: number) { if (x<-1) return(x); return x-1*-this.k } }
export function make(xs: number[]) { let sum = 0
  for (const x of xs) { sum += new A().get(x) % 5 }
  const o = { sum, half: sum/2 }
  return () => -(o.half**2) + (xs[0] ?? 1) + Math.pow(o.sum, 2) }`);

const formula = (text) => block(`export function f(x: number, y: number) {\n  return ${text};\n}`);
const share = (items, test) => items.filter(test).length / items.length;

describe("the mutator", function () {
  this.timeout(120_000);

  for (const [name, initial] of Object.entries({ SMOOTHER, TERSE })) {
    it(`keeps ${name} running, with its skeleton, comments and loops, through many unselected changes`, async () => {
      const proposer = mutator();
      const kept = initial.match(/\/\/.*|\/\*.*?\*\/|for \(.*\) \{/g)!;
      const lineage = [initial];
      for (let step = 0; step < 240; step++) {
        const parent = step % 80 === 0 ? initial : lineage.at(-1)!;
        const inspirations = [lineage[step >> 1], lineage[Math.max(0, step - 9)]];
        const { files, note }: any = await proposer.propose(
          request(parent, step, { inspirations, stall: step, isFlat: step % 2 === 1 }),
        );
        const child = files["main.ts"];
        assert.notEqual(child, parent);
        assert.ok(note);
        assert.equal(checkEdit({ "main.ts": parent }, files), null);
        for (const text of kept) assert.ok(child.includes(text), `${note} lost ${text}:\n${child}`);
        assert.doesNotThrow(() => assert.equal(typeof load(child).make([1, -2], [0, 0])(), "number"), child);
        lineage.push(child);
      }
    });
  }

  it("gives the same proposal for the same request, whatever it has seen before", async () => {
    const inspirations = [SMOOTHER.replace("gain * xs[i]", "gain * xs[i] ** 2")];
    const warm = await children(SMOOTHER, 60, { inspirations });
    for (const [seed, { code, ...proposal }] of warm.entries()) {
      assert.deepEqual(await mutator().propose(request(SMOOTHER, seed, { inspirations })), proposal);
    }
  });

  it("changes only numbers at the level of constants", async () => {
    const shape = (code) => code.replace(/-?\d[\d.]*(e-?\d+)?/g, "#");
    for (const { code, operator } of await children(SMOOTHER, 50, { levels: ["constants"] })) {
      assert.equal(operator, "constants");
      assert.equal(shape(code), shape(SMOOTHER));
    }
  });

  it("swaps operations and variables, with the parentheses that this needs", async () => {
    const codes = (await children(formula("x + y * 2"), 150, { levels: ["operators"] })).map(({ code }) => code);
    for (const text of ["x - y * 2", "x / (y * 2)", "x + y ** 2", "y + y * 2"])
      assert.ok(codes.includes(formula(text)), text);
  });

  it("grows conditionals, bounds, locals and memories, and also shrinks", async () => {
    const made = await children(SMOOTHER, 500, { levels: ["structure"] });
    const wanted = [/Math\.min\(/, /Math\.abs\(/, /\*\* 2/, /const value = /, /mean\[i\] = /, /last\[i\] = /];
    for (const form of wanted) assert.ok(share(made, ({ code }) => form.test(code)) > 0, String(form));
    assert.ok(share(made, ({ code }) => code.length < SMOOTHER.length) > 0.05);
  });

  it("folds constants and removes unused variables", async () => {
    const parent = block("export function f(x: number) {\n  const idle = x;\n  return x * (2 + 3);\n}");
    const codes = (await children(parent, 200, { levels: ["structure"] })).map(({ code }) => code);
    assert.ok(codes.includes(parent.replace("(2 + 3)", "5")));
    assert.ok(codes.includes(parent.replace("  const idle = x;\n", "")));
  });

  it("seldom makes a child that computes what its parent does", async () => {
    const parent = formula("Math.max(Math.abs(x) * y, 0)");
    const values = (code) =>
      [-30, -2, -0.1, 0.01, 0.7, 3, 40].flatMap((x, _, all) => all.map((y) => load(code).f(x, y)));
    assert.ok(share(await children(parent, 100), ({ code }) => `${values(code)}` === `${values(parent)}`) < 0.08);
  });

  it("takes a function from a donor, with its state, and names the donor", async () => {
    const program = (head, f, g) =>
      block(`${head}export function f(x: number) { ${f} }\nexport function g(x: number) { ${g} }`);
    const donor = program("let calls = 0;\n", "calls += 1; return x + calls;", "return x - 9;");
    const parent = program("", "return x;", "return 2 * x;");
    const made = await children(parent, 40, { levels: ["crossover"], inspirations: [parent, donor] });
    assert.ok(made.some(({ code }) => code === donor.replace("x - 9", "2 * x")));
    for (const { donors, code } of made) {
      assert.deepEqual(donors, ["donor1"]);
      assert.equal(typeof load(code).f(1), "number");
    }
  });

  it("changes any file that has a block, and no other", async () => {
    const files = {
      "main.ts": "export const a = 1;",
      "b.ts": formula("x"),
      "c.ts": formula("y"),
      "d.py": block("x = 1"),
    };
    const changed = (await children(files, 30)).flatMap((child) =>
      Object.keys(files).filter((path) => child.files[path] !== files[path]),
    );
    assert.deepEqual([...new Set(changed)].sort(), ["b.ts", "c.ts"]);
  });

  it("mostly leaves alone what bounds a loop", async () => {
    const parent = block(`export function f(x: number) {
      const rounds = 10;
      let i = 0;
      while (i < rounds) { x = x * 0.5; i = i + 1; }
      return x;
    }`);
    const intact = ({ code }) => ["rounds = 10;", "(i < rounds)", "i = i + 1;"].every((text) => code.includes(text));
    assert.ok(share(await children(parent, 200), intact) > 0.95);
  });

  it("makes more changes at once in a stall, and favours levels that have paid", async () => {
    const several = async (stall) => share(await children(SMOOTHER, 150, { stall }), ({ note }) => note.includes("; "));
    assert.ok((await several(1000)) > 2 * (await several(0)));
    const swaps = async (gains) => {
      const operators = { operators: { tries: 100, gains } };
      return share(await children(SMOOTHER, 150, { operators }), ({ operator }) => operator === "operators");
    };
    assert.ok((await swaps(80)) > 3 * (await swaps(0)));
  });

  it("adds steps on a plateau, and only there", async () => {
    const parent = block("export const f = (x: number) => -x;");
    const steps = async (stall, isFlat) =>
      share(await children(parent, 100, { stall, isFlat }), ({ code }) => /\(x > [\d.]+ && x < [\d.]+ \?/.test(code));
    assert.ok((await steps(100, true)) > 0.1);
    assert.deepEqual([await steps(100, false), await steps(0, true)], [0, 0]);
  });

  it("avoids known programs, and gives up if all are known", async () => {
    const isKnown = (files) => files["main.ts"].length % 2 === 0;
    for (const { files } of await children(SMOOTHER, 30, { isKnown })) assert.ok(!isKnown(files));
    const [{ status, reason }] = await children(SMOOTHER, 1, { isKnown: () => true });
    assert.equal(status, "unchanged");
    assert.match(reason, /no new program in 60 tries/);
  });

  const refusals = {
    "holds no number": `const n = 1;\n${block('export const s = "text";')}`,
    "Unexpected token": block("export const = 1;"),
    "limit is 100000": block(`export const a = 1; // ${"x".repeat(100_000)}`),
    "more than 200 levels": formula(Array(300).fill("x").join(" + ")),
    "nested too deeply": formula(`${"(".repeat(20_000)}x${")".repeat(20_000)}`),
    "main.c: its editable code holds no number": { "main.c": "int x; // 1" },
  };
  for (const [words, parent] of Object.entries(refusals)) {
    it(`fails with the reason "${words}"`, async () => {
      const [{ status, reason }] = await children(parent, 1);
      assert.equal(status, "unchanged");
      assert.ok(reason.includes(words), reason);
    });
  }

  it("refuses bad options", () => {
    assert.throws(() => mutator({ levels: [] }), /mutator: levels/);
    assert.throws(() => mutator({ levels: ["all"] as any }), /constants/);
    assert.throws(() => mutator({ level: 1 } as any), /unknown option level/);
  });
});
