// This file also runs in the sandbox, so it uses nothing of Node.
import { numberTuples } from "../tree/tuples.js";
import type { Oracle } from "./meta-game.js";
import type { Population } from "./population.js";

/** The distinct combinations of some players' sequences among the rows of the payoff table. */
interface Half {
  readonly players: readonly number[];
  /** For each of those players, their sequence in each combination. */
  readonly sequences: readonly Int32Array[];
  /** The combination of each row. */
  readonly ofRow: Int32Array;
  /** A number for each combination, to work in. */
  readonly weights: Float64Array;
}

/** The table as one player sees it. Its rows are in order of `near`, the half that begins with that player. */
interface Side {
  readonly near: Half;
  readonly far: Half;
  /** Where the rows of each near combination end. */
  readonly ends: Int32Array;
  readonly farOf: Int32Array;
  readonly payoffs: Float64Array;
  readonly earned: Float64Array;
}

/**
 * Payoffs for four or more players. Half of the players have far fewer combinations of sequences than the table has
 * rows, so each half's probabilities are multiplied apart, and the rows are read once.
 */
export class HalvedOracle implements Oracle {
  private readonly sides: Side[] = [];
  /** Each player's last mixture and its plan, since a meta-solver asks for every player with the same ones. */
  private readonly mixed: { mixture: Float64Array; readonly plan: Float64Array }[];

  constructor(private readonly populations: readonly Population[]) {
    this.mixed = populations.map(({ length }) => ({ mixture: new Float64Array(0), plan: new Float64Array(length) }));
  }

  payoffs(player: number, mixtures: readonly Float64Array[]): Float64Array {
    const { near, far, ends, farOf, payoffs, earned } = (this.sides[player] ??= sideOf(this.populations, player));
    far.weights.fill(1);
    this.weigh(far, 0, mixtures);
    sumRows(near.weights, ends, payoffs, farOf, far.weights);
    this.weigh(near, 1, mixtures);
    const [own, weights] = [near.sequences[0], near.weights];
    earned.fill(0);
    for (let k = 0; k < own.length; k++) earned[own[k]] += weights[k];
    return this.populations[player].values(earned);
  }

  /** Multiplies each combination's weight by the probability that the half's players, from the `first`, play it. */
  private weigh({ players, sequences, weights }: Half, first: number, mixtures: readonly Float64Array[]): void {
    for (let i = first; i < players.length; i++) {
      const plan = this.plan(players[i], mixtures[players[i]]);
      const played = sequences[i];
      for (let k = 0; k < played.length; k++) weights[k] *= plan[played[k]];
    }
  }

  private plan(player: number, mixture: Float64Array): Float64Array {
    const last = this.mixed[player];
    if (last.mixture.length !== mixture.length) last.mixture = new Float64Array(mixture.length).fill(NaN);
    let k = 0;
    while (k < mixture.length && mixture[k] === last.mixture[k]) k++;
    if (k < mixture.length) {
      last.mixture.set(mixture);
      last.plan.set(this.populations[player].mix(mixture).subarray(0, last.plan.length));
    }
    return last.plan;
  }
}

function sumRows(
  sums: Float64Array,
  ends: Int32Array,
  payoffs: Float64Array,
  farOf: Int32Array,
  far: Float64Array,
): void {
  for (let k = 0, row = 0; k < ends.length; k++) {
    let sum = 0;
    for (const end = ends[k]; row < end; row++) sum += payoffs[row] * far[farOf[row]];
    sums[k] = sum;
  }
}

function sideOf(populations: readonly Population[], player: number): Side {
  const order = populations.map((_, k) => (player + k) % populations.length);
  const [near, far] = [order.slice(0, order.length >> 1), order.slice(order.length >> 1)].map((players) =>
    halfOf(populations, players),
  );
  const rows = near.ofRow.map((_, row) => row).sort((a, b) => near.ofRow[a] - near.ofRow[b] || a - b);
  const ends = new Int32Array(near.weights.length);
  rows.forEach((row, place) => (ends[near.ofRow[row]] = place + 1));
  const { payoffs, length } = populations[player];
  return {
    near,
    far,
    ends,
    farOf: rows.map((row) => far.ofRow[row]),
    payoffs: Float64Array.from(rows, (row) => payoffs[row]),
    earned: new Float64Array(length),
  };
}

function halfOf(populations: readonly Population[], players: readonly number[]): Half {
  const played = players.map((player) => populations[player].sequences);
  const { of: ofRow, distinct } = numberTuples(played[0].length, players.length, (row, k) => played[k][row]);
  const sequences = played.map((byRow) => {
    const byCombination = new Int32Array(distinct);
    byRow.forEach((sequence, row) => (byCombination[ofRow[row]] = sequence));
    return byCombination;
  });
  return { players, sequences, ofRow, weights: new Float64Array(distinct) };
}
