import assert from "node:assert/strict";
import { Random } from "../../../lib/base/random.js";
import { loadGame } from "../../../lib/solver/load.js";
import { psroJob } from "../../../lib/solver/psro/job.js";
import { runPsro } from "../../../lib/solver/psro/loop.js";
import { toMixtures } from "../../../lib/solver/psro/meta-game.js";
import { findMetaSolver } from "../../../lib/solver/psro/meta-solvers.js";
import * as prd from "../../../lib/solver/psro/meta-solvers/prd.js";
import * as rm from "../../../lib/solver/psro/meta-solvers/rm.js";
import { assertMixtures, fixedGame } from "./support.js";

describe("PRD and RM by name", () => {
  // Long steps and a high floor make policies reach the floor and leave it. RM soon magnifies rounding.
  const settings = {
    prd: { steps: 300, stepSize: 0.1, floor: 0.01 },
    rm: { steps: 60, exploration: 0.01 },
  };
  const games = [
    ["kuhn_poker", 12],
    ["leduc_poker", 6],
    ["kuhn_poker(players=3)", 5],
    ["kuhn_poker(players=3)", 14],
    ["kuhn_poker(players=4)", 11],
    ["kuhn_poker(players=5)", 1],
  ] as const;

  for (const [name, text] of Object.entries({ prd, rm })) {
    for (const [game, epochs] of games) {
      it(`${name} takes the steps of its text for ${epochs} epochs of ${game}`, async () => {
        const job = await psroJob(await loadGame(game), epochs, settings[name]);
        const plain = runPsro(text, job);
        const quick = await findMetaSolver(name).load();
        let epoch = 0;
        const checked = (setup) => {
          const solver = quick.createMetaSolver(setup);
          const train = (meta) => {
            const expected = plain.training[epoch++];
            assertMixtures(toMixtures(solver.train(meta), meta.sizes, name), expected as any, 1e-10);
            return expected;
          };
          return { train };
        };
        assert.equal(runPsro({ createMetaSolver: checked }, job).cost, plain.cost);
        assert.equal(epoch, epochs + 1);
      });
    }
  }

  it("prd keeps to its text with three players while its bases fill and start afresh", async () => {
    const random = new Random("tensor");
    const sizes = [17, 20, 15];
    const payoffs = sizes.map(() => Array.from({ length: 17 * 20 * 15 }, () => 3 * random.normal()));
    const game = await fixedGame(sizes, payoffs);
    const setup = { players: 3, epochs: 1, parameters: { steps: 5000, floor: 0.02 } };
    const [quick, plain] = [await findMetaSolver("prd").load(), prd].map((module) =>
      toMixtures(module.createMetaSolver(setup).train(game), sizes, "prd"),
    );
    assertMixtures(quick, plain as any, 1e-11);
  });
});
