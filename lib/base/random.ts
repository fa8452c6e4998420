import { createHash } from "node:crypto";
import { uniformFloat64 } from "pure-rand/distribution/uniformFloat64";
import { xoroshiro128plusFromState } from "pure-rand/generator/xoroshiro128plus";
import type { RandomGenerator } from "pure-rand/types/RandomGenerator";

/** A stream of random numbers that is fixed by its key, such as (seed, generation, slot). */
export class Random {
  readonly #generator: RandomGenerator;

  constructor(...key: readonly (string | number)[]) {
    const digest = createHash("sha256").update(JSON.stringify(key)).digest();
    this.#generator = xoroshiro128plusFromState([0, 4, 8, 12].map((offset) => digest.readInt32LE(offset)));
  }

  /** Uniform in [0, 1). */
  next(): number {
    return uniformFloat64(this.#generator);
  }

  /** Uniform over 0 … count − 1. */
  int(count: number): number {
    return Math.floor(this.next() * count);
  }

  /** True with the given probability. */
  chance(probability: number): boolean {
    return this.next() < probability;
  }

  /** Standard normal. */
  normal(): number {
    return Math.sqrt(-2 * Math.log(1 - this.next())) * Math.cos(2 * Math.PI * this.next());
  }

  pick<T>(items: readonly T[]): T {
    return items[this.int(items.length)];
  }

  /** An item, with probability in proportion to its weight. Uniform if all weights are 0. */
  weighted<T>(items: readonly T[], weight: (item: T, index: number) => number): T {
    const weights = items.map(weight);
    let rest = this.next() * weights.reduce((sum, value) => sum + value, 0);
    const index = weights.findIndex((value) => (rest -= value) < 0);
    return index < 0 ? this.pick(items) : items[index];
  }
}
