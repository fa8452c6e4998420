import type { MetaGame, MetaSolver, MetaSolverSetup, Weights } from "../meta-solver.js";

// Smoothed hybrid optimistic regret (Li, Schultz, Hennes and Lanctot, 2026, Listing 6): optimistic regret matching,
// blended with a softmax of the payoffs. The parameters blend, momentum and diversity scale those mechanisms, and 0
// switches one off. Training anneals over annealEpochs; with 0 it starts at its final values.
//
// train(game) gives the mixtures that the next best responses are computed against. evaluate(game), if there is one,
// gives the mixtures whose exploitability is measured. Each returns one list of weights >= 0 per player, with a weight
// for each of that player's game.sizes[player] policies, oldest first; the caller normalises them.
// game.payoffs(player, mixtures) is a Float64Array with the payoff of each of the player's policies against the other
// players' mixtures (probabilities). The next call for that player overwrites it. game.players is 2 or more.
export function createMetaSolver(setup: MetaSolverSetup): MetaSolver {
  // EVOLVE-BLOCK-START
  const { blend = 1, momentum = 1, diversity = 1, annealEpochs = 75 } = setup.parameters;
  let calls = 0;

  function train(game: MetaGame): Weights {
    calls++;
    const progress = Math.min(1, calls / annealEpochs);
    return hybrid(game, {
      steps: Math.min(5000, 1000 + 20 * (game.sizes[0] - 1)),
      blend: blend * (0.3 * (1 - progress) + 0.05 * progress),
      temperature: 0.5 * (1 - progress) + 0.01 * progress,
      momentum: momentum * 0.5,
      diversity: diversity * (0.05 * (1 - progress) + 0.001 * progress),
    }).mean;
  }

  function evaluate(game: MetaGame): Weights {
    return hybrid(game, {
      steps: Math.min(15000, 8000 + 50 * (game.sizes[0] - 1)),
      blend: blend * 0.01,
      temperature: 0.001,
      momentum: momentum * 0.2,
      diversity: 0,
    }).last;
  }
  // EVOLVE-BLOCK-END

  return { train, evaluate };
}

interface Settings {
  steps: number;
  blend: number;
  temperature: number;
  momentum: number;
  diversity: number;
}

interface Player {
  mixture: Float64Array;
  mean: Float64Array;
  regret: Float64Array;
  previous: Float64Array;
  scratch: Float64Array;
}

// The inner solver. Players move in turn, each seeing the new mixtures of those before.
export function hybrid(game: MetaGame, settings: Settings): { mean: Weights; last: Weights } {
  const players = game.sizes.map((size) => ({
    mixture: new Float64Array(size).fill(1 / size),
    mean: new Float64Array(size),
    regret: new Float64Array(size),
    previous: new Float64Array(size),
    scratch: new Float64Array(size),
  }));
  const last = players.map((player) => player.mixture);
  for (let step = 0; step < settings.steps; step++) {
    for (let p = 0; p < game.players; p++) update(players[p], game.payoffs(p, last), settings);
  }
  return { mean: players.map((player) => player.mean), last };
}

// EVOLVE-BLOCK-START
function update(player: Player, payoffs: Float64Array, settings: Settings): void {
  const { mixture, mean, regret, previous, scratch } = player;
  const { steps, blend, temperature, momentum, diversity } = settings;
  const size = mixture.length;
  let sum = 0;
  let best = -Infinity;
  for (let k = 0; k < size; k++) {
    sum += payoffs[k];
    if (payoffs[k] > best) best = payoffs[k];
  }

  // Gains are measured from the plain mean and not from the mixture's value, so this is not true regret matching.
  const centre = sum / size;
  let largest = 0;
  for (let k = 0; k < size; k++) {
    const gain = payoffs[k] - centre;
    scratch[k] = (1 + momentum) * gain - momentum * previous[k] + diversity * (1 - mixture[k]);
    previous[k] = gain;
    if (Math.abs(scratch[k]) > largest) largest = Math.abs(scratch[k]);
  }

  const scale = largest > 1e-8 ? largest : 1;
  let regretSum = 0;
  let softSum = 0;
  for (let k = 0; k < size; k++) {
    regret[k] = Math.max(0, regret[k] + scratch[k] / scale);
    regretSum += regret[k];
    scratch[k] = Math.exp((payoffs[k] - best) / temperature);
    softSum += scratch[k];
  }
  for (let k = 0; k < size; k++) {
    const matched = regretSum > 1e-12 ? regret[k] / regretSum : 1 / size;
    mixture[k] = (1 - blend) * matched + blend * (scratch[k] / softSum);
    mean[k] += mixture[k] / steps;
  }
}
// EVOLVE-BLOCK-END
