import { agree, Invalid, type Problem, table, whole } from "./problem.js";
import { SORTING } from "./records.js";

/** Each comparator [a, b] leaves the smaller value on wire a and the larger on wire b. Wires count from 0. */
export interface Network {
  readonly n: number;
  readonly comparators: readonly (readonly number[])[];
}

const MAX_WIRES = 24;
const MAX_COMPARATORS = 1000;
/** The first five wires over 32 inputs in a row. */
const LOW_WIRES = [0xaaaaaaaa, 0xcccccccc, 0xf0f0f0f0, 0xff00ff00, 0xffff0000];

export const sorting: Problem<Network> = {
  direction: "min",
  measure: "comparators",
  list: "comparators",
  read(fields) {
    const stated = fields.n === undefined ? undefined : whole(fields.n, "n", 2, MAX_WIRES);
    const wire = (value: unknown, name: string): number => whole(value, name, 0, (stated ?? MAX_WIRES) - 1);
    const given = fields.comparators ?? fields.network ?? fields.pairs;
    const comparators = table(given, "comparators", { least: 1, most: MAX_COMPARATORS, width: 2 }, wire);
    agree(fields, ["count", "size"], comparators.length);
    return { n: stated ?? Math.max(...comparators.flat()) + 1, comparators };
  },
  /** A network that sorts all inputs of zeros and ones sorts everything. They are tried 32 at a time, one to a bit. */
  check({ n, comparators }) {
    const loop = comparators.findIndex(([a, b]) => a === b);
    if (loop >= 0) throw new Invalid(`comparator ${loop} joins wire ${comparators[loop][0]} to itself`);
    const ends = Uint8Array.from(comparators.flat());
    const wires = new Int32Array(n);
    for (let first = 0; first < 2 ** n; first += 32) {
      for (let k = 0; k < n; k++) wires[k] = k < 5 ? LOW_WIRES[k] : -((first >> k) & 1);
      for (let c = 0; c < ends.length; c += 2) {
        const smaller = wires[ends[c]] & wires[ends[c + 1]];
        wires[ends[c + 1]] |= wires[ends[c]];
        wires[ends[c]] = smaller;
      }
      let unsorted = 0;
      for (let k = 1; k < n; k++) unsorted |= wires[k - 1] & ~wires[k];
      if (unsorted === 0) continue;
      const input = first + 31 - Math.clz32(unsorted);
      throw new Invalid(`the input ${Array.from(wires, (_, k) => (input >> k) & 1).join(" ")} is not sorted`);
    }
    return { value: comparators.length, best: SORTING[n] };
  },
};
