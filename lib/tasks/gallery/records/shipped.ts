// The constructions that our own searches found. No search reads them.
import { packageFile, packagePath } from "../../../base/package.js";
import type { BestKnown } from "../verify/problem.js";
import { verify } from "../verify/verify.js";
import { RECIPES, reaches } from "./recipes.js";

/** One search from nothing, to the record or to its limit. */
export interface Trial {
  readonly seed: number;
  readonly value: number;
  readonly work: number;
  readonly cpuSeconds: number;
}

/** A row of the table of records. */
export interface RecordRow {
  readonly name: string;
  /** The name that `verify` takes. */
  readonly problem: string;
  readonly direction: "max" | "min";
  readonly alphaEvolve: number;
  readonly best: BestKnown;
  /** The value of `construction`, as the verifier has just computed it. */
  readonly ours: number;
  /** `matched` is within 10⁻⁹ of AlphaEvolve's value. */
  readonly result: "beaten" | "matched" | "missed";
  /** Every search that we measured, and how many of them reached AlphaEvolve's value. */
  readonly trials: readonly Trial[];
  readonly reached: number;
  /** The median over the trials. */
  readonly cpuSeconds: number;
  /** What a trial's `work` counts. */
  readonly unit: string;
  /** The best that a trial found, and that trial's seed. */
  readonly construction: object;
  readonly seed: number;
}

export const shippedPath = (name: string): string => `datasets/records/${name}.json`;

/** What our searches found and what they cost, beside AlphaEvolve's values. */
export function records(): RecordRow[] {
  return Object.entries(RECIPES).map(([name, recipe]) => {
    const { problem, alphaEvolve, best, unit } = recipe;
    const file: { trials: Trial[]; seed: number } = JSON.parse(packageFile(shippedPath(name)));
    const { trials, seed, ...construction } = file;
    const { value: ours, direction, reason } = verify(problem, construction);
    if (ours === null) throw new Error(`${packagePath(shippedPath(name))} is damaged: ${reason}.`);
    const result = !reaches(recipe, ours) ? "missed" : Math.abs(ours - alphaEvolve) > 1e-9 ? "beaten" : "matched";
    const times = trials.map(({ cpuSeconds }) => cpuSeconds).sort((a, b) => a - b);
    const cpuSeconds = (times[(times.length - 1) >> 1] + times[times.length >> 1]) / 2;
    const reached = trials.filter(({ value }) => reaches(recipe, value)).length;
    const values = { name, problem, direction, alphaEvolve, best, ours, result } as const;
    return { ...values, trials, reached, cpuSeconds, unit, seed, construction };
  });
}
