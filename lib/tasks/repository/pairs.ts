// Compares two programs by turns, so that whatever else the machine is doing slows both alike.
import { median } from "../../base/lists.js";
import { criticalT } from "../../evolution/program/intervals.js";

/** How many times better the changed program is, with a 99% confidence interval, since a run makes many comparisons. */
export interface Ratio {
  readonly ratio: number;
  readonly low: number;
  readonly high: number;
}

export interface Comparison extends Ratio {
  readonly pairs: number;
  /** The median of each side's values. */
  readonly original: number;
  readonly changed: number;
}

export type Side = "original" | "changed";

const [LEAST_PAIRS, USUAL_PAIRS] = [8, 40];
/** The share of the pairs at each end that count only by their rank, since a disturbed run can be off by any amount. */
const TRIM = 0.2;
/** As logarithms: the margin that always suffices, and the widest with which a clear gain is accepted. */
const [FINE, COARSE] = [0.03, 0.07];

/** Measures pairs, in alternating order, until the ratio is known well enough or `most` have been made. */
export async function comparePairs(
  measure: (side: Side) => Promise<number>,
  { most, higherIsBetter = false }: { readonly most: number; readonly higherIsBetter?: boolean },
): Promise<Comparison> {
  const values: Record<Side, number[]> = { original: [], changed: [] };
  const logs: number[] = [];
  while (logs.length < most && !isSettled(logs)) {
    const order: Side[] = logs.length % 2 === 0 ? ["original", "changed"] : ["changed", "original"];
    for (const side of order) values[side].push(await measure(side));
    logs.push(Math.log(values.original.at(-1)! / values.changed.at(-1)!) * (higherIsBetter ? -1 : 1));
  }
  const { mean, margin } = trimmedMean(logs);
  const [ratio, low, high] = [mean, mean - margin, mean + margin].map(Math.exp);
  return { ratio, low, high, pairs: logs.length, original: median(values.original), changed: median(values.changed) };
}

/** Stopping as soon as a gain looked real would favour luck, so it takes a narrow margin, or an effect of two margins. */
function isSettled(logs: readonly number[]): boolean {
  if (logs.length < LEAST_PAIRS || logs.length % 2 === 1) return false;
  const { mean, margin } = trimmedMean(logs);
  if (margin <= FINE || (Math.abs(mean) >= 2 * margin && (mean < 0 || margin <= COARSE))) return true;
  // On a noisy machine, more is spent only while a gain of some size is neither shown nor ruled out.
  const isCheckpoint = logs.length >= USUAL_PAIRS && logs.length % (USUAL_PAIRS / 2) === 0;
  return isCheckpoint && (mean > 1.1 * margin || mean + margin < 2 * FINE);
}

/** Tukey and McLaughlin's interval for a trimmed mean, from the variance of the winsorised values. */
export function trimmedMean(values: readonly number[]): { mean: number; margin: number } {
  const sorted = values.toSorted((a, b) => a - b);
  const [n, cut] = [sorted.length, Math.floor(TRIM * sorted.length)];
  const kept = sorted.slice(cut, n - cut);
  const winsorised = sorted.map((value) => Math.min(Math.max(value, kept[0]), kept.at(-1)!));
  const centre = winsorised.reduce((sum, value) => sum + value, 0) / n;
  const squares = winsorised.reduce((sum, value) => sum + (value - centre) ** 2, 0);
  const error = Math.sqrt(squares / (kept.length * (kept.length - 1)));
  return {
    mean: kept.reduce((sum, value) => sum + value, 0) / kept.length,
    margin: criticalT(0.01, kept.length - 1) * error,
  };
}
