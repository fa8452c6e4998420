// This file also runs in the sandbox, so it uses nothing of Node.
import type { Oracle } from "./meta-game.js";
import { Vectors } from "./vectors.js";

/** Each player's payoff in each profile of policies: for two players, a pair of matrices. */
export class Tensor implements Oracle {
  /** How many policies of each player are filled in. */
  readonly sizes: number[];
  /** For each player, one vector over their own policies per profile of the others'. */
  private readonly tables: Vectors[];

  constructor(
    private readonly players: number,
    private readonly capacity: number,
    kernel: WebAssembly.Module,
  ) {
    this.sizes = Array.from({ length: players }, () => 0);
    this.tables = this.sizes.map(() => new Vectors(kernel, capacity ** (players - 1), capacity));
  }

  set(player: number, profile: ArrayLike<number>, payoff: number): void {
    const { players, capacity } = this;
    let vector = 0;
    for (let k = 1; k < players; k++) vector = vector * capacity + profile[(player + k) % players];
    const { data, stride } = this.tables[player];
    data[vector * stride + profile[player]] = payoff;
  }

  payoffs(player: number, mixtures: readonly Float64Array[]): Float64Array {
    this.addTerms(player, mixtures, 1, 0, 1);
    return this.tables[player].sum(this.sizes[player]);
  }

  /** Runs over the policies of the k-th player after `player`, and of the later ones. */
  private addTerms(player: number, mixtures: readonly Float64Array[], k: number, first: number, scale: number): void {
    const other = (player + k) % this.players;
    const mixture = mixtures[other];
    const size = this.sizes[other];
    if (k === this.players - 1) return this.tables[player].add(first, mixture, size, scale);
    for (let policy = 0; policy < size; policy++) {
      const weight = scale * mixture[policy];
      if (weight !== 0) this.addTerms(player, mixtures, k + 1, (first + policy) * this.capacity, weight);
    }
  }
}
