import assert from "node:assert/strict";
import fc from "fast-check";
import { replayRun } from "../../../../lib/analysis/replay.js";
import { Random } from "../../../../lib/base/random.js";
import { CmaEs, defaultPopulation } from "../../../../lib/evolution/proposers/tuning/cma-es.js";
import { findConstants, withValues } from "../../../../lib/evolution/proposers/tuning/constants.js";
import { withoutNumbers } from "../../../../lib/evolution/proposers/tuning/options.js";
import { searchConstants } from "../../../../lib/evolution/proposers/tuning/search.js";
import { block } from "../../../support/model-server.js";
import { scripted } from "../../../support/scripted.js";
import { closeRuns, curveTask, programOf, start } from "../../../support/tasks.js";

/** Tunes a function's body, whose result is its score. */
function tuned(body, options = {}) {
  const tried: string[] = [];
  const run = (text) => new Function(`${text}\nreturn f();`)();
  const score = async ({ "main.js": text }) => (tried.push(text), Number.isFinite(run(text)) ? run(text) : null);
  const text = `function f() {\n${body}\n}`;
  const search = { evaluations: 400, random: new Random(1), score, ...options };
  return searchConstants({ "main.js": text }, run(text), search).then((found) => ({ ...found, tried }));
}

describe("CMA-ES", () => {
  const rosenbrock = (x) =>
    x.slice(1).reduce((sum, next, i) => sum + 100 * (next - x[i] ** 2) ** 2 + (1 - x[i]) ** 2, 0);
  const ellipsoid = (x) =>
    x.reduce((sum, _, i) => sum + 1e6 ** (i / 9) * x.slice(0, i + 1).reduce((a, b) => a + b) ** 2, 0);
  // Only an optimiser that learns the covariance gets there in so few evaluations.
  for (const [name, f, from] of [
    ["Rosenbrock's valley", rosenbrock, 0],
    ["a slanted ellipsoid", ellipsoid, 1],
  ] as const) {
    it(`solves ${name} in ten dimensions within 9,000 evaluations`, () => {
      const strategy = new CmaEs(Array(10).fill(from), 0.5, defaultPopulation(10), new Random(1));
      let least = Infinity;
      for (let generation = 0; generation < 900 && least > 1e-9; generation++) {
        const values = strategy.ask().map(f);
        least = Math.min(least, ...values);
        strategy.tell(values.map((value) => -value));
      }
      assert.ok(least <= 1e-9, String(least));
    });
  }
});

describe("tuning", () => {
  afterEach(closeRuns);

  it("leaves zeros, squares and indices alone, drops a dead constant, and keeps a count whole", async () => {
    const { constants, tried } = await tuned(`
      const rate = 0.5, unused = 7.5, size = 4, table = [Math.E];
      if (!Number.isInteger(size)) return NaN;
      return -Math.max(0, (rate - Math.SQRT2) ** 2 + Math.abs(size - "abcdefg".length) + table[0]);`);
    assert.deepEqual(
      constants.map(({ name, tuned }) => [name, Number(tuned.toFixed(3))]),
      [
        ["rate", 1.414],
        ["size", 7],
      ],
    );
    assert.ok(tried.every((text) => /max\(0, .*\*\* 2 .*table\[0\]/.test(text)));
  });

  it("keeps to declared ranges, reaches their ends, and then tunes nothing else", async () => {
    const body = `
      const a = 0; // tune: -2..3
      const b = 1; // TUNE: 1e-6 to 10 log
      const c = 5, other = 1.5;
      return -Math.abs(a + other) - Math.abs(Math.log10(b) + 4) + c;`;
    const { constants, evaluations } = await tuned(body, {
      evaluations: 900,
      ranges: { c: { min: 1, max: 9, whole: true } },
    });
    assert.deepEqual(
      constants.map(({ tuned }) => Number(tuned.toPrecision(3))),
      [-1.5, 1e-4, 9],
    );
    assert.ok(evaluations <= 900);
  });

  it("names what is wrong with a declaration", () => {
    const find =
      (text, ranges = {}) =>
      () =>
        findConstants({ "main.py": `${text}\n` }, ranges);
    assert.throws(find("a = 1  # tune: 3..2"), /main.py:1: .*min must be below max/);
    assert.throws(find("a = 1  # tune: 0..2 log"), /above 0/);
    assert.throws(find("a = 1  # tune: please"), /write it as in/);
    assert.throws(find("a = 1", { b: { min: 0, max: 1 } }), /no constant named b.*only a/);
    assert.throws(find("def f(x):\n    return max(x, 0)"), /no constant to tune/);
  });

  it("reads any range back, and writes any values so that they mean what they say", () => {
    const value = fc.double({ min: -1e9, max: 1e9, noNaN: true });
    const files = { "main.js": "const f = (x) => [x-2.5, 3.5 ** 2, x * -4.5, -x+5.5];" };
    const property = fc.property(fc.tuple(value, value, value, value), ([a, b, c, d]) => {
      const changed = withValues(files, findConstants(files, {}), [a, b, c, d]);
      const results = new Function(`${changed["main.js"]} return f(1);`)();
      assert.ok(
        [1 - a, b ** 2, c, d - 1].every((expected, i) => expected === results[i]),
        changed["main.js"],
      );
      assert.deepEqual(withoutNumbers(changed), withoutNumbers(files));
      fc.pre(a < b);
      const [{ range }] = findConstants({ "main.py": `k = 1  # tune: ${a}..${b}\n` }, {});
      assert.ok(range!.min === a && range!.max === b);
    });
    fc.assert(property, { seed: 1 });
  });

  it("makes one child, which a second call returns for nothing, and a replay accepts", async () => {
    const task = curveTask({ initial: programOf("1.5 * x * x + 2.5") });
    const run = await start(task);
    const { candidate, constants } = await run.tune(run.best().id, { evaluations: 150 });
    assert.ok(Math.abs(constants[0].after - 1) < 0.02 && Math.abs(constants[1].after - Math.PI) < 0.1);
    assert.deepEqual([candidate.origin, run.best().id], ["tuner", candidate.id]);
    assert.equal((await run.tune(candidate.parents[0], { evaluations: 150 })).candidate.id, candidate.id);
    assert.equal(run.candidates().length, 2);
    assert.deepEqual((await replayRun(run.dir, { task }, () => task)).differences, []);
  });

  it("lets a model's good idea with a poor constant win, at no further call (scripted model)", async () => {
    const task = curveTask();
    const model = scripted(() => block("x * 1.5", "x * x + 9.5"));
    const run = await (await start(task, { model, batch: 1, tune: 40, budget: {} })).step();
    // As written it would score 3 (π − 9.5) = −19.1, below the initial program's −14.4.
    assert.ok(run.best().score > -1);
    assert.deepEqual([run.best().origin, model.prompts.length], ["model", 1]);
    assert.deepEqual((await replayRun(run.dir, { task }, () => task)).differences, []);
  });

  it("by the ensemble's tuner spends no try on a formula's zero", async () => {
    const run = await start(curveTask({ initial: programOf("Math.max(x * 1.5, 0)") }), { model: "tuner", batch: 30 });
    assert.ok((await run.step()).candidates().every(({ code }) => code.includes(", 0)")));
  });
});
