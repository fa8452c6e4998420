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
  /** For each player in turn, what each sequence of the last player's earns. */
  private readonly earned: Float64Array[];
  private readonly sorted: SortedRows;

  constructor(
    private readonly populations: readonly Population[],
    capacity: number,
    kernel: WebAssembly.Module,
  ) {
    const count = populations[0].payoffs.length;
    this.tensor = new Tensor(populations.length, capacity, kernel);
    this.profile = new Int32Array(populations.length);
    this.reached = Array.from({ length: Math.max(2, populations.length - 1) }, () => ({
      rows: new Int32Array(count),
      reach: new Float64Array(count),
      count,
    }));
    for (let row = 0; row < count; row++) this.reached[0].rows[row] = row;
    this.reached[0].reach.fill(1);
    const longest = Math.max(...populations.map(({ length }) => length));
    this.earned = populations.map(() => new Float64Array(longest));
    this.sorted = new SortedRows(populations, populations.length > 2 ? count : 0, longest);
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
    const left = populations.length - depth;
    if (left === 1) {
      this.collect(next, reached[depth]);
      return this.fill(next);
    }
    if (left === 2) this.sorted.take(reached[depth], next);
    for (let k = 0; k < this.tensor.sizes[next]; k++) {
      if (left > 2) this.fix(next, k, depth + 1);
      else {
        this.profile[next] = k;
        this.sorted.collect(populations[next].plan(k), this.earned);
        this.fill((next + 1) % populations.length);
      }
    }
  }

  private collect(last: number, { rows, reach, count }: Reached): void {
    const { sequences } = this.populations[last];
    this.populations.forEach(({ payoffs }, player) => {
      const earned = this.earned[player];
      for (let k = 0; k < count; k++) earned[sequences[rows[k]]] += reach[k] * payoffs[rows[k]];
    });
  }

  /** With all other policies fixed, what the last player's sequences earn gives a payoff for each of their policies. */
  private fill(last: number): void {
    const { populations, profile, earned, tensor } = this;
    for (let player = 0; player < populations.length; player++) {
      const values = populations[last].values(earned[player]);
      for (profile[last] = 0; profile[last] < tensor.sizes[last]; profile[last]++) {
        tensor.set(player, profile, values[profile[last]]);
      }
      earned[player].fill(0);
    }
  }
}

/** Reached rows in order of one player's sequences, so that each policy of theirs reads only the rows that it plays to. */
class SortedRows {
  /** Where each sequence's rows end. */
  private readonly ends: Int32Array;
  /** The sequence of the player after, and every player's payoff times the row's reach. */
  private readonly lasts: Int32Array;
  private readonly payoffs: Float64Array[];

  constructor(
    private readonly populations: readonly Population[],
    rows: number,
    longest: number,
  ) {
    this.ends = new Int32Array(longest + 1);
    this.lasts = new Int32Array(rows);
    this.payoffs = populations.map(() => new Float64Array(rows));
  }

  take({ rows, reach, count }: Reached, player: number): void {
    const { populations, ends, lasts, payoffs } = this;
    const [own, last] = [populations[player].sequences, populations[(player + 1) % populations.length].sequences];
    ends.fill(0);
    for (let k = 0; k < count; k++) ends[own[rows[k]] + 1]++;
    for (let sequence = 1; sequence < ends.length; sequence++) ends[sequence] += ends[sequence - 1];
    for (let k = 0; k < count; k++) {
      const at = ends[own[rows[k]]]++;
      lasts[at] = last[rows[k]];
      for (let p = 0; p < payoffs.length; p++) payoffs[p][at] = reach[k] * populations[p].payoffs[rows[k]];
    }
  }

  collect(plan: Float64Array, earned: readonly Float64Array[]): void {
    const { ends, lasts } = this;
    for (let sequence = 0; sequence < plan.length; sequence++) {
      const probability = plan[sequence];
      if (probability === 0) continue;
      const first = sequence === 0 ? 0 : ends[sequence - 1];
      const end = ends[sequence];
      for (let p = 0; p < earned.length && first < end; p++) {
        const sums = earned[p];
        const payoffs = this.payoffs[p];
        for (let k = first; k < end; k++) sums[lasts[k]] += probability * payoffs[k];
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
