import type { MetaGame, MetaSolver, MetaSolverSetup, Weights } from "../meta-solver.js";

// Projected replicator dynamics (Lanctot et al., 2017), with simultaneous steps and OpenSpiel's defaults.
//
// train(game) gives the mixtures that the next best responses are computed against. evaluate(game), if there is one,
// gives the mixtures whose exploitability is measured. Each returns one list of weights >= 0 per player, with a weight
// for each of that player's game.sizes[player] policies, oldest first; the caller normalises them.
// game.payoffs(player, mixtures) is a Float64Array with the payoff of each of the player's policies against the other
// players' mixtures (probabilities). The next call for that player overwrites it. game.players is 2 or more.
export function createMetaSolver(setup: MetaSolverSetup): MetaSolver {
  // EVOLVE-BLOCK-START
  const { steps = 100000, stepSize = 0.001, floor = 1e-6 } = setup.parameters;

  function train(game: MetaGame): Weights {
    const mixtures = game.sizes.map((size) => new Float64Array(size).fill(1 / size));
    const totals = mixtures.map((mixture) => mixture.slice());
    const payoffs: Float64Array[] = mixtures.slice();
    for (let step = 0; step < steps; step++) {
      for (let p = 0; p < game.players; p++) payoffs[p] = game.payoffs(p, mixtures);
      for (let p = 0; p < game.players; p++) update(mixtures[p], payoffs[p], totals[p]);
    }
    return totals;
  }

  function update(mixture: Float64Array, payoffs: Float64Array, total: Float64Array): void {
    const size = mixture.length;
    let value = 0;
    for (let k = 0; k < size; k++) value += mixture[k] * payoffs[k];
    for (let k = 0; k < size; k++) mixture[k] += stepSize * mixture[k] * (payoffs[k] - value);
    const shift = projectionShift(mixture);
    for (let k = 0; k < size; k++) {
      mixture[k] = mixture[k] + shift > floor ? mixture[k] + shift : floor;
      total[k] += mixture[k];
    }
  }

  // The nearest mixture with no entry under the floor adds one number to each entry that stays above it. Newton's
  // method finds that number exactly, nearly always in one step, where a sort would take longer than all the rest.
  function projectionShift(point: Float64Array): number {
    let shift = 0;
    let before = -1;
    for (let round = 0; round <= point.length; round++) {
      let above = 0;
      let sum = 0;
      for (let k = 0; k < point.length; k++) {
        if (point[k] + shift <= floor) continue;
        above++;
        sum += point[k];
      }
      if (above === before || above === 0) break;
      before = above;
      shift = (1 - sum - (point.length - above) * floor) / above;
    }
    return shift;
  }
  // EVOLVE-BLOCK-END

  return { train };
}
