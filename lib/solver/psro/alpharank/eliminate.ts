/**
 * The stationary distribution of a chain whose rate from i to j is `rate[i * n + j]`, which it overwrites. This is the
 * elimination of Grassmann, Taksar and Heyman, which never subtracts and so is accurate for rates of any size.
 */
export function eliminate(rate: Float64Array, n: number): Float64Array {
  for (let last = n - 1; last > 0; last--) {
    let exit = 0;
    for (let j = 0; j < last; j++) exit += rate[last * n + j];
    for (let i = 0; i < last; i++) {
      const share = (rate[i * n + last] /= exit);
      if (share > 0) for (let j = 0; j < last; j++) rate[i * n + j] += share * rate[last * n + j];
    }
  }
  const mass = new Float64Array(n).fill(1, 0, 1);
  for (let j = 1; j < n; j++) for (let i = 0; i < j; i++) mass[j] += mass[i] * rate[i * n + j];
  const total = mass.reduce((a, b) => a + b);
  return mass.map((p) => p / total);
}
