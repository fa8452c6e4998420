import assert from "node:assert/strict";
import fc from "fast-check";
import { assess, toPolicy } from "../../../lib/solver/exploitability.js";
import { loadGame } from "../../../lib/solver/load.js";
import { HalvedOracle } from "../../../lib/solver/psro/halved-oracle.js";
import { BUSY_QUERIES } from "../../../lib/solver/psro/loop.js";
import { findMetaSolver } from "../../../lib/solver/psro/meta-solvers.js";
import { Population } from "../../../lib/solver/psro/population.js";
import { SequenceOracle } from "../../../lib/solver/psro/sequence-oracle.js";
import { TensorOracle } from "../../../lib/solver/psro/tensor-oracle.js";
import { assertClose } from "../support.js";
import { finalResult, GOOFSPIEL_4, loadKernel } from "./support.js";

describe("PSRO", function () {
  this.timeout(600_000);

  // From a separate implementation that runs the paper's listing: Uniform, then SHOR's two sets of weights.
  const table = [
    ["kuhn_poker", 2.2e-2, 2.1e-3, 4.4e-5],
    [GOOFSPIEL_4, 6.8e-2, 7.8e-3, 6.1e-4],
    ["leduc_poker", 2.5e-1, 2.3e-2, 2.6e-2],
  ] as const;
  for (const [game, ...expected] of table) {
    it(`reaches the known exploitability in 100 epochs of ${game}`, async () => {
      const uniform = await finalResult(game, await findMetaSolver("uniform").load(), 100);
      const shor = await finalResult(game, await findMetaSolver("shor").load(), 100);
      [uniform.exploitability, shor.exploitability, shor.training].forEach((value, k) => {
        assertClose(Math.log10(value), Math.log10(expected[k]), k === 0 ? 0.02 : 0.3, `column ${k}`);
      });
    });
  }

  it("is the double oracle with nash, and solves Kuhn poker", async () => {
    const { exploitability, values } = await finalResult("kuhn_poker", await findMetaSolver("nash").load(), 15);
    assertClose(exploitability, 0, 1e-9);
    assertClose(values[0], -1 / 18, 1e-9);
  });

  for (const name of ["leduc_poker", "kuhn_poker(players=3)", "kuhn_poker(players=4)"]) {
    it(`has three oracles that all give each policy's exact value in ${name}`, async () => {
      const { form, players } = await loadGame(name);
      const kernel = await loadKernel();
      const weights = fc.array(fc.integer({ min: 0, max: 3 }), { minLength: 20, maxLength: 20 });
      const property = fc.property(weights, (drawn) => {
        const populations = Array.from({ length: players }, (_, p) => new Population(form, p, 5, kernel));
        const table = new SequenceOracle(populations);
        const halved = new HalvedOracle(populations);
        const tensor = new TensorOracle(populations, 5, kernel);
        for (let size = 1; size <= 4; size++) {
          const mixtures = populations.map((_, p) => {
            const own = Float64Array.from({ length: size }, (_, k) => drawn[5 * p + k] + Number(k === size - 1));
            return own.map((weight) => weight / own.reduce((a, b) => a + b));
          });
          for (let p = 0; p < players; p++) {
            const policy = drawn[p] % size;
            const pure = new Float64Array(size).fill(1, policy, policy + 1);
            const joint = new Float64Array(form.size);
            populations.forEach((population, q) => population.write(q === p ? pure : mixtures[q], joint));
            const exact = assess(form, toPolicy(form, joint)).values[p];
            assertClose(table.payoffs(p, mixtures)[policy], exact, 1e-12);
            assertClose(halved.payoffs(p, mixtures)[policy], exact, 1e-12);
            // Skipping an epoch makes the tensor take in two policies at once.
            if (size !== 2) assertClose(tensor.payoffs(p, mixtures)[policy], exact, 1e-12);
          }
          const earnings = populations.map((_, p) => table.earnings(p, mixtures));
          populations.forEach((population, p) => population.addBestResponse(earnings[p]));
        }
      });
      fc.assert(property, { seed: 1, numRuns: 5 });
    });
  }

  it("gives the same payoffs before and after it changes to a tensor", async () => {
    const values = [];
    const train = (game) => {
      const uniform = game.sizes.map((size: number) => new Float64Array(size).fill(1 / size));
      if (game.sizes[0] === 3) for (let k = 0; k < 2 * BUSY_QUERIES; k++) values.push(game.payoffs(1, uniform)[2]);
      return uniform;
    };
    await finalResult("kuhn_poker(players=3)", { createMetaSolver: () => ({ train }) }, 3);
    assertClose(values.at(-1), values[0], 1e-12);
  });

  it("adds exact best responses, and runs four players for 100 epochs", async () => {
    let gain = 0;
    const train = (game) => {
      if (game.sizes[0] === 2) {
        const first = game.sizes.map(() => [1, 0]);
        for (let p = 0; p < 4; p++) gain += game.payoffs(p, first)[1] - game.payoffs(p, first)[0];
      }
      return game.sizes.map((size: number) => new Float64Array(size));
    };
    const { nashConv } = await finalResult("kuhn_poker(players=4)", { createMetaSolver: () => ({ train }) }, 100);
    // OpenSpiel's NashConv of the uniform policy.
    assertClose(gain, 3.47604166666667, 1e-12);
    assert.ok(nashConv < gain / 10, String(nashConv));
  });
});
