// This file also runs in the sandbox, so it uses nothing of Node.

export interface Numbering {
  /** Each tuple's number. Numbers are given in order of first appearance. */
  readonly of: Int32Array;
  readonly distinct: number;
}

/** Gives equal tuples of integers the same number. A Map with a million text keys would take several times longer. */
export function numberTuples(count: number, width: number, entry: (tuple: number, k: number) => number): Numbering {
  const of = new Int32Array(count);
  const slots = new Int32Array(2 * count + 1).fill(-1);
  const same = (a: number, b: number): boolean => {
    for (let k = 0; k < width; k++) if (entry(a, k) !== entry(b, k)) return false;
    return true;
  };
  let distinct = 0;
  for (let tuple = 0; tuple < count; tuple++) {
    let hash = 0;
    for (let k = 0; k < width; k++) hash = Math.imul(hash ^ (hash >>> 15) ^ entry(tuple, k), 0x9e3779b1);
    let slot = (hash >>> 1) % slots.length;
    while (slots[slot] >= 0 && !same(slots[slot], tuple)) slot = (slot + 1) % slots.length;
    if (slots[slot] < 0) slots[slot] = tuple;
    of[tuple] = slots[slot] === tuple ? distinct++ : of[slots[slot]];
  }
  return { of, distinct };
}
