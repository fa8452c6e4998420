import type { Feature } from "../program/features.js";
import type { Selection, Strategy } from "./selection.js";

/** How the search goes. These are stored with a run, and keep their value if left out when it is reopened. */
export interface SearchOptions {
  /** Fixes all randomness. It cannot change, but a fork may have another. Default 1. */
  readonly seed?: number;
  /** Candidates per generation. Default 20. With only models it is 4, or a tenth of `budget.calls` if that is less, and 1 with `manual`. */
  readonly batch?: number;
  /** Separate MAP-Elites grids, in a ring. It cannot change. Default 4. */
  readonly islands?: number;
  /** Generations between migrations. Default 2. */
  readonly migrateEvery?: number;
  /** The axes of the grid. They cannot change. Default: size and novelty. */
  readonly features?: readonly Feature[];
  /** A generation is bred from the one this many before it, so more than 1 lets generations overlap. Default 1. */
  readonly lag?: number;
  /** How parents are chosen. Default `power-law`, or `frugal` with only models. */
  readonly selection?: Strategy | Selection;
  /** Metrics, `score` or `size` whose Pareto front also breeds. A leading minus means that lower is better. Default: none. */
  readonly objectives?: readonly string[];
  /** An island starts again after this many of its candidates bring no gain; 0 for never. Default 500. */
  readonly restartAfter?: number;
  /** Turns away a child that differs from a known program only in comments, layout or local names. Default true. */
  readonly rejectSimilar?: boolean;
  /** Generations between a model's reflections, which write lessons and meta-prompts; 0 for never. Default 0. */
  readonly reflectEvery?: number;
}
