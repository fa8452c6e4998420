import type { MetaGame, MetaSolver, Weights } from "../meta-solver.js";

/* eslint @typescript-eslint/no-unused-vars: ["error", { "args": "none" }] -- evolution finds the inputs in scope */

// Uniform: every policy has the same weight, which makes PSRO fictitious play.
//
// train(game) gives the mixtures that the next best responses are computed against. evaluate(game), if there is one,
// gives the mixtures whose exploitability is measured. Each returns one list of weights >= 0 per player, with a weight
// for each of that player's game.sizes[player] policies, oldest first; the caller normalises them.
// game.payoffs(player, mixtures) is a Float64Array with the payoff of each of the player's policies against the other
// players' mixtures (probabilities). The next call for that player overwrites it. game.players is 2 or more.
export function createMetaSolver(): MetaSolver {
  // EVOLVE-BLOCK-START
  function trainingWeight(index: number, size: number, newest: number, gain: number, recentGain: number): number {
    return 1;
  }

  function evaluationWeight(index: number, size: number, newest: number, gain: number, recentGain: number): number {
    return 1;
  }

  function train(game: MetaGame): Weights {
    return weigh(game, trainingWeight);
  }

  function evaluate(game: MetaGame): Weights {
    return weigh(game, evaluationWeight);
  }
  // EVOLVE-BLOCK-END

  return { train, evaluate };
}

type Formula = (index: number, size: number, newest: number, gain: number, recentGain: number) => number;

// Weighs each policy by a formula, counting a negative result as 0. index runs from 0 to size - 1, and newest is 1 for
// the last policy and 0 for the others. gain is how much more the policy earns than its population's mean against the
// others' uniform mixtures, and recentGain is the same against the others' newest policies.
function weigh(game: MetaGame, formula: Formula): Weights {
  const uniform = game.sizes.map((size) => new Float64Array(size).fill(1 / size));
  const latest = game.sizes.map((size) => new Float64Array(size).fill(1, size - 1));
  return game.sizes.map((size, player) => {
    const gains = centred(game.payoffs(player, uniform));
    const recentGains = centred(game.payoffs(player, latest));
    return gains.map((gain, k) => Math.max(0, formula(k, size, Number(k === size - 1), gain, recentGains[k])));
  });
}

function centred(payoffs: Float64Array): Float64Array {
  const mean = payoffs.reduce((sum, payoff) => sum + payoff) / payoffs.length;
  return payoffs.map((payoff) => payoff - mean);
}
