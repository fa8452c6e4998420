import { availableParallelism } from "node:os";
import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import type { ModelOption } from "../models/resolve.js";
import type { Isolation } from "../sandbox/program.js";
import { defaultFeatures, type Feature } from "./features.js";
import { parseOptions } from "./options.js";
import type { Task } from "./task.js";

/** Options of a run. Those of the search are stored with it, and keep their value if left out when it is reopened. */
export interface RunOptions {
  /** Fixes all randomness. It cannot change, but a fork may have another. Default 1. */
  readonly seed?: number;
  /** Candidates per generation. Default 20. */
  readonly batch?: number;
  /** Separate MAP-Elites grids, in a ring. It cannot change. Default 4. */
  readonly islands?: number;
  /** Generations between migrations. Default 5. */
  readonly migrateEvery?: number;
  /** The axes of the grid. They cannot change. Default: size and novelty. */
  readonly features?: readonly Feature[];
  /** A generation is bred from the one this many before it, so more than 1 lets generations overlap. Default 1. */
  readonly lag?: number;
  /** The model that proposes changes. Default: `EVOSAGE_MODEL`, or else the built-in mutator. Never stored. */
  readonly model?: ModelOption;
  /** Model calls in flight at once. Default 8. */
  readonly concurrency?: number;
  /** Sandbox processes. The history does not depend on it. Default: one per core, up to 8. */
  readonly workers?: number;
  /** Default: `bubblewrap` where it works, or else `process`. */
  readonly isolation?: Isolation;
  /** The run stops with an error after this many proposals in a row give no new working program. Default 100. */
  readonly patience?: number;
}

export interface EvolveOptions extends RunOptions {
  /** The run's folder. It is made if needed, and a run that it holds is reopened. */
  readonly dir: string;
}

/** The options that shape the search, as stored. */
export interface Settings extends Required<
  Pick<RunOptions, "seed" | "batch" | "islands" | "migrateEvery" | "features" | "lag">
> {
  /** The names of the proposers. */
  readonly proposers: readonly string[];
}

const count = (max: number): z.ZodOptional<z.ZodInt> => z.int().min(1).max(max).optional();

const feature = z
  .strictObject({ name: z.string(), min: z.number(), max: z.number(), bins: count(100), log: z.boolean().optional() })
  .refine(({ min, max }) => min < max, "min must be below max")
  .refine(({ min, log }) => !log || min > 0, "a log axis needs min above 0");

const schema = z.strictObject({
  dir: z.string().min(1),
  seed: z.int().optional(),
  batch: count(10_000),
  islands: count(100),
  migrateEvery: count(1e9),
  features: z.array(feature).max(6).optional(),
  lag: count(100),
  model: z.custom<ModelOption>().optional(),
  concurrency: count(1000),
  workers: count(256),
  isolation: z.enum(["bubblewrap", "process"]).optional(),
  patience: z.number().min(1).or(z.literal(Infinity)).optional(),
});

/** Options with a default for each one that is not stored. */
export type Options = EvolveOptions & Required<Pick<RunOptions, "concurrency" | "workers" | "patience">>;

export function checkOptions(options: EvolveOptions, what: string): Options {
  const given = parseOptions(schema, options ?? {}, what);
  return {
    ...given,
    concurrency: given.concurrency ?? 8,
    workers: given.workers ?? Math.min(8, availableParallelism()),
    patience: given.patience ?? 100,
  };
}

/** The settings to go on with: what was given, or else what was stored, or else the default. */
export function settle(task: Task, options: RunOptions, proposers: readonly string[], stored?: Settings): Settings {
  const base = stored ?? {
    seed: 1,
    batch: 20,
    islands: 4,
    migrateEvery: 5,
    lag: 1,
    features: defaultFeatures(task.initial[0]),
  };
  const given = Object.entries(options).filter(([key, value]) => key in base && value !== undefined);
  const settings: Settings = JSON.parse(JSON.stringify({ ...base, ...Object.fromEntries(given), proposers }));
  for (const key of ["seed", "islands", "features"] as const) {
    if (!stored || isDeepStrictEqual(stored[key], settings[key])) continue;
    throw new Error(
      `This run has ${key} ${JSON.stringify(stored[key])}, which cannot change to ${JSON.stringify(settings[key])}. ` +
        `Start a run in another folder${key === "seed" ? ", or branch with run.fork(dir, { seed })" : ""}.`,
    );
  }
  return settings;
}
