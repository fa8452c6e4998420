import { ones, rowsOf, type Scheme, type Shape } from "./scheme.js";

export interface Problem extends Shape {
  /** The entries must be multiples of this: 1 or 0.5. */
  unit: number;
  /** Whether they may have imaginary parts. */
  complex: boolean;
}

/** Three factors with any real or complex entries, on their way to a scheme. */
export class Factors {
  /** Each factor's rows. A row holds `rank` real parts and then `rank` imaginary ones. */
  rows: Float64Array[][];
  readonly ones: number[][];
  /** How many numbers of a row may be other than 0. */
  readonly width: number;

  constructor(
    problem: Problem,
    readonly rank: number,
    entry: () => number,
  ) {
    this.ones = ones(problem);
    this.width = problem.complex ? 2 * rank : rank;
    const row = (): Float64Array => new Float64Array(2 * rank).map((_, r) => (r < this.width ? entry() : 0));
    this.rows = rowsOf(problem).map((length) => Array.from({ length }, row));
  }

  /** Gives each factor in turn the entries x with the least |tensor's error|² + pull·|x − target(old x)|². */
  refit(pull: number, target: (x: number) => number): void {
    const { rank, width } = this;
    for (let f = 0; f < 3; f++) {
      const [g, h] = [(f + 1) % 3, (f + 2) % 3];
      const lower = cholesky(this.normalMatrix(this.rows[g], this.rows[h], pull), width);
      for (const row of this.rows[f]) for (let r = 0; r < width; r++) row[r] = pull * target(row[r]);
      for (const one of this.ones) {
        const [row, b, c] = [this.rows[f][one[f]], this.rows[g][one[g]], this.rows[h][one[h]]];
        for (let r = 0; r < rank; r++) {
          row[r] += b[r] * c[r] - b[rank + r] * c[rank + r];
          row[rank + r] -= b[r] * c[rank + r] + b[rank + r] * c[r];
        }
      }
      for (const row of this.rows[f]) solve(lower, width, row);
    }
  }

  /** The scheme with each entry rounded, or null if that does not multiply matrices. */
  round(nearest: (x: number) => number): Scheme | null {
    const { rank } = this;
    const [us, vs, ws] = this.rows.map((rows) => rows.map((row) => Array.from(row, (x) => nearest(x) + 0)));
    const wanted = new Set(this.ones.map(String));
    for (const [i, a] of us.entries()) {
      for (const [j, b] of vs.entries()) {
        for (const [k, c] of ws.entries()) {
          let [re, im] = [0, 0];
          for (let r = 0, s = rank; r < rank; r++, s++) {
            const [x, y] = [a[r] * b[r] - a[s] * b[s], a[r] * b[s] + a[s] * b[r]];
            re += x * c[r] - y * c[s];
            im += x * c[s] + y * c[r];
          }
          if (im !== 0 || re !== (wanted.has(`${i},${j},${k}`) ? 1 : 0)) return null;
        }
      }
    }
    const [u, v, w] = [us, vs, ws].map((rows) => rows.map((row) => row.slice(0, rank)));
    const [uImag, vImag, wImag] = [us, vs, ws].map((rows) => rows.map((row) => row.slice(rank)));
    return this.width > rank ? { u, v, w, uImag, vImag, wImag } : { u, v, w };
  }

  /** The lower half of the matrix of the normal equations, with each complex number as a real 2 × 2 block. */
  private normalMatrix(first: Float64Array[], second: Float64Array[], pull: number): Float64Array {
    const { rank, width } = this;
    const matrix = new Float64Array(width * width);
    for (let r = 0; r < rank; r++) {
      for (let s = 0; s <= r; s++) {
        const [a, b] = [inner(first, r, s, rank), inner(second, r, s, rank)];
        matrix[r * width + s] = a.re * b.re - a.im * b.im + (r === s ? pull : 0);
        if (width === rank) continue;
        matrix[(rank + r) * width + rank + s] = matrix[r * width + s];
        matrix[(rank + r) * width + s] = a.re * b.im + a.im * b.re;
        matrix[(rank + s) * width + r] = -matrix[(rank + r) * width + s];
      }
    }
    return matrix;
  }
}

/** Column r, conjugated, times column s. */
function inner(rows: Float64Array[], r: number, s: number, rank: number): { re: number; im: number } {
  let re = 0;
  let im = 0;
  for (const row of rows) {
    re += row[r] * row[s] + row[rank + r] * row[rank + s];
    im += row[r] * row[rank + s] - row[rank + r] * row[s];
  }
  return { re, im };
}

function cholesky(a: Float64Array, size: number): Float64Array {
  for (let i = 0; i < size; i++) {
    for (let j = 0; j <= i; j++) {
      let rest = a[i * size + j];
      for (let k = 0; k < j; k++) rest -= a[i * size + k] * a[j * size + k];
      a[i * size + j] = i === j ? Math.sqrt(rest) : rest / a[j * size + j];
    }
  }
  return a;
}

function solve(lower: Float64Array, size: number, x: Float64Array): void {
  for (let i = 0; i < size; i++) {
    for (let k = 0; k < i; k++) x[i] -= lower[i * size + k] * x[k];
    x[i] /= lower[i * size + i];
  }
  for (let i = size - 1; i >= 0; i--) {
    for (let k = i + 1; k < size; k++) x[i] -= lower[k * size + i] * x[k];
    x[i] /= lower[i * size + i];
  }
}
