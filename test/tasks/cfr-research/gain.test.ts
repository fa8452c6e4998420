import assert from "node:assert/strict";
import { createSolver, evolve, gameSuite, replay, rules, tasks } from "../../../dist/index.js";
import { assertClose } from "../../solver/support.js";
import { scratch } from "../../support/scratch.js";

const games = ["kuhn_poker", "random_matrix(rows=6)"];
const small = { setting: "research", games, heldOut: [], finalTest: [], iterations: 40 } as const;

describe("the research setting of tasks.cfr", function () {
  this.timeout(120_000);

  it("keeps each family of games in one list", () => {
    const family = (game: string) => /^\w+(\(imp_info=True)?/.exec(game)[0];
    const families = Object.values(gameSuite).flatMap((list) => [...new Set(list.map(family))]);
    assert.equal(new Set(families).size, families.length);
    const { options } = tasks.cfr({ setting: "research" });
    const lengths = [options.games, options.heldOut, options.finalTest].map((list: string[]) => list.length);
    assert.deepEqual(lengths, [21, 8, 12]);
  });

  it("scores the gain over the best baseline at three horizons, and shows the curves", async () => {
    const task = tasks.cfr({ ...small, baselines: { plain: "cfr", mine: { code: rules.source("dcfr") } } });
    const { score, metrics, feedback } = await task.try(rules.source("pcfr+"));
    const gains = [];
    for (const game of games) {
      const solvers = await Promise.all(["pcfr+", "cfr", "dcfr"].map((rule) => createSolver(game, { rule })));
      for (const steps of [10, 10, 20]) {
        const [own, ...rivals] = await Promise.all(
          solvers.map(async (each) => (await each.step(steps)).exploitability),
        );
        gains.push(Math.log10(Math.min(...rivals) / own));
      }
    }
    assert.ok(gains.some((gain) => gain > 0.3) && gains.some((gain) => gain < 0), "both a gain and a loss are tried");
    assertClose(score, gains.reduce((sum, gain) => sum + (gain > 0 ? Math.asinh(gain) : gain), 0) / 6, 1e-9);
    assertClose(metrics.finalGain, (gains[2] + gains[5]) / 2, 1e-9);
    assert.match(
      feedback,
      /after 2, 4, 10, 20, 40 iterations.*\nkuhn2 \(2p, 12 sets, 24 actions\): (\S+ ){5}\| (\S+ ){5}mine \|/,
    );
    assert.deepEqual(Object.keys(task.baselines), ["plain", "mine"]);
  });

  it("counts no gain that a change in the last bit undoes, and lets no rule remember its first solve", async () => {
    // This rule is DCFR if the last bit of a regret is as wanted, and otherwise CFR.
    const body = (name: string) =>
      rules
        .source(name)
        .replace(/^import.*/, "")
        .replace("export function createRule", `function ${name}`);
    const rule = (isLucky: string) => `${body("cfr")}${body("dcfr")}
      let first;
      export function createRule(setup) {
        const rules = [cfr(setup), dcfr(setup)];
        let rule;
        const pick = (set, t) => {
          const bit = new Uint8Array(setup.instant.buffer)[8] & 1;
          if (t === 2 && set.index === 0) rule ??= rules[(first ??= ${isLucky}) ? 1 : 0];
          return rule ?? rules[0];
        };
        return Object.fromEntries(Object.keys(rules[0]).map((name) => [name, (set, t) => pick(set, t)[name](set, t)]));
      }`;
    const task = tasks.cfr({ ...small, games: ["random_matrix(rows=4,seed=2)"], baselines: ["cfr"] });
    assert.ok((await task.try(rule("true"))).score > 0.2);
    for (const bit of [0, 1]) assert.equal((await task.try(rule(`bit === ${bit}`))).score, 0);
  });

  it("refuses a long rule, and stops at a baseline that fails", async () => {
    const long = `${rules.source("cfr")}/*\n// */ const table = [${"1, ".repeat(2000)}];`;
    const task = tasks.cfr({ ...small, baselines: ["cfr"] });
    assert.match((await task.try(long)).reason, /the limit is 4000/);
    assert.equal((await task.try(`${rules.source("cfr")}/* ${"words ".repeat(2000)} */`)).score, 0);
    const broken = tasks.cfr({ ...small, baselines: { odd: "export const x = (1)" } });
    await assert.rejects(broken.try(rules.source("cfr")), /the baseline odd failed \(invalid\).*createRule/);
    assert.throws(() => tasks.cfr({ baselines: ["chess"] }), /Unknown rule "chess"/);
  });

  it("runs with a final test, and is replayed from its history alone", async () => {
    const task = tasks.cfr({ ...small, finalTest: ["blotto(coins=4)"], baselines: ["cfr+"], initial: "cfr+" });
    const run = await evolve(task, { dir: scratch(), batch: 2, workers: 1 });
    await run.step();
    assert.equal((await run.finalTest(run.candidates()[0].id)).score, 0);
    await run.close();
    assert.equal((await replay(run.dir)).ok, true);
  });
});
