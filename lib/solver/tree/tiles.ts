import type { SequenceForm } from "./game.js";
import { numberTuples } from "./tuples.js";

type Table = Pick<SequenceForm, "players" | "size" | "rows" | "sequences" | "payoffs">;

/** The sequences in a tile: four SIMD vectors of two. */
const LANES = 8;
/** A column names every other player's sequence, so with many players the tiles would outgrow the table. */
const MAX_PLAYERS = 5;
/** A column costs about as much time as this many rows of the table. */
const LEAST_ROWS_PER_COLUMN = 1.5;
/** 16 MB. Matrices that do not repeat soon cost more memory traffic than the table. */
const MAX_WEIGHTS = 2_000_000;
/** Only this many of a column's rows are searched for lanes, so that a wide game does not take quadratic time. */
const MOST_SEARCHED = 4 * LANES;

/** Rows in groups. Group g has those from `start[g]` to `start[g + 1] - 1` of `rows`, in the table's order. */
interface Groups {
  readonly start: Int32Array;
  readonly rows: Int32Array;
}

/** The table as one player sees it. A column is a combination of the other players' sequences. */
interface Side {
  readonly own: Int32Array;
  readonly others: readonly Int32Array[];
  readonly payoffs: Float64Array;
  readonly columnOf: Int32Array;
  readonly bySequence: Groups;
  readonly byColumn: Groups;
}

/**
 * Factors the payoff table into small dense matrices. In a card game, the sequences that differ only in the player's
 * card meet the same sequences of the others, and the same few matrices come back for each course of the betting.
 * Each sequence keeps the order of its rows, so that tiles and table give the same sums to the last bit.
 */
export function tilePayoffs(table: Table): Pick<SequenceForm, "firstTile" | "tiles" | "tileWeights"> {
  const { players, size } = table;
  const firstTile = new Int32Array(players + 1);
  const tiles: number[] = [];
  const weights: number[] = [];
  for (let player = 0; player < players; player++) {
    const pays = players > 1 && players <= MAX_PLAYERS && addTiles(sideOf(table, player), size, tiles, weights);
    if (!pays) return { firstTile: firstTile.fill(0), tiles: new Int32Array(), tileWeights: new Float64Array() };
    firstTile[player + 1] = tiles.length;
  }
  return { firstTile, tiles: Int32Array.from(tiles), tileWeights: Float64Array.from(weights) };
}

/** Returns false, perhaps early, if the tiles would be slower or much larger than the table. */
function addTiles(side: Side, size: number, tiles: number[], weights: number[]): boolean {
  const { own, others, bySequence, byColumn } = side;
  const placed = new Uint8Array(size + 1).fill(1, size);
  const lanesLeft = new Uint8Array(byColumn.start.length);
  const searchFrom = byColumn.start.slice();
  const known = new Map<number, number>();
  let columns = 0;
  for (let sequence = 0; sequence < size; sequence++) {
    if (placed[sequence] || bySequence.start[sequence] === bySequence.start[sequence + 1]) continue;
    const lanes = chooseLanes(side, sequence, placed, searchFrom);
    const { rows, matrix } = mergeLanes(side, lanes, lanesLeft);
    tiles.push(8 * placeOf(matrix, weights, known), rows.length);
    for (let lane = 0; lane < LANES; lane++) tiles.push(8 * (lanes[lane] ?? size));
    for (const row of rows) for (const other of others) tiles.push(8 * other[row]);
    columns += rows.length;
    if (columns * LEAST_ROWS_PER_COLUMN > own.length || weights.length > MAX_WEIGHTS) return false;
  }
  return true;
}

/** The sequence, and those not yet placed that share most columns with it. */
function chooseLanes(side: Side, sequence: number, placed: Uint8Array, searchFrom: Int32Array): number[] {
  const { own, columnOf, bySequence, byColumn } = side;
  const shared = new Map<number, number>();
  placed[sequence] = 1;
  for (let k = bySequence.start[sequence]; k < bySequence.start[sequence + 1]; k++) {
    const column = columnOf[bySequence.rows[k]];
    const end = byColumn.start[column + 1];
    while (searchFrom[column] < end && placed[own[byColumn.rows[searchFrom[column]]]]) searchFrom[column]++;
    for (let at = searchFrom[column]; at < Math.min(end, searchFrom[column] + MOST_SEARCHED); at++) {
      const other = own[byColumn.rows[at]];
      if (!placed[other]) shared.set(other, (shared.get(other) ?? 0) + 1);
    }
  }
  const closest = [...shared].sort((a, b) => b[1] - a[1] || a[0] - b[0]).slice(0, LANES - 1);
  for (const [other] of closest) placed[other] = 1;
  return [sequence, ...closest.map(([other]) => other)].sort((a, b) => a - b);
}

/**
 * Interleaves the lanes' rows into columns, and returns a row of each column with the matrix. A column waits until it
 * is next in every lane that has it. Where the lanes' orders conflict, one is used twice.
 */
function mergeLanes(side: Side, lanes: readonly number[], lanesLeft: Uint8Array): { rows: number[]; matrix: number[] } {
  const { columnOf, bySequence, payoffs } = side;
  const next = lanes.map((sequence) => bySequence.start[sequence]);
  const ends = lanes.map((sequence) => bySequence.start[sequence + 1]);
  next.forEach((first, lane) => {
    for (let k = first; k < ends[lane]; k++) lanesLeft[columnOf[bySequence.rows[k]]]++;
  });
  const headOf = (lane: number): number => (next[lane] < ends[lane] ? columnOf[bySequence.rows[next[lane]]] : -1);
  const heads = lanes.map((_, lane) => headOf(lane));
  const rows: number[] = [];
  const matrix: number[] = [];
  for (;;) {
    let chosen = -1;
    for (let lane = 0, waiting = 1; lane < lanes.length && waiting > 0; lane++) {
      if (heads[lane] < 0) continue;
      waiting = lanesLeft[heads[lane]];
      for (const head of heads) if (head === heads[lane]) waiting--;
      chosen = lane;
    }
    if (chosen < 0) return { rows, matrix };
    const column = heads[chosen];
    rows.push(bySequence.rows[next[chosen]]);
    for (let lane = 0; lane < LANES; lane++) {
      const plays = lane < lanes.length && heads[lane] === column;
      matrix.push(plays ? payoffs[bySequence.rows[next[lane]++]] : 0);
      if (!plays) continue;
      lanesLeft[column]--;
      heads[lane] = headOf(lane);
    }
  }
}

/** Where the matrix starts among the weights, to which it is added if it is new. `known` has those places by hash. */
function placeOf(matrix: readonly number[], weights: number[], known: Map<number, number>): number {
  const hash = matrix.reduce((sum, weight) => 0.99 * sum + weight, matrix.length);
  const place = known.get(hash);
  if (place !== undefined && matrix.every((weight, k) => weight === weights[place + k])) return place;
  known.set(hash, weights.length);
  for (const weight of matrix) weights.push(weight);
  return weights.length - matrix.length;
}

function sideOf({ players, size, rows, sequences, payoffs }: Table, player: number): Side {
  const sequencesOf = (k: number): Int32Array => sequences.subarray(((player + k) % players) * rows).subarray(0, rows);
  // The next player comes last, since the kernel multiplies a row of the table in this order.
  const others = Array.from({ length: players - 1 }, (_, k) => sequencesOf(k + 2 < players ? k + 2 : 1));
  const own = sequencesOf(0);
  const { of: columnOf, distinct } = numberTuples(rows, others.length, (row, k) => others[k][row]);
  return {
    own,
    others,
    payoffs: payoffs.subarray(player * rows, (player + 1) * rows),
    columnOf,
    bySequence: group(own, size + 1),
    byColumn: group(columnOf, distinct),
  };
}

function group(keys: Int32Array, count: number): Groups {
  const start = new Int32Array(count + 1);
  for (const key of keys) start[key + 1]++;
  for (let key = 0; key < count; key++) start[key + 1] += start[key];
  const next = start.slice();
  const rows = new Int32Array(keys.length);
  for (let row = 0; row < keys.length; row++) rows[next[keys[row]]++] = row;
  return { start, rows };
}
