import assert from "node:assert/strict";
import { defineTask } from "../../lib/evolution/define-task.js";
import { rules } from "../../lib/solver/rules.js";
import { cfr } from "../../lib/tasks/cfr.js";
import { solve } from "../../lib/tasks/solve.js";
import { assertClose } from "../solver/support.js";

const small = { games: ["kuhn_poker"], heldOut: [], iterations: 10 };
const edited = (from: string, to: string) => rules.source("cfr").replace(from, to);

describe("tasks.cfr", () => {
  it("ranks its baselines, on training and on held-out games", async () => {
    const task = cfr();
    for (const heldOut of [false, true]) {
      const scores = [];
      for (const name of ["CFR", "CFR+", "DCFR"]) {
        const { score, metrics } = await task.try(task.baselines[name], { heldOut });
        const keys = heldOut ? ["kuhn4", "goofspiel5", "dice5"] : ["kuhn3", "leduc2", "goofspiel4", "dice4"];
        assert.deepEqual(Object.keys(metrics), keys);
        assertClose(score!, -Math.log10(Object.values(metrics).reduce((a, b) => a * b)) / keys.length, 1e-12);
        scores.push(score!);
      }
      assert.ok(scores[0] + 1 < scores[1] && scores[1] < scores[2], String(scores));
    }
  });

  it("measures in the sandbox exactly what the library measures", async () => {
    const { metrics, feedback } = await cfr(small).try(rules.source("dcfr"));
    assert.equal(metrics.kuhn2, (await solve("kuhn_poker", { rule: "dcfr", iterations: 10 })).exploitability);
    assert.match(feedback!, /after 10 iterations: kuhn2 \d/);
  });

  it("floors the score, but not the metric", async () => {
    const { score, metrics } = await cfr({ ...small, floor: 0.1 }).try(rules.source("cfr"));
    assert.equal(score, 1);
    assertClose(metrics.kuhn2, 0.13739758763431509 / 2, 1e-12);
  });

  it("scores as the paper does in its setting, and counts the work up to the threshold", async () => {
    const task = cfr({ setting: "paper" });
    const { score, metrics } = await task.try(rules.source("vad"));
    const { kuhn3, leduc2, goofspiel4, dice5, ...effort } = metrics;
    assertClose(score!, -(kuhn3 + leduc2 + goofspiel4 + dice5) / 4, 1e-18);
    assertClose(leduc2, 1.8561e-5, 1e-8);
    // The average is uniform for 500 iterations. After 501 only Leduc is above 1e-3, and the next look is after 631.
    assert.deepEqual(effort, {
      gamesAtThreshold: 4,
      iterationsToThreshold: (3 * 501 + 631) / 4,
      nodeVisits: 501 * (3 * 617 + 2 * 1077 + 2 * 51_181) + 631 * 2 * 9457,
    });
  });

  it("tries small games first, and chooses parents by game, in the paper's setting", async () => {
    const task = cfr({ setting: "paper", iterations: 10, fitness: "log" });
    assert.deepEqual(task.search!.objectives, ["score", "-kuhn3", "-leduc2", "-goofspiel4", "-dice5"]);
    const { metrics } = await defineTask({ ...task, evaluate: task.cascade![0].evaluate }).try(rules.source("cfr"));
    assert.deepEqual(Object.keys(metrics), ["kuhn3", "goofspiel4"]);
    const stages = [{}, { cascade: true }, { ...small, cascade: true }].map((options) => cfr(options).cascade?.length);
    assert.deepEqual(stages, [undefined, 1, 0]);
  });

  it("gives a broken rule a status and a reason", async () => {
    const cases: [string, string, RegExp][] = [
      [edited("Math.max(regret[a], 0)", "regret[a]"), "invalid", /t = 0, updatePolicy wrote \[.*-/],
      [edited("reach * policy[a]", "NaN"), "invalid", /updateAverage left \[NaN/],
      [edited("+ instant[a]", "+ missing"), "error", /missing is not defined/],
      ["export const x = 1;", "invalid", /createRule/],
    ];
    for (const [code, status, reason] of cases) {
      const outcome = await cfr(small).try(code);
      assert.equal(outcome.status, status);
      assert.match(outcome.reason!, reason);
    }
  });

  it("keeps the solver's files from the rule", async () => {
    const outcome = await cfr(small).try(`import { Kernel } from "./kernel.js"; void Kernel;\n${rules.source("cfr")}`);
    assert.notEqual(outcome.status, "ok");
    assert.match(outcome.reason!, /kernel/);
  });

  it("puts every option, but no spelling, in its identity", () => {
    const variants = [
      {},
      { games: ["leduc_poker"] },
      { heldOut: ["leduc_poker"] },
      { iterations: 5 },
      { floor: 1 },
      { fitness: "mean" as const },
      { threshold: 0.1 },
      { initial: "dcfr" },
    ];
    const identities = variants.map((change) => JSON.stringify(cfr({ ...small, ...change }).options));
    assert.equal(new Set(identities).size, variants.length);
    assert.deepEqual(cfr({ ...small, games: ["kuhn_poker(players=2)"] }).options, cfr(small).options);
    assert.deepEqual(cfr({ ...small, initial: ["CFR"] }).options, cfr(small).options);
  });

  it("never holds out a training game, and refuses bad options", () => {
    assert.equal((cfr({ games: ["kuhn_poker(players=4)"] }).options!.heldOut as string[]).length, 2);
    assert.throws(() => cfr({ heldOut: ["leduc_poker"] }), /listed twice/);
    assert.throws(() => cfr({ iterations: 0 }), /iterations/);
    assert.throws(() => cfr({ game: "kuhn_poker" } as any), /unknown option game/);
    assert.throws(() => cfr({ initial: "cfr++" }), /Unknown rule "cfr\+\+"/);
  });
});
