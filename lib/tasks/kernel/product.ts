import type { Random } from "../../base/random.js";

/** How far a weighted sum of a row may be off, per unit of the matrices' side. Rounding in floats stays far below it. */
const TOLERANCE = 2e-5;
const TRIALS = 2;

/** Two n by n matrices, one after the other, with entries in [-1, 1). */
export function randomFactors(n: number, random: Random): Float32Array {
  const factors = new Float32Array(2 * n * n);
  for (let i = 0; i < factors.length; i++) factors[i] = 2 * random.next() - 1;
  return factors;
}

/**
 * A row in which `product` is not the product of the factors, or -1. It is Freivalds' check: C x is compared with
 * A (B x) for random x, in n² steps, so the evaluator does far less work than the kernel.
 */
export function wrongRow(n: number, factors: Float32Array, product: Float32Array, random: Random): number {
  const times = (matrix: Float32Array, x: Float64Array): Float64Array =>
    x.map((_, row) => {
      let sum = 0;
      for (let j = 0; j < n; j++) sum += matrix[row * n + j] * x[j];
      return sum;
    });
  for (let trial = 0; trial < TRIALS; trial++) {
    // No weight is near 0, so no single wrong entry can hide.
    const x = Float64Array.from({ length: n }, () => (random.chance(0.5) ? 1 : -1) * (0.5 + random.next() / 2));
    const expected = times(factors, times(factors.subarray(n * n), x));
    const row = times(product, x).findIndex((sum, i) => !(Math.abs(sum - expected[i]) <= TOLERANCE * n));
    if (row >= 0) return row;
  }
  return -1;
}
