import type { Budget } from "./budget.js";

interface Network {
  comparators: number[][];
}

/** Each step keeps the start of the best network, and finishes it with comparators that leave few inputs unsorted. */
export function search({ n }: { n: number }, start: Network | null, budget: Budget): Network {
  const all = Int32Array.from({ length: 2 ** n }, (_, bits) => bits).filter((bits) => !isSorted(bits, n));
  const seen = new Uint8Array(2 ** n);
  let best = start?.comparators;
  // EVOLVE-BLOCK-START
  while (budget.next() || !best) {
    const comparators = best ? best.slice(0, Math.floor(best.length * budget.random() ** 0.7)) : [];
    let unsorted: Int32Array = all;
    for (const pair of comparators) unsorted = apply(unsorted, pair, n, seen);
    while (unsorted.length > 0) {
      let choice = { pair: [0, 0], left: unsorted, cost: Infinity };
      for (let attempt = 0; attempt < 4; attempt++) {
        const pair = inversion(unsorted[budget.pick(unsorted.length)], n, budget);
        const left = apply(unsorted, pair, n, seen);
        const cost = left.length + 0.1 * (pair[1] - pair[0]);
        if (attempt === 0 || cost < choice.cost) choice = { pair, left, cost };
      }
      comparators.push(choice.pair);
      unsorted = choice.left;
    }
    if (!best || comparators.length <= best.length) best = comparators;
  }
  // EVOLVE-BLOCK-END
  return { comparators: best };
}

/** Bit k is the value on wire k, so the ones must be the highest bits. */
function isSorted(bits: number, n: number): boolean {
  return bits === 0 || bits + (bits & -bits) === 1 << n;
}

/** The distinct patterns of zeros and ones that are still unsorted after one more comparator. */
function apply(patterns: Int32Array, [a, b]: number[], n: number, seen: Uint8Array): Int32Array {
  const result = new Int32Array(patterns.length);
  let count = 0;
  for (let i = 0, end = patterns.length; i < end; i++) {
    const bits = patterns[i] ^ (((patterns[i] >> a) & ~(patterns[i] >> b) & 1) * ((1 << a) | (1 << b)));
    if (!seen[bits] && !isSorted(bits, n)) seen[(result[count++] = bits)] = 1;
  }
  for (let i = 0; i < count; i++) seen[result[i]] = 0;
  return result.subarray(0, count);
}

/** Two wires that are out of order in an unsorted pattern. */
function inversion(bits: number, n: number, budget: Budget): number[] {
  for (let draw = 0; draw < 100_000; draw++) {
    const a = budget.pick(n);
    const b = budget.pick(n);
    if (a < b && (bits >> a) & ~(bits >> b) & 1) return [a, b];
  }
  throw new Error(`the pattern ${bits} has no wires out of order`);
}
