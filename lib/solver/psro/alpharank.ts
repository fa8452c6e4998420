// Multi-population AlphaRank with infinite selection intensity (Omidshafiei et al., 2019), with OpenSpiel's sweep.
import type { MetaGame, MetaSolver } from "./meta-solver.js";
import { ResponseChain } from "./response-chain.js";

/** The chain has a state for each profile of policies. */
export const MAX_PROFILES = 20_000;
const LEAST_HALVINGS = 11;
const MOST_HALVINGS = 100;

export function createMetaSolver(): MetaSolver {
  return { train };
}

/** Halves the chance of a switch for the worse until the distribution settles. Each player takes their marginal. */
function train(game: MetaGame): Float64Array[] {
  const chain = new ResponseChain(game);
  let mass: Float64Array = new Float64Array(chain.states).fill(1 / chain.states);
  for (let halvings = 0; chain.states > 1 && halvings < MOST_HALVINGS; halvings++) {
    const before = mass;
    mass = chain.stationary(0.5 ** (halvings + 1), before);
    const settled = mass.every((p, state) => Math.abs(p - before[state]) <= 1e-8 + 1e-5 * before[state]);
    if (settled && halvings >= LEAST_HALVINGS) break;
  }
  return game.sizes.map((size, player) => {
    const marginal = new Float64Array(size);
    mass.forEach((p, state) => (marginal[chain.policyOf(player, state)] += p));
    return marginal;
  });
}
