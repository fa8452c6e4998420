export interface StepFunction {
  heights: number[];
}

export type Variant = "c1" | "c2" | "c3" | "c3-abs" | "erdos";

/** A problem's value in floating point, negated for c2 so that lower is always better. */
export function cost(variant: Variant, h: Float64Array): number {
  const n = h.length;
  const other = variant === "erdos" ? h.map((x) => 1 - x).reverse() : h;
  let [highest, lowest, total, squares, previous] = [-Infinity, Infinity, 0, 0, 0];
  for (let k = 0; k < 2 * n; k++) {
    let c = 0;
    for (let i = Math.max(0, k - n + 1); i <= k && i < n; i++) c += h[i] * other[k - i];
    highest = Math.max(highest, c);
    lowest = Math.min(lowest, c);
    total += c;
    squares += (previous * previous + previous * c + c * c) / 3;
    previous = c;
  }
  if (variant === "erdos") return (2 * highest) / n;
  if (variant === "c2") return -squares / (total * highest);
  return (2 * n * (variant === "c3-abs" ? Math.max(highest, -lowest) : highest)) / total;
}
