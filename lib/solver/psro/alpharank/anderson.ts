/** How many steps are remembered. Each takes 12 bytes a state. */
const DEPTH = 6;
/** Keeps the weights finite when the remembered steps are nearly alike. */
const RIDGE = 1e-12;

/**
 * Anderson acceleration of an iteration on positive numbers: the next point is the mixture of the latest results
 * whose changes cancel best. Changes are relative, so that the smallest numbers get as many digits as the largest.
 */
export class Anderson {
  private readonly results: Float64Array[];
  private readonly changes: Float32Array[];
  /** The dot products of the changes. */
  private readonly products = Array.from({ length: DEPTH }, () => new Float64Array(DEPTH));
  private steps = 0;

  constructor(length: number) {
    this.results = Array.from({ length: DEPTH }, () => new Float64Array(length));
    this.changes = Array.from({ length: DEPTH }, () => new Float32Array(length));
  }

  forget(): void {
    this.steps = 0;
  }

  /** Given that a step takes `point` to `result`, moves `point` to where the next step should start. */
  advance(point: Float64Array, result: Float64Array): void {
    const { results, changes, products } = this;
    const slot = this.steps++ % DEPTH;
    const known = Math.min(this.steps, DEPTH);
    const change = changes[slot];
    results[slot].set(result);
    for (let s = 0; s < point.length; s++) change[s] = 1 - point[s] / result[s];
    for (let k = 0; k < known; k++) products[slot][k] = products[k][slot] = dot(change, changes[k]);
    point.fill(0);
    shortestMixture(products, known).forEach((weight, k) => addMultiple(point, weight, results[k]));
    // This also catches a NaN.
    for (let s = 0; s < point.length; s++) if (!(point[s] > 0.1 * result[s])) point[s] = 0.1 * result[s];
  }
}

/** The weights, of any sign and with sum 1, that make the shortest sum of `n` vectors with these dot products. */
function shortestMixture(products: readonly Float64Array[], n: number): number[] {
  const rows = products.slice(0, n).map((row) => [...row.subarray(0, n), 1]);
  rows.forEach((row, k) => (row[k] *= 1 + RIDGE));
  rows.forEach((pivot, k) => {
    for (const row of rows) {
      const factor = row[k] / pivot[k];
      if (row !== pivot) for (let j = k; j <= n; j++) row[j] -= factor * pivot[j];
    }
  });
  const weights = rows.map((row, k) => row[n] / row[k]);
  const total = weights.reduce((a, b) => a + b);
  return weights.map((weight) => weight / total);
}

function dot(a: Float32Array, b: Float32Array): number {
  let sum = 0;
  for (let s = 0; s < a.length; s++) sum += a[s] * b[s];
  return sum;
}

export function addMultiple(sum: Float64Array, weight: number, term: Float64Array): void {
  for (let s = 0; s < sum.length; s++) sum[s] += weight * term[s];
}
