import { availableParallelism } from "node:os";
import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import { Budget, type BudgetLimits, limitsSchema } from "../models/budget/budget.js";
import { MANUAL } from "../models/manual.js";
import type { ModelOption } from "../models/resolve.js";
import { parseOptions } from "../base/options.js";
import { ISOLATIONS } from "../sandbox/program.js";
import type { MachineOptions } from "./evaluation/executor.js";
import type { Settings } from "./history/settings.js";
import type { SearchOptions } from "./population/options.js";
import { type Selection, storedName, type Strategy, STRATEGY_NAMES } from "./population/selection.js";
import { defaultFeatures } from "./program/features.js";
import { type Ensemble, type EnsembleMember, isMember, type ProposerOptions } from "./proposers/ensemble.js";
import type { PromptOptions } from "./proposers/prompting/proposer.js";
import type { Proposer } from "./proposers/proposer.js";
import type { Task } from "./task/task.js";

/** Options of a run. Most runs need only `model` and `budget`; the rarer ones are grouped in the types that this extends. */
export interface RunOptions extends SearchOptions, ProposerOptions, MachineOptions {
  /** Hard limits, stored and shared with forks, or another run's `budget` to share. Default $10; `{}` lifts them. */
  readonly budget?: BudgetLimits | Budget;
  /** The run stops with an error after this many proposals in a row give no new working program. Default 100. */
  readonly patience?: number;
}

export interface EvolveOptions extends RunOptions {
  /** The run's folder. It is made if needed, and a run that it holds is reopened. */
  readonly dir: string;
}

const count = (max: number): z.ZodOptional<z.ZodInt> => z.int().min(1).max(max).optional();

const feature = z
  .strictObject({ name: z.string(), min: z.number(), max: z.number(), bins: count(100), log: z.boolean().optional() })
  .refine(({ min, max }) => min < max, "min must be below max")
  .refine(({ min, log }) => !log || min > 0, "a log axis needs min above 0");

const isFunction = (value: unknown): boolean => typeof value === "function";
const amount = z.number().min(0).optional();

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
  budget: either<BudgetLimits | Budget>((value) => (value instanceof Budget ? undefined : limitsSchema)).optional(),
  ensemble: z
    .array(either<ModelOption | Proposer | EnsembleMember>((value) => (isMember(value) ? member : undefined)))
    .min(1)
    .optional(),
  prompt: z
    .strictObject({
      attempts: count(20),
      repair: z.boolean().optional(),
      operators: z
        .array(z.enum(["diff", "rewrite", "crossover"]))
        .min(1)
        .optional(),
      edit: z.custom<PromptOptions["edit"]>(isFunction, "expected a function").optional(),
    })
    .optional(),
  judge: z.strictObject({ model: z.custom<ModelOption>(), metrics: z.record(z.string(), z.string()) }).optional(),
  model: z.custom<ModelOption | Proposer>().optional(),
  tune: z.int().min(0).max(1e6).optional(),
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
  dropsTwins: true,
};

type Proposers = Pick<Ensemble, "arms"> & Partial<Pick<Ensemble, "proposers">>;

const MODEL_BATCH = 4;
/** A limit on calls is spread over at least this many generations, so that each reply can build on the last. */
const GENERATIONS = 10;

/** The defaults that differ where every child costs a call. */
function thrift({ budget }: RunOptions, { proposers }: Proposers): Partial<Settings> {
  if (!proposers?.every(({ model }) => model)) return {};
  const { calls = Infinity } = (budget instanceof Budget ? budget.limits : budget) ?? {};
  const most = proposers.every(({ name }) => name === MANUAL) ? 1 : MODEL_BATCH;
  return { batch: Math.max(1, Math.min(most, Math.floor(calls / GENERATIONS))), selection: "frugal" };
}

/** The settings to go on with: what was given, or else what was stored, or else the task's default, or else ours. */
export function settle(task: Task, options: RunOptions, ensemble: Proposers, stored?: Settings): Settings {
  const proposers = ensemble.arms;
  const base = stored ?? {
    ...DEFAULTS,
    ...thrift(options, ensemble),
    features: defaultFeatures(task, task.initial[0]),
  };
  const preferred = stored ? {} : parseOptions(schema.partial(), task.search ?? {}, "The task's search");
  const given = [...Object.entries(preferred), ...Object.entries(options)]
    .filter(([key, value]) => key in base && value !== undefined)
    .map(([key, value]) => [key, key === "selection" ? storedName(value) : value]);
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
