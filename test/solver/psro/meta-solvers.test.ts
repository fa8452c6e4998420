import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { loadGame } from "../../../lib/solver/load.js";
import { loadMaximin } from "../../../lib/solver/psro/linear-program.js";
import { toMixtures } from "../../../lib/solver/psro/meta-game.js";
import { findMetaSolver } from "../../../lib/solver/psro/meta-solvers.js";
import { hybrid } from "../../../lib/solver/psro/meta-solvers/shor.js";
import { assertClose } from "../support.js";
import { assertMixtures, fixedGame } from "./support.js";

const zeroSum = (payoffs: number[]) => [payoffs, payoffs.map((payoff) => -payoff)];

async function train(name: string, sizes: number[], payoffs: number[][], parameters = {}) {
  const solver = (await findMetaSolver(name).load()).createMetaSolver({ players: sizes.length, epochs: 1, parameters });
  return toMixtures(solver.train(await fixedGame(sizes, payoffs)), sizes, name);
}

describe("the meta-solvers", function () {
  this.timeout(300_000);

  const reference = new URL("../../../datasets/openspiel-meta-solvers.json", import.meta.url);
  for (const { name, sizes, payoffs, steps, mixtures, drift } of JSON.parse(readFileSync(reference, "utf8")).cases) {
    for (const solver of Object.keys(mixtures)) {
      it(`${solver} agrees with OpenSpiel on ${name}`, async () => {
        const ours = await train(solver, sizes, payoffs, steps === 100_000 ? {} : { steps });
        // OpenSpiel's linear program is solved by an interior-point method, and its chain by an eigensolver.
        const tolerance = ["nash", "alpharank"].includes(solver) ? 1e-6 : 1e-9;
        assertMixtures(ours, mixtures[solver], Math.max(tolerance, 5 * (drift[solver] ?? 0)));
      });
    }
  }

  it("uniform ignores the payoffs", async () => {
    assertMixtures(await train("uniform", [2, 1], zeroSum([5, -1])), [[0.5, 0.5], [1]], 0);
  });

  const training = { blend: 0.3, temperature: 0.5, momentum: 0.5, diversity: 0.05 };
  const evaluation = { blend: 0.01, temperature: 0.001, momentum: 0.2, diversity: 0 };
  // Computed with the paper's own listing.
  // prettier-ignore
  const vectors = [
    [5, training, "mean", [0.475897796645, 0.274567111824, 0.249535091531], [0.323328522853, 0.483645087472, 0.193026389675]],
    [1040, training, "mean", [0.237832017102, 0.458292827241, 0.303875155657], [0.249774480833, 0.518540009713, 0.231685509454]],
    [5, evaluation, "last", [0.633435299704, 0.215422629555, 0.151142070741], [0.30630690334, 0.69369309666, 0]],
    [20, evaluation, "last", [0, 0.637303784495, 0.362696215505], [0.086664709174, 0.157605602073, 0.755729688753]],
  ] as const;
  for (const [steps, settings, output, ...expected] of vectors) {
    it(`SHOR's ${output} of ${steps} steps is the paper's`, async () => {
      const game = await fixedGame([3, 3], zeroSum([0.3, -1, 2, 1, 0.1, -1, -1.5, 0.7, 0.2]));
      assertMixtures(hybrid(game, { ...settings, steps })[output], expected as any, 1e-9);
    });
  }

  it("nash refuses a game that is not constant-sum", async () => {
    const shared = [1, 0, 0, 1];
    await assert.rejects(train("nash", [2, 2], [shared, shared]), /same sum/);
  });
});

describe("the sequence-form linear program", function () {
  this.timeout(300_000);

  it("gives Kuhn poker the value -1/18, and a plan of Kuhn's family", async () => {
    const { form, infosetNames } = await loadGame("kuhn_poker");
    const { value, plan } = (await loadMaximin())(form);
    assertClose(value, -1 / 18, 1e-12);
    const bet = (card: string) => plan[form.firstAction[infosetNames.indexOf(`P0 ${card}`)] + 1];
    assertClose(bet("K"), 3 * bet("J"), 1e-9);
    assertClose(bet("Q"), 0, 1e-9);
  });

  it("gives Leduc poker its known value", async () => {
    assertClose((await loadMaximin())((await loadGame("leduc_poker")).form).value, -0.085606424, 1e-8);
  });
});
