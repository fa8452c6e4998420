// What `compareRules` and `ablateRule` share: the games, and how results on them are summed up.
import { z } from "zod";
import { median } from "../../base/lists.js";
import type { GameSource } from "../../solver/load.js";
import { gameSuite } from "./suite.js";

export interface TrialOptions {
  /** As `solve` takes them. Default `gameSuite.heldOut`. */
  readonly games?: readonly GameSource[];
  /** Default 1000. */
  readonly iterations?: number;
  /** A lower exploitability counts as this one. Default 1e-10. */
  readonly floor?: number;
  /** How many times each game is solved, with the last bits of its payoffs changed each time. Default 3. */
  readonly roundings?: number;
}

export const trialSchema = z.strictObject({
  games: z
    .array(z.custom<GameSource>())
    .min(1)
    .default([...gameSuite.heldOut]),
  iterations: z.int().positive().default(1000),
  floor: z.number().min(1e-100).default(1e-10),
  roundings: z.int().min(1).max(1000).default(3),
});

/** The middle, the least and the greatest of a figure over the roundings. */
export interface Spread {
  readonly median: number;
  readonly low: number;
  readonly high: number;
}

export function spreadOf(values: readonly number[]): Spread {
  return { median: median(values), low: Math.min(...values), high: Math.max(...values) };
}

export function geometricMean(values: readonly number[], floor: number): number {
  return floor * Math.exp(values.reduce((sum, value) => sum + Math.log(Math.max(value / floor, 1)), 0) / values.length);
}
