// This file also runs in the sandbox, so it uses nothing of Node.
import type { Oracle } from "./meta-game.js";
import type { Population } from "./population.js";
import { Tensor } from "./tensor.js";

/** The rows of the payoff table that some players' policies can reach, each with the probability that they do. */
interface Reached {
  readonly rows: Int32Array;
  readonly reach: Float64Array;
  count: number;
}

/** Payoffs from a tensor, which takes in new policies when it is next asked. */
export class TensorOracle implements Oracle {
  private readonly tensor: Tensor;
  private readonly profile: Int32Array;
  /** At index k, after k players' policies are fixed. */
  private readonly reached: Reached[];
  private readonly earned: Float64Array;

  constructor(
    private readonly populations: readonly Population[],
    capacity: number,
    kernel: WebAssembly.Module,
  ) {
    const count = populations[0].payoffs.length;
    this.tensor = new Tensor(populations.length, capacity, kernel);
    this.profile = new Int32Array(populations.length);
    this.reached = populations.map(() => ({ rows: new Int32Array(count), reach: new Float64Array(count), count }));
    for (let row = 0; row < count; row++) this.reached[0].rows[row] = row;
    this.reached[0].reach.fill(1);
    this.earned = new Float64Array(Math.max(...populations.map(({ length }) => length)));
  }

  payoffs(player: number, mixtures: readonly Float64Array[]): Float64Array {
    const { populations, tensor } = this;
    for (let p = 0; p < populations.length; p++) {
      while (tensor.sizes[p] < populations[p].size) this.fix(p, tensor.sizes[p]++, 1);
    }
    return tensor.payoffs(player, mixtures);
  }

  /** Fixes a player's policy, the `depth`-th to be fixed, and fills in each profile that the players after can add. */
  private fix(player: number, policy: number, depth: number): void {
    const { populations, reached } = this;
    this.profile[player] = policy;
    narrow(reached[depth - 1], populations[player].plan(policy), populations[player].sequences, reached[depth]);
    const next = (player + 1) % populations.length;
    if (depth === populations.length - 1) return this.fill(next, reached[depth]);
    for (let k = 0; k < this.tensor.sizes[next]; k++) this.fix(next, k, depth + 1);
  }

  /** With all other policies fixed, one pass gives a payoff for every policy of the last player. */
  private fill(last: number, { rows, reach, count }: Reached): void {
    const { populations, profile, earned, tensor } = this;
    const { sequences } = populations[last];
    for (let player = 0; player < populations.length; player++) {
      const { payoffs } = populations[player];
      earned.fill(0);
      for (let k = 0; k < count; k++) earned[sequences[rows[k]]] += reach[k] * payoffs[rows[k]];
      const values = populations[last].values(earned);
      for (profile[last] = 0; profile[last] < tensor.sizes[last]; profile[last]++) {
        tensor.set(player, profile, values[profile[last]]);
      }
    }
  }
}

/** A best response is nearly pure, so it leaves few rows. */
function narrow({ rows, reach, count }: Reached, plan: Float64Array, sequences: Int32Array, kept: Reached): void {
  let found = 0;
  for (let k = 0; k < count; k++) {
    const probability = plan[sequences[rows[k]]];
    if (probability === 0) continue;
    kept.rows[found] = rows[k];
    kept.reach[found++] = probability * reach[k];
  }
  kept.count = found;
}
