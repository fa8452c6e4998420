import { z } from "zod";
import { parseOptions } from "../../../base/options.js";
import type { RecordInput, Verified } from "./attempt.js";
import { longSearch } from "./long-search.js";
import { costOf, reaches, RECIPES, recipeName } from "./recipes.js";
import type { LongSearchOptions, Progress } from "./search-types.js";

export interface RecordOptions extends Omit<LongSearchOptions<unknown>, "onProgress"> {
  /** It fixes the result, whatever the number of cores. Default 1. */
  readonly seed?: number;
  /** Called after each attempt, with the best so far. */
  readonly onProgress?: (progress: RecordSearch) => void;
}

/** How far a search for a record has come, and at what cost. */
export interface RecordSearch extends Omit<Progress<unknown>, "best"> {
  readonly name: string;
  /** The name that `verify` takes. */
  readonly problem: string;
  readonly seed: number;
  /** The best so far, verified exactly, in the verifier's layout. Both are null until an attempt has ended. */
  readonly value: number | null;
  readonly construction: object | null;
  readonly alphaEvolve: number;
  /** Whether the value is better than AlphaEvolve's, or within 10⁻⁹ of it. */
  readonly reached: boolean;
  /** What `work` counts. */
  readonly unit: string;
}

const count = z.int().positive();
const schema = z.strictObject({
  seed: z.int().default(1),
  seconds: z.number().positive().optional(),
  attempts: count.optional(),
  workers: count.max(1024).optional(),
  checkpoint: z.string().min(1).optional(),
  onProgress: z
    .custom<(progress: RecordSearch) => void>((f) => typeof f === "function", "expected a function")
    .optional(),
});

/** Searches from nothing, on every core, until it reaches AlphaEvolve's value or a limit. */
export async function findRecord(record: string, options: RecordOptions = {}): Promise<RecordSearch> {
  const name = recipeName(record);
  const recipe = RECIPES[name];
  const { problem, alphaEvolve, unit } = recipe;
  const { seed, onProgress, ...limits } = parseOptions(schema, options, "findRecord");
  const describe = ({ best, ...cost }: Progress<Verified>): RecordSearch => ({
    ...{ name, problem, seed, value: best?.value ?? null, alphaEvolve },
    ...{ reached: best !== null && reaches(recipe, best.value), ...cost, unit },
    construction: best && { problem, ...best.construction },
  });
  const result = await longSearch<RecordInput, Verified>(
    {
      module: "dist/tasks/gallery/records/attempt.js",
      input: { name, seed },
      cost: ({ value }) => costOf(recipe, value),
      isEnough: ({ value }) => reaches(recipe, value),
    },
    { ...limits, onProgress: (progress) => onProgress?.(describe(progress)) },
  );
  return describe(result);
}
