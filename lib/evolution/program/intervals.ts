import { createRequire } from "node:module";

/** A mean over seeds, with a 95% confidence interval. One seed gives no interval. */
export interface Interval {
  readonly mean: number;
  readonly low: number | null;
  readonly high: number | null;
}

/** One sample's mean less another's. It is `unclear` unless the interval leaves out zero, from 3 seeds or more. */
export interface Difference extends Interval {
  readonly verdict: "better" | "worse" | "unclear";
}

/** The chance that an interval misses, or that a comparison claims any difference that is not there. */
const RISK = 0.05;
const LEAST_SEEDS = 3;

/** Student's t interval. It is wide for few seeds, as it should be; a bootstrap of so few would be far too narrow. */
export function meanInterval(values: readonly number[]): Interval {
  const { mean, variance } = momentsOf(values);
  if (values.length < 2) return { mean, low: null, high: null };
  return around(mean, criticalT(RISK, values.length - 1) * Math.sqrt(variance));
}

/** Welch's interval for two samples of one size, widened after Bonferroni to hold for `count` differences at once. */
export function difference(values: readonly number[], reference: readonly number[], count: number): Difference {
  const [a, b] = [momentsOf(values), momentsOf(reference)];
  const [mean, variance, seeds] = [a.mean - b.mean, a.variance + b.variance, values.length];
  if (seeds < 2) return { mean, low: null, high: null, verdict: "unclear" };
  const share = variance === 0 ? 0.5 : a.variance / variance;
  // Rounding down only widens the interval.
  const freedom = Math.floor((seeds - 1) / (share ** 2 + (1 - share) ** 2) + 1e-9);
  const margin = criticalT(RISK / count, freedom) * Math.sqrt(variance);
  // With no spread at all, two equal searches with two likely outcomes split like this by chance, at most this often.
  const couldBeLuck = variance === 0 && 2 * 4 ** -seeds > RISK / count;
  const isRounding = Math.abs(mean) <= 1e-12 * Math.abs(b.mean);
  const shown = seeds >= LEAST_SEEDS && Math.abs(mean) > margin && !couldBeLuck && !isRounding;
  return { ...around(mean, margin), verdict: !shown ? "unclear" : mean > 0 ? "better" : "worse" };
}

function around(mean: number, margin: number): Interval {
  return { mean, low: mean - margin, high: mean + margin };
}

/** The mean, and the variance of that mean. Measuring from the first value keeps both exact for equal values. */
function momentsOf(values: readonly number[]): { mean: number; variance: number } {
  const mean = values[0] + values.reduce((sum, value) => sum + (value - values[0]), 0) / values.length;
  const squares = values.reduce((sum, value) => sum + (value - mean) ** 2, 0);
  return { mean, variance: squares / (values.length - 1) / values.length };
}

/** The size that Student's t passes with this chance, on either side. */
export function criticalT(chance: number, freedom: number): number {
  return -createRequire(import.meta.url)("jstat").studentt.inv(chance / 2, freedom);
}
