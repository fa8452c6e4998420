import { availableParallelism } from "node:os";
import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import { Budget, type BudgetLimits } from "../models/budget/budget.js";
import { MANUAL } from "../models/manual.js";
import type { ModelOption } from "../models/resolve.js";
import { type Isolation, ISOLATIONS } from "../sandbox/program.js";
import type { Arm } from "./population/ensemble.js";
import { defaultFeatures, type Feature } from "./program/features.js";
import { parseOptions } from "../base/options.js";
import type { Questions } from "./proposers/prompting/judge.js";
import type { PromptOptions } from "./proposers/prompting/proposer.js";
import { type Selection, type Strategy, STRATEGY_NAMES } from "./population/selection.js";
import type { Task } from "./task/task.js";

/** One of several proposers. */
export interface EnsembleMember {
  /** A model; `"mutator"`; or `"tuner"`, the mutator kept to the constants of what a model or a person wrote. */
  readonly model: ModelOption;
  /** Its share of the proposals. If no member has a weight, a bandit shares them out by gain per cost. */
  readonly weight?: number;
  /** It only gets parents among this many best programs: for a strong, dear model. */
  readonly top?: number;
}

/** Options of a run. Those of the search are stored with it, and keep their value if left out when it is reopened. */
export interface RunOptions {
  /** Fixes all randomness. It cannot change, but a fork may have another. Default 1. */
  readonly seed?: number;
  /** Candidates per generation. Default 20, or 1 with the model `manual`. */
  readonly batch?: number;
  /** Separate MAP-Elites grids, in a ring. It cannot change. Default 4. */
  readonly islands?: number;
  /** Generations between migrations. Default 2. */
  readonly migrateEvery?: number;
  /** The axes of the grid. They cannot change. Default: size and novelty. */
  readonly features?: readonly Feature[];
  /** A generation is bred from the one this many before it, so more than 1 lets generations overlap. Default 1. */
  readonly lag?: number;
  /** How parents are chosen. Default `power-law`. */
  readonly selection?: Strategy | Selection;
  /** Metrics, `score` or `size` whose Pareto front also breeds. A leading minus means that lower is better. Default: none. */
  readonly objectives?: readonly string[];
  /** An island starts again after this many of its candidates bring no gain; 0 for never. Default 500. */
  readonly restartAfter?: number;
  /** Turns away a child that differs from a known program only in comments, layout or local names. Default true. */
  readonly rejectSimilar?: boolean;
  /** Generations between a model's reflections, which write lessons and meta-prompts; 0 for never. Default 0. */
  readonly reflectEvery?: number;
  /** Hard limits, stored and shared with forks, or another run's `budget` to share. Default $10; `{}` lifts them. */
  readonly budget?: BudgetLimits | Budget;
  /** Several proposers, in place of `model`. Never stored. */
  readonly ensemble?: readonly (ModelOption | EnsembleMember)[];
  readonly prompt?: PromptOptions;
  /** A model that rates each working child from 0 to 1 on these questions, by metric name. Never stored. */
  readonly judge?: { readonly model: ModelOption; readonly metrics: Questions };
  /** The model that proposes changes. Default: `EVOSAGE_MODEL`, or else the built-in mutator. Never stored. */
  readonly model?: ModelOption;
  /** Model calls in flight at once. Default 8. */
  readonly concurrency?: number;
  /** Sandbox processes. The history does not depend on it. Default: one per core, up to 8. */
  readonly workers?: number;
  /** Default: the best that works here for the task's language, and never `none`. */
  readonly isolation?: Isolation;
  /**
   * A Redis URL: programs are then evaluated by each `evosage worker` that has joined that server, and `workers` has no
   * effect. Never stored. Default: on this machine.
   */
  readonly redis?: string;
  /** The run stops with an error after this many proposals in a row give no new working program. Default 100. */
  readonly patience?: number;
}

export interface EvolveOptions extends RunOptions {
  /** The run's folder. It is made if needed, and a run that it holds is reopened. */
  readonly dir: string;
}

/** The options that shape the search, as stored. */
export interface Settings extends Required<
  Pick<
    RunOptions,
    | "seed"
    | "batch"
    | "islands"
    | "migrateEvery"
    | "features"
    | "lag"
    | "objectives"
    | "restartAfter"
    | "rejectSimilar"
    | "reflectEvery"
  >
> {
  readonly selection: string;
  readonly proposers: readonly Arm[];
}

const count = (max: number): z.ZodOptional<z.ZodInt> => z.int().min(1).max(max).optional();

const feature = z
  .strictObject({ name: z.string(), min: z.number(), max: z.number(), bins: count(100), log: z.boolean().optional() })
  .refine(({ min, max }) => min < max, "min must be below max")
  .refine(({ min, log }) => !log || min > 0, "a log axis needs min above 0");

const isFunction = (value: unknown): boolean => typeof value === "function";
const amount = z.number().min(0).optional();

const limits = z.strictObject({ usd: amount, tokens: amount, calls: amount, seconds: amount });
const member = z.strictObject({ model: z.custom<ModelOption>(), weight: amount, top: count(1e9) });

/** Checks a value against the schema that suits it, which gives clearer messages than a union does. */
function either<T>(schemaFor: (value: unknown) => z.ZodType | undefined): z.ZodType<T> {
  return z.custom<T>().superRefine((value, context) => {
    const issues = schemaFor(value)?.safeParse(value, { reportInput: true }).error?.issues ?? [];
    for (const issue of issues) context.addIssue({ ...issue });
  });
}

const schema = z.strictObject({
  dir: z.string().min(1),
  seed: z.int().optional(),
  batch: count(10_000),
  islands: count(100),
  migrateEvery: count(1e9),
  features: z.array(feature).max(6).optional(),
  lag: count(100),
  selection: either<Strategy | Selection>((value) =>
    typeof value === "string" ? z.enum(STRATEGY_NAMES) : z.object({ name: z.string(), pick: z.custom(isFunction) }),
  ).optional(),
  objectives: z.array(z.string().min(1)).max(20).optional(),
  restartAfter: z.int().min(0).optional(),
  rejectSimilar: z.boolean().optional(),
  reflectEvery: z.int().min(0).optional(),
  budget: either<BudgetLimits | Budget>((value) => (value instanceof Budget ? undefined : limits)).optional(),
  ensemble: z
    .array(either<ModelOption | EnsembleMember>((value) => (isMember(value) ? member : undefined)))
    .min(1)
    .optional(),
  prompt: z
    .strictObject({
      attempts: count(20),
      operators: z
        .array(z.enum(["diff", "rewrite", "crossover"]))
        .min(1)
        .optional(),
      edit: z.custom<PromptOptions["edit"]>(isFunction, "expected a function").optional(),
    })
    .optional(),
  judge: z.strictObject({ model: z.custom<ModelOption>(), metrics: z.record(z.string(), z.string()) }).optional(),
  model: z.custom<ModelOption>().optional(),
  concurrency: count(1000),
  workers: count(256),
  redis: z.string().optional(),
  isolation: z.enum(ISOLATIONS).optional(),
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

export function isMember(value: unknown): value is EnsembleMember {
  return typeof value === "object" && value !== null && "model" in value && !("complete" in value);
}

const DEFAULTS = {
  seed: 1,
  batch: 20,
  islands: 4,
  migrateEvery: 2,
  lag: 1,
  selection: "power-law",
  objectives: [],
  restartAfter: 500,
  rejectSimilar: true,
  reflectEvery: 0,
};

/** The settings to go on with: what was given, or else what was stored, or else the task's default, or else ours. */
export function settle(task: Task, options: RunOptions, proposers: readonly Arm[], stored?: Settings): Settings {
  const batch = proposers.every(({ name }) => name === MANUAL) ? 1 : DEFAULTS.batch;
  const base = stored ?? { ...DEFAULTS, batch, features: defaultFeatures(task, task.initial[0]) };
  const preferred = stored ? {} : parseOptions(schema.partial(), task.search ?? {}, "The task's search");
  const given = [...Object.entries(preferred), ...Object.entries(options)]
    .filter(([key, value]) => key in base && value !== undefined)
    .map(([key, value]) => [key, key === "selection" ? (value.name ?? value) : value]);
  const settings: Settings = JSON.parse(JSON.stringify({ ...base, ...Object.fromEntries(given), proposers }));
  if (["pareto", "objective"].includes(settings.selection) && settings.objectives.length === 0) {
    throw new Error(`The selection "${settings.selection}" needs the option objectives.`);
  }
  for (const key of ["seed", "islands", "features"] as const) {
    if (!stored || isDeepStrictEqual(stored[key], settings[key])) continue;
    throw new Error(
      `This run has ${key} ${JSON.stringify(stored[key])}, which cannot change to ${JSON.stringify(settings[key])}. ` +
        `Start a run in another folder${key === "seed" ? ", or branch with run.fork(dir, { seed })" : ""}.`,
    );
  }
  return settings;
}
