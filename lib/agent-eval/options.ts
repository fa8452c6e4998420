import { z } from "zod";
import { parseOptions } from "../base/options.js";
import { type BudgetLimits, limitsSchema } from "../models/budget/budget.js";
import type { ModelOption } from "../models/resolve.js";
import { checkOptions } from "../agent/options.js";
import { type AgentSetup, SETUP_OPTIONS, type Switches } from "./attempt.js";
import type { AttemptRow } from "./summary.js";
import type { TaskChoice } from "./tasks.js";

/** The whole agent, or the agent with one ability taken away. */
export type Variant = "full" | "no-sub-agents" | "no-ensemble" | "no-synthesis" | "no-memory";

export const VARIANTS: Record<Variant, AgentSetup & Switches> = {
  full: {},
  "no-sub-agents": { subAgents: false, agents: [] },
  "no-ensemble": { ensembles: false },
  "no-synthesis": { synthesis: false },
  "no-memory": { memory: false },
};

export interface EvaluationOptions {
  /** Default: `EVOSAGE_MODEL`. */
  readonly model?: ModelOption;
  /** The evaluation's folder. One that was begun there goes on. */
  readonly dir: string;
  /** Hard limits for all attempts together. Needed the first time. Those left out later stay; `{}` lifts them. */
  readonly budget?: BudgetLimits;
  /** Default: all the built-in tasks. */
  readonly tasks?: TaskChoice;
  /** Default: all five. */
  readonly variants?: readonly Variant[];
  /** Attempts of each variant at each task. Default 1. */
  readonly repeats?: number;
  /** Attempts in progress at once. Default 1. */
  readonly concurrency?: number;
  /** Further options of the agent, the same for every variant. */
  readonly agent?: AgentSetup;
  /** Called as each attempt ends. */
  readonly onAttempt?: (row: AttemptRow) => void;
}

const names = Object.keys(VARIANTS) as Variant[];

const schema = z.strictObject({
  model: z.custom<ModelOption>().optional(),
  dir: z.string().min(1),
  budget: limitsSchema.optional(),
  tasks: z.custom<TaskChoice>().optional(),
  variants: z.array(z.enum(names)).min(1).default(names),
  repeats: z.int().min(1).max(100).default(1),
  concurrency: z.int().min(1).max(32).default(1),
  agent: z.strictObject(Object.fromEntries(SETUP_OPTIONS.map((name) => [name, z.unknown().optional()]))).default({}),
  onAttempt: z.custom<(row: AttemptRow) => void>((f) => typeof f === "function", "expected a function").optional(),
});

/** Options with their defaults. */
export type Plan = Omit<z.output<typeof schema>, "model" | "agent"> & { model: ModelOption; agent: AgentSetup };

export function checkEvaluation(options: EvaluationOptions): Plan {
  const { model = process.env.EVOSAGE_MODEL, variants, ...rest } = parseOptions(schema, options, "evaluateAgent");
  if (!model)
    throw new Error('An evaluation needs a model: give one, as in model: "openai:<id>", or set EVOSAGE_MODEL.');
  checkOptions(rest.agent);
  return { ...rest, model, variants: [...new Set(variants)] };
}
