import type { MetaGame } from "../meta-solver.js";

/**
 * One player's switches. A state is a group of copies for each player, and a line is the states that differ only in
 * this player's group. Each run of `size` entries of `order`, `tieFrom` and `tieTo` is a line, worst state first.
 */
export interface Lines {
  readonly size: number;
  /** The number of policies in each of the player's groups. */
  readonly copies: Float64Array;
  /** An entry's state is its line's base, plus `stride` times its group. */
  readonly bases: Int32Array;
  readonly stride: number;
  /** The group of each entry. */
  readonly order: Uint16Array;
  /** The entries of the line that tie with this one run from `tieFrom` to `tieTo - 1`, counted from its start. */
  readonly tieFrom: Uint16Array;
  readonly tieTo: Uint16Array;
  /** For each line, whether any two of its entries tie. */
  readonly tied: Uint8Array;
}

/** Reads the payoffs of every line of a player's, and keeps only their order. */
export function sortLines(game: MetaGame, groups: readonly number[][][], player: number): Lines {
  const strides = groups.map((_, p) => groups.slice(0, p).reduce((product, own) => product * own.length, 1));
  const states = groups.reduce((product, own) => product * own.length, 1);
  const [own, stride, size] = [groups[player], strides[player], groups[player].length];
  const bases = Int32Array.from({ length: states / size }, (_, k) => k + (size - 1) * (k - (k % stride)));
  const [order, tieFrom, tieTo] = [0, 1, 2].map(() => new Uint16Array(states));
  const tied = new Uint8Array(bases.length);
  const pure = game.sizes.map((length) => new Float64Array(length));
  const sorted = new Float64Array(size);
  // Each line starts from the order of the one before, which is usually close.
  const ranked = Uint16Array.from(own.keys());
  bases.forEach((base, line) => {
    groups.forEach((each, p) => (pure[p].fill(0)[each[Math.floor(base / strides[p]) % each.length][0]] = 1));
    const payoffs = game.payoffs(player, pure);
    for (let k = 0; k < size; k++) sorted[k] = payoffs[own[ranked[k]][0]];
    insertionSort(sorted, ranked);
    order.set(ranked, line * size);
    for (let k = 0, from = 0, to = 0; k < size; k++) {
      while (from < k && !tie(sorted[from], sorted[k])) from++;
      while (to <= k || (to < size && tie(sorted[k], sorted[to]))) to++;
      tieFrom[line * size + k] = from;
      tieTo[line * size + k] = to;
      if (to - from > 1) tied[line] = 1;
    }
  });
  return { size, copies: Float64Array.from(own, ({ length }) => length), bases, stride, order, tieFrom, tieTo, tied };
}

/** OpenSpiel's tolerance, but of the larger payoff and not the one being left, so that a tie holds both ways. */
export function tie(low: number, high: number): boolean {
  return high - low <= 1e-14 + 1e-5 * Math.max(-low, high);
}

function insertionSort(keys: Float64Array, items: Uint16Array): void {
  for (let k = 1; k < keys.length; k++) {
    const key = keys[k];
    const item = items[k];
    let at = k;
    for (; at > 0 && keys[at - 1] > key; at--) {
      keys[at] = keys[at - 1];
      items[at] = items[at - 1];
    }
    keys[at] = key;
    items[at] = item;
  }
}

/** Adds to each state the number of the player's policies that are better, and worse. A tie is half of each. */
export function countSwitches(lines: Lines, better: Float32Array, worse: Float32Array): void {
  const { size, copies, bases, stride, order, tieFrom, tieTo } = lines;
  const below = new Float64Array(size + 1);
  for (let line = 0, first = 0; line < bases.length; line++, first += size) {
    for (let k = 0; k < size; k++) below[k + 1] = below[k] + copies[order[first + k]];
    for (let k = first; k < first + size; k++) {
      const own = copies[order[k]];
      const down = (below[tieFrom[k]] + below[tieTo[k]] - own) / 2;
      worse[bases[line] + stride * order[k]] += down;
      better[bases[line] + stride * order[k]] += below[size] - own - down;
    }
  }
}

/** Adds to each state what the player's switches bring to it. On a sorted line these flows are running sums. */
export function addInflow(lines: Lines, noise: number, mass: Float64Array, inflow: Float64Array): void {
  const { size, copies, bases, stride, order, tieFrom, tieTo, tied } = lines;
  const below = new Float64Array(size + 1);
  const held = new Float64Array(size);
  for (let line = 0, first = 0; line < bases.length; line++, first += size) {
    const base = bases[line];
    let total = 0;
    for (let k = 0; k < size; k++) below[k + 1] = total += held[k] = mass[base + stride * order[first + k]];
    const hasTies = tied[line] === 1;
    let above = 0;
    for (let k = size - 1; k >= 0; k--) {
      const group = order[first + k];
      const under = below[k];
      // The difference is exactly zero without a tie. So the rounding of a large mass never swamps a small flow.
      const rising = hasTies ? below[tieFrom[first + k]] + under + (below[tieTo[first + k]] - below[k + 1]) : 2 * under;
      inflow[base + stride * group] += copies[group] * (noise * (under + above) + (0.5 - noise) * rising);
      above += held[k];
    }
  }
}
