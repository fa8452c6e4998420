import type { MetaGame, MetaSolver, MetaSolverSetup, Weights } from "../meta-solver.js";

// Regret matching (Hart and Mas-Colell, 2000), with simultaneous steps and OpenSpiel's defaults.
//
// train(game) gives the mixtures that the next best responses are computed against. evaluate(game), if there is one,
// gives the mixtures whose exploitability is measured. Each returns one list of weights >= 0 per player, with a weight
// for each of that player's game.sizes[player] policies, oldest first; the caller normalises them.
// game.payoffs(player, mixtures) is a Float64Array with the payoff of each of the player's policies against the other
// players' mixtures (probabilities). The next call for that player overwrites it. game.players is 2 or more.
export function createMetaSolver(setup: MetaSolverSetup): MetaSolver {
  // EVOLVE-BLOCK-START
  const { steps = 100000, exploration = 1e-6 } = setup.parameters;

  function train(game: MetaGame): Weights {
    const mixtures = game.sizes.map((size) => new Float64Array(size).fill(1 / size));
    const regrets = game.sizes.map((size) => new Float64Array(size).fill(1e-6));
    const totals = mixtures.map((mixture) => mixture.slice());
    const payoffs: Float64Array[] = mixtures.slice();
    for (let step = 0; step < steps; step++) {
      for (let p = 0; p < game.players; p++) payoffs[p] = game.payoffs(p, mixtures);
      for (let p = 0; p < game.players; p++) update(mixtures[p], payoffs[p], regrets[p], totals[p]);
    }
    return totals;
  }

  function update(mixture: Float64Array, payoffs: Float64Array, regret: Float64Array, total: Float64Array): void {
    const size = mixture.length;
    let value = 0;
    for (let k = 0; k < size; k++) value += mixture[k] * payoffs[k];
    let sum = 0;
    for (let k = 0; k < size; k++) {
      regret[k] += payoffs[k] - value;
      // The positive part, without a branch.
      mixture[k] = 0.5 * (regret[k] + Math.abs(regret[k]));
      sum += mixture[k];
    }
    const scale = sum > 0 ? (1 - exploration) / sum : 0;
    const floor = (sum > 0 ? exploration : 1) / size;
    for (let k = 0; k < size; k++) {
      mixture[k] = scale * mixture[k] + floor;
      total[k] += mixture[k];
    }
  }
  // EVOLVE-BLOCK-END

  return { train };
}
