/** An n × m matrix times an m × p matrix. */
export interface Shape {
  n: number;
  m: number;
  p: number;
}

/** Three factors with a column for each multiplication. Their rows are A[i][j], B[j][k] and the product's [k][i]. */
export interface Scheme {
  u: number[][];
  v: number[][];
  w: number[][];
  uImag?: number[][];
  vImag?: number[][];
  wImag?: number[][];
}

export const rowsOf = ({ n, m, p }: Shape): number[] => [n * m, m * p, p * n];

/** Where the tensor is 1, as a row of each factor. */
export function ones({ n, m, p }: Shape): number[][] {
  return Array.from({ length: n * m * p }, (_, at) => {
    const [i, j, k] = [Math.floor(at / (m * p)), Math.floor(at / p) % m, at % p];
    return [i * m + j, j * p + k, k * n + i];
  });
}

/** The usual method, with n·m·p multiplications. */
export function schoolbook(shape: Shape): Scheme {
  const terms = ones(shape);
  const [u, v, w] = rowsOf(shape).map((length, f) =>
    Array.from({ length }, (_, row) => terms.map((term) => (term[f] === row ? 1 : 0))),
  );
  return { u, v, w };
}
