// The harness of every search task.

/** How long a search may go on, and its random numbers. */
export interface Budget {
  /** Takes a step, or `count` of them. False when the budget is spent, and the search should return. */
  next(count?: number): boolean;
  /** The share of the budget that is spent, from 0 to 1. */
  readonly progress: number;
  /** Uniform in [0, 1). */
  random(): number;
  /** Uniform over 0 … count − 1. */
  pick(count: number): number;
  /** Standard normal. */
  normal(): number;
}

export interface Searcher {
  search(problem: object, start: unknown, budget: Budget): unknown;
}

export interface Allowance {
  readonly steps?: number;
  readonly seconds?: number;
  readonly seed: number;
}

export function search(program: Searcher, problem: object, start: unknown, allowance: Allowance): unknown {
  if (typeof program.search !== "function") throw new Error("the program must export a function search");
  const { steps = Infinity, seconds = Infinity, seed } = allowance;
  const began = Date.now();
  // The mulberry32 generator.
  const state = Int32Array.of(seed);
  function random(): number {
    let bits = (state[0] += 0x6d2b79f5) | 0;
    bits = Math.imul(bits ^ (bits >>> 15), bits | 1);
    bits ^= bits + Math.imul(bits ^ (bits >>> 7), bits | 61);
    return ((bits ^ (bits >>> 14)) >>> 0) / 2 ** 32;
  }
  let taken = 0;
  const budget = {
    progress: 0,
    next(count = 1): boolean {
      const time = seconds === Infinity ? 0 : (Date.now() - began) / (1000 * seconds);
      budget.progress = Math.min(1, Math.max(taken / steps, time));
      taken += count > 1 ? count : 1;
      return budget.progress < 1;
    },
    random,
    pick: (count: number): number => Math.floor(random() * count),
    normal: (): number => Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random()),
  };
  return program.search(problem, start, budget);
}
