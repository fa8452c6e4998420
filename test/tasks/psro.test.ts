import assert from "node:assert/strict";
import { metaSolvers } from "../../lib/solver/psro/meta-solvers.js";
import { psro } from "../../lib/tasks/psro-solve.js";
import { psroTask } from "../../lib/tasks/psro.js";
import { assertClose } from "../solver/support.js";

const withTrain = (body: string) => `export const createMetaSolver = () => ({ train(game) { ${body} } });`;

describe("tasks.psro", function () {
  this.timeout(600_000);
  const small = psroTask({ games: ["kuhn_poker"], heldOut: [], epochs: 5 });

  it("scores a meta-solver as psro does", async () => {
    const { score, metrics } = await small.try(metaSolvers.source("uniform"));
    const { exploitability } = await psro("kuhn_poker", { train: "uniform", epochs: 5 });
    assertClose(score, -Math.log10(exploitability), 1e-12);
    // Two players read two lists of payoffs: for training at sizes 1 to 6, and for evaluation at size 6.
    assert.deepEqual(metrics, { kuhn2: exploitability, cost: 4 * (21 + 6) });
  });

  it("has the paper's games, horizon, fitness and parent choice", async () => {
    const task = psroTask({ setting: "paper" });
    const games = ["kuhn3", "leduc2", "goofspiel4", "dice5"];
    assert.deepEqual(task.search, { selection: "objective", objectives: ["score", ...games.map((key) => `-${key}`)] });
    const { score, metrics } = await task.try(metaSolvers.source("uniform"));
    assertClose(score, -games.reduce((sum, key) => sum + metrics[key], 0) / 4, 1e-12);
    assertClose(metrics.leduc2, 0.25, 0.005);
    assert.deepEqual([metrics.gamesAtThreshold, metrics.epochsToThreshold], [0, 100]);
  });

  it("counts the epochs before a threshold", async () => {
    const task = psroTask({ games: ["kuhn_poker"], heldOut: [], epochs: 20, threshold: 0.1 });
    const { metrics } = await task.try(metaSolvers.source("uniform"));
    const { curve } = await psro("kuhn_poker", { train: "uniform", epochs: 20 });
    const { iteration } = curve.find((point) => point.exploitability <= 0.1);
    assert.deepEqual([metrics.gamesAtThreshold, metrics.epochsToThreshold], [1, iteration]);
  });

  it("calls a broken contract invalid", async () => {
    const cases = [
      ["export const other = 1;", /createMetaSolver is not exported/],
      ["export const createMetaSolver = () => ({});", /no train function/],
      [withTrain("return [[1]];"), /2 lists of 1 weights/],
      [withTrain("return [[1], [-1]];"), /returned -1/],
      [withTrain("return [[NaN], [1]];"), /returned NaN/],
      [withTrain("return [['1'], [1]];"), /type string/],
      [withTrain("game.payoffs(2, [[1], [1]]);"), /player 2 of 2/],
      [withTrain("game.payoffs(0, [[1], []]);"), /mixture of 1 numbers for player 1/],
    ] as const;
    for (const [code, reason] of cases) {
      const outcome = await small.try(code);
      assert.equal(outcome.status, "invalid", code);
      assert.match(outcome.reason, reason);
    }
  });

  it("gives a meta-solver its payoffs and nothing else, in memory of their own", async () => {
    const careless = withTrain(`
      if (Object.keys(game).join() !== "players,sizes,payoffs") throw new Error("more was given");
      const weights = game.sizes.map((size) => new Float64Array(size).fill(1 / size));
      const payoffs = game.payoffs(0, weights);
      if (payoffs.buffer.byteLength !== 8 * game.sizes[0]) throw new Error("the buffer holds more");
      payoffs.fill(9);
      game.sizes.fill(1);
      return weights;`);
    assertClose((await small.try(careless)).score, (await small.try(metaSolvers.source("uniform"))).score, 1e-12);
  });

  it("refuses a game that is both trained on and held out", () => {
    assert.throws(() => psroTask({ heldOut: ["leduc_poker(players=2)"] }), /listed twice/);
  });
});
