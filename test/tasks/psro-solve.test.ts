import assert from "node:assert/strict";
import { metaSolvers } from "../../lib/solver/psro/meta-solvers.js";
import { psro } from "../../lib/tasks/psro-solve.js";
import { assertClose } from "../solver/support.js";

const withTrain = (body: string) => `export const createMetaSolver = () => ({ train(game) { ${body} } });`;

describe("psro", function () {
  this.timeout(300_000);

  it("gives a curve and a named policy", async () => {
    const solution = await psro("kuhn_poker", { train: " Nash ", epochs: 15 });
    assert.deepEqual([solution.rule, solution.curve[0].iteration, solution.curve.at(-1).iteration], ["nash", 1, 15]);
    assertClose(solution.policy["P1 Q bet"].bet, 1 / 3, 1e-9);
    assert.ok(!("policy" in JSON.parse(JSON.stringify(solution))));
  });

  for (const name of ["uniform", "prd", "rm", "shor"]) {
    it(`gives the same result for ${name} and for its text in the sandbox`, async () => {
      const options = { epochs: 3, parameters: ["prd", "rm"].includes(name) ? { steps: 200 } : {} };
      const builtIn = await psro("kuhn_poker(players=3)", { ...options, train: name });
      const text = await psro("kuhn_poker(players=3)", { ...options, train: { code: metaSolvers.source(name) } });
      // By name, PRD and RM add their numbers in another order.
      const digits = (_: string, value: unknown) => (typeof value === "number" ? Number(value.toFixed(9)) : value);
      const seen = (solution) =>
        "steps" in options.parameters ? JSON.parse(JSON.stringify(solution, digits)) : solution;
      assert.deepEqual(seen({ ...text }), seen({ ...builtIn, rule: "custom" }));
    });
  }

  it("trains with one meta-solver and evaluates with another, wherever each runs", async () => {
    const alone = await psro("leduc_poker", { train: "uniform", epochs: 8 });
    const mixed = await psro("leduc_poker", { train: metaSolvers.source("uniform"), evaluate: "nash", epochs: 8 });
    assert.equal(mixed.rule, "custom / nash");
    assert.deepEqual(
      mixed.curve.map((point) => point.training),
      alone.curve.map((point) => point.exploitability),
    );
    assert.notEqual(mixed.exploitability, alone.exploitability);

    const first = withTrain("return game.sizes.map((size) => new Float64Array(size).fill(1, 0, 1));");
    assertClose((await psro("kuhn_poker", { train: "nash", evaluate: first, epochs: 4 })).nashConv, 11 / 12, 1e-12);
  });

  it("solves a user's game", async () => {
    // Matching pennies, in which two heads pay double: each player shows heads two times in five.
    const pays = { HH: 2, HT: -1, TH: -1, TT: 1 };
    const expand = (shown: string) =>
      shown in pays
        ? { payoffs: [pays[shown], -pays[shown]] }
        : { player: shown.length, infoset: "coin", moves: ["H", "T"].map((side) => [side, shown + side] as const) };
    const { policy, values } = await psro(
      { name: "pennies", players: 2, root: "", expand },
      { train: "nash", epochs: 4 },
    );
    assertClose(policy["P0 coin"].H, 0.4, 1e-9);
    assertClose(values[0], 0.2, 1e-9);
  });

  it("refuses what it cannot run, and says why", async () => {
    const cases = [
      ["kuhn_poker(players=3)", { train: "nash" }, /nash needs two players/],
      ["kuhn_poker(players=3)", { evaluate: "nash" }, /nash needs two players/],
      ["kuhn_poker", { train: "best" }, /Unknown meta-solver "best"/],
      ["kuhn_poker", { epochs: 1001 }, /epochs.*1000/],
      ["kuhn_poker", { train: "rm", parameters: { step: 1 } }, /no parameter 'step'. It has steps/],
      ["kuhn_poker", { train: "rm", parameters: { steps: -1 } }, /must not be negative/],
      ["goofspiel(imp_info=True,num_cards=3,returns_type=total_points)", { train: "nash" }, /same sum/],
    ] as const;
    for (const [game, options, message] of cases) await assert.rejects(psro(game, options), message);
    assert.throws(() => metaSolvers.source("nash"), /no source/);
  });

  it("stops when it is interrupted", async () => {
    const running = psro("kuhn_poker", { train: "rm", parameters: { steps: 1e15 } });
    setTimeout(() => process.listeners("SIGINT").at(-1)("SIGINT"), 500);
    await assert.rejects(running, { name: "Interrupted" });
  });

  it("refuses a game of one player", async () => {
    const moves = [
      ["left", 1],
      ["right", 2],
    ] as const;
    const expand = (at) => (at === 0 ? { player: 0, infoset: "start", moves } : { payoffs: [at] });
    await assert.rejects(psro({ name: "solo", players: 1, root: 0, expand }), /two or more players, and solo has one/);
  });
});
