// This file also runs in the sandbox, so it uses nothing of Node.
import type { Oracle } from "./meta-game.js";
import { Vectors } from "./vectors.js";

/** With three or more players, a term of this weight is lost in rounding. A softmax gives many such. */
const NEGLIGIBLE = 1e-18;

/**
 * Each player's payoff in each profile of policies: for two players, a pair of matrices.
 *
 * PRD and RM keep most weights at a common floor. So with three or more players, each axis has one more place, for the
 * sum over its policies. That place takes the floor, and only the weights above it need terms of their own.
 */
export class Tensor implements Oracle {
  /** How many policies of each player are filled in. */
  readonly sizes: number[];
  /** For each player, one vector over their own policies per profile of the others'. */
  private readonly tables: Vectors[];
  /** The places on an axis. The sum is at `capacity`. */
  private readonly places: number;
  /** Each mixture in hand, less its floor, and the floors. */
  private readonly excess: Float64Array[];
  private readonly floors: Float64Array;

  constructor(
    private readonly players: number,
    private readonly capacity: number,
    kernel: WebAssembly.Module,
  ) {
    this.sizes = Array.from({ length: players }, () => 0);
    this.places = players > 2 ? capacity + 1 : capacity;
    this.tables = this.sizes.map(() => new Vectors(kernel, this.places ** (players - 1), capacity));
    this.excess = this.sizes.map(() => new Float64Array(capacity));
    this.floors = new Float64Array(players);
  }

  /** Each profile is set once. */
  set(player: number, profile: ArrayLike<number>, payoff: number): void {
    const { players, places, capacity } = this;
    const { data, stride } = this.tables[player];
    // Each bit of `summed` puts one of the other players at their sum.
    for (let summed = 0; summed < (players > 2 ? 2 ** (players - 1) : 1); summed++) {
      let vector = 0;
      for (let k = 1; k < players; k++)
        vector = vector * places + ((summed >> (k - 1)) & 1 ? capacity : profile[(player + k) % players]);
      data[vector * stride + profile[player]] += payoff;
    }
  }

  payoffs(player: number, mixtures: readonly Float64Array[]): Float64Array {
    if (this.players > 2) for (let p = 0; p < this.players; p++) if (p !== player) this.split(p, mixtures[p]);
    this.addTerms(player, this.players > 2 ? this.excess : mixtures, 1, 0, 1);
    return this.tables[player].sum(this.sizes[player]);
  }

  private split(player: number, mixture: Float64Array): void {
    const size = this.sizes[player];
    const excess = this.excess[player];
    let floor = Infinity;
    for (let k = 0; k < size; k++) if (mixture[k] < floor) floor = mixture[k];
    for (let k = 0; k < size; k++) excess[k] = mixture[k] - floor;
    this.floors[player] = floor;
  }

  /** Runs over the policies of the k-th player after `player`, and of the later ones. */
  private addTerms(player: number, mixtures: readonly Float64Array[], k: number, first: number, scale: number): void {
    const { players, capacity, places } = this;
    const other = (player + k) % players;
    const mixture = mixtures[other];
    const size = this.sizes[other];
    const floor = scale * this.floors[other];
    const least = players > 2 ? NEGLIGIBLE : 0;
    if (k === players - 1) {
      this.tables[player].add(first, mixture, size, scale, least);
      if (Math.abs(floor) > least) this.tables[player].add(first + capacity, ONE, 1, floor);
      return;
    }
    for (let policy = 0; policy < size; policy++) {
      const weight = scale * mixture[policy];
      if (Math.abs(weight) > least) this.addTerms(player, mixtures, k + 1, (first + policy) * places, weight);
    }
    if (Math.abs(floor) > least) this.addTerms(player, mixtures, k + 1, (first + capacity) * places, floor);
  }
}

const ONE = Float64Array.of(1);
