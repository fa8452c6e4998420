// This file also runs in the sandbox, so it uses nothing of Node.
import type { Oracle } from "./meta-game.js";
import type { Population } from "./population.js";

/** Payoffs from a pass over the game's payoff table, whose cost does not grow with the number of policy profiles. */
export class SequenceOracle implements Oracle {
  private readonly product: Float64Array;
  private readonly earned: Float64Array[];

  constructor(private readonly populations: readonly Population[]) {
    this.product = new Float64Array(populations.length > 2 ? populations[0].payoffs.length : 0);
    this.earned = populations.map(({ length }) => new Float64Array(length));
  }

  payoffs(player: number, mixtures: readonly Float64Array[]): Float64Array {
    return this.populations[player].values(this.earnings(player, mixtures));
  }

  /** What each of the player's sequences earns against the others' mixtures, in the plays where it is their last. */
  earnings(player: number, mixtures: readonly Float64Array[]): Float64Array {
    const { populations, product } = this;
    const players = populations.length;
    const earned = this.earned[player].fill(0);
    let weights = populations[player].payoffs;
    for (let k = players - 1; k >= 1; k--) {
      const other = (player + k) % players;
      const { sequences } = populations[other];
      const plan = populations[other].mix(mixtures[other]);
      if (k > 1) multiply(product, weights, plan, sequences);
      else collect(earned, populations[player].sequences, weights, plan, sequences);
      weights = product;
    }
    return earned;
  }
}

function multiply(product: Float64Array, weights: Float64Array, plan: Float64Array, other: Int32Array): void {
  for (let row = 0; row < other.length; row++) product[row] = weights[row] * plan[other[row]];
}

function collect(
  earned: Float64Array,
  own: Int32Array,
  weights: Float64Array,
  plan: Float64Array,
  other: Int32Array,
): void {
  for (let row = 0; row < other.length; row++) earned[own[row]] += weights[row] * plan[other[row]];
}
