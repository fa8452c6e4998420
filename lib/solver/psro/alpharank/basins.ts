// A sink is a set of states that only a switch for the worse can leave. Mass moves between sinks so rarely that a sweep
// hardly changes it, however wrong it is. So the shares of the sinks and their basins are solved for directly.
import { eliminate } from "./eliminate.js";
import type { Lines } from "./lines.js";

/** The states in blocks. A sink has up to three: itself, states that lead only to it, and some that also lead elsewhere. */
export interface Basins {
  readonly sinks: number;
  readonly blocks: number;
  readonly blockOf: Int32Array;
  /** For each player, the lines that pass through more than one block. */
  readonly crossing: readonly Int32Array[];
}

export function findBasins(players: readonly Lines[], states: number): Basins {
  // All states of a sink reach the same greatest state, its root. A step never raises the greatest state in reach, so
  // the least such state in reach is a root.
  const greatest = new Int32Array(states).map((_, state) => state);
  spread(players, greatest, "back");
  const lowRoot = negate(spread(players, negate(greatest), "back"));
  const highRoot = spread(players, lowRoot.slice(), "back");
  const isRoot = lowRoot.map((root, state) => Number(root === state));
  const sinks = isRoot.reduce((a, b) => a + b);
  const inSink = spread(players, isRoot, "forward");

  const numbers = new Map<number, number>();
  const blockOf = lowRoot.map((root, state) => {
    const key = 3 * root + (inSink[state] ? 0 : highRoot[state] === root ? 1 : 2);
    if (!numbers.has(key)) numbers.set(key, numbers.size);
    return numbers.get(key)!;
  });
  // Going up a line, the sinks in reach only get fewer. So it never returns to a block, and its ends tell.
  const crossing = players.map(({ size, bases, stride, order }) => {
    const blockAt = (line: number, k: number): number => blockOf[bases[line] + stride * order[line * size + k]];
    return bases.map((_, line) => line).filter((line) => blockAt(line, 0) !== blockAt(line, size - 1));
  });
  return { sinks, blocks: numbers.size, blockOf, crossing };
}

const negate = (values: Int32Array): Int32Array => values.map((value) => -value);

/** Raises each state's value to the greatest among the states that it leads to (back), or that lead to it (forward). */
function spread(players: readonly Lines[], values: Int32Array, direction: "back" | "forward"): Int32Array {
  for (let turn = 0, quiet = 0; quiet < players.length; turn++) {
    quiet = spreadAlong(players[turn % players.length], values, direction === "back") ? 1 : quiet + 1;
  }
  return values;
}

/** Returns whether any value changed. */
function spreadAlong({ size, bases, stride, order, tieFrom }: Lines, values: Int32Array, back: boolean): boolean {
  let changed = false;
  const step = back ? -1 : 1;
  for (let line = 0, first = 0; line < bases.length; line++, first += size) {
    const base = bases[line];
    let most = -(2 ** 31);
    // Neighbours that tie lead to each other, so each run of them takes one value.
    for (let k = back ? size - 1 : 0, start = k; k >= 0 && k < size; k += step) {
      most = Math.max(most, values[base + stride * order[first + k]]);
      const upper = back ? k : k + 1;
      if (upper < size && tieFrom[first + upper] < upper) continue;
      for (; start !== k + step; start += step) {
        const state = base + stride * order[first + start];
        if (values[state] === most) continue;
        values[state] = most;
        changed = true;
      }
    }
  }
  return changed;
}

/** The factor for each block's masses that makes as much flow into every block as out of it. */
export function balance(players: readonly Lines[], basins: Basins, noise: number, mass: Float64Array): Float64Array {
  const { blocks, blockOf, crossing } = basins;
  const flow = new Float64Array(blocks * blocks);
  players.forEach(({ size, copies, bases, stride, order }, player) => {
    // The line in hand, as runs of states of one block. No two runs tie.
    const block = new Int32Array(size);
    const [held, policies] = [new Float64Array(size), new Float64Array(size)];
    for (const line of crossing[player]) {
      let last = -1;
      for (let k = line * size; k < (line + 1) * size; k++) {
        const state = bases[line] + stride * order[k];
        if (last < 0 || blockOf[state] !== block[last]) {
          block[++last] = blockOf[state];
          held[last] = policies[last] = 0;
        }
        held[last] += mass[state];
        policies[last] += copies[order[k]];
      }
      for (let high = 1; high <= last; high++) {
        for (let low = 0; low < high; low++) {
          flow[block[low] * blocks + block[high]] += (1 - noise) * held[low] * policies[high];
          flow[block[high] * blocks + block[low]] += noise * held[high] * policies[low];
        }
      }
    }
  });
  return eliminate(flow, blocks);
}
