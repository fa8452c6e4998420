import { z } from "zod";
import type { Files } from "../../../sandbox/program.js";

export interface Range {
  readonly min: number;
  readonly max: number;
  /** Search by ratios, for a range above 0 that spans powers of ten. */
  readonly log?: boolean;
  readonly whole?: boolean;
}

export interface TuneOptions {
  /** The most programs to try. Default 200. */
  readonly evaluations?: number;
  /** Ranges by the constant's name, beside any in `tune:` comments. If there is one, only constants with one are tuned. */
  readonly ranges?: Readonly<Record<string, readonly [min: number, max: number] | Range>>;
  /** Default: the run's. */
  readonly seed?: number;
}

export const rangeSchema = z
  .strictObject({ min: z.number(), max: z.number(), log: z.boolean().optional(), whole: z.boolean().optional() })
  .refine(({ min, max }) => min < max, "min must be below max")
  .refine(({ min, log }) => !log || min > 0, "a log range must lie above 0")
  .refine(({ min, max, whole }) => !whole || Math.ceil(min) <= max, "the range holds no whole number");

const asRange = (given: unknown): unknown => (Array.isArray(given) ? { min: given[0], max: given[1] } : given);

export const tuneSchema = z.strictObject({
  evaluations: z.int().min(1).max(1e6).default(200),
  ranges: z.record(z.string(), z.preprocess(asRange, rangeSchema)).default({}),
  seed: z.int().optional(),
});

/** A program has no constant to tune, or declares one wrongly. */
export class Untunable extends Error {}

/** Ends the operator of a model's child whose constants were tuned before it was ranked. */
export const TUNED = "+tune";

/** What tuning leaves the same. */
export function withoutNumbers(files: Files): Files {
  const NUMBER = /[-+(\s]*(?<![\w$])\.?\d[\w.]*(?:(?<=e)[-+]\d+)?[)\s]*/gi;
  return Object.fromEntries(Object.entries(files).map(([path, text]) => [path, text.replace(NUMBER, "#")]));
}
