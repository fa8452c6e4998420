import { z } from "zod";
import { parseOptions } from "../base/options.js";
import type { Memory } from "../memory/memory.js";
import { Budget, type BudgetLimits, limitsSchema } from "../models/budget/budget.js";
import type { ModelOption } from "../models/resolve.js";
import type { AgentDefinition } from "./history/events.js";
import type { Mount, Tool } from "./tools/tool.js";
import { type StandardOptions, standardOptions } from "./toolkits/standard.js";
import type { PendingCall } from "./permissions/permissions.js";
import { definition, mounts } from "./topology/definition.js";

/** The budget and the restrictions are stored, and hold at a reopening unless they are given again. */
export interface AgentOptions extends StandardOptions {
  /** Default: `EVOSAGE_MODEL`. */
  readonly model?: ModelOption;
  /** Further models that agents may choose for their children or for themselves. Default: none. */
  readonly models?: readonly ModelOption[];
  /** A stronger model, which takes over an agent that is stuck or whose model fails. Default: none. */
  readonly fallback?: ModelOption;
  /** The folder that the agent works in. Default: `workspace` in `dir`. */
  readonly workspace?: string;
  /** The agent's own folder, outside the workspace. An agent that it holds is reopened. Default: a new temporary one. */
  readonly dir?: string;
  /** Holds the events and long-term knowledge. `false` takes the memory tools away. Default: `memory.db` in `dir`. */
  readonly memory?: Memory | boolean;
  /** Hard limits for the whole tree, or a run's `budget`. Default: the stored ones, or $10. `{}` lifts them. */
  readonly budget?: BudgetLimits | Budget;
  /** Added to the main agent's system prompt. */
  readonly instruction?: string;
  /** Tools of your own. They run in this process, outside the sandbox. */
  readonly tools?: readonly Tool[];
  /** The names of the built-in tools to offer, besides `read_result` and `search_history`. Default `true`: all. */
  readonly builtInTools?: readonly string[] | true;
  /** Sub-agents that the main agent has from the start. */
  readonly agents?: readonly AgentDefinition[];
  /** Whether agents may create agents. Default true. */
  readonly subAgents?: boolean;
  /** Whether agents may run ensembles. Default true. */
  readonly ensembles?: boolean;
  /** Adds a sub-agent, `memory`, that searches and tends the memory. Default false. */
  readonly memoryAgent?: boolean;
  /** The calls, of any agent, that wait for `approve` or `refuse`: all, by tool name, or by a test. Default: none. */
  readonly confirm?: boolean | readonly string[] | ((call: PendingCall) => boolean);
  /** Whether the workspace, the memory and the skill library may be changed. Default true. */
  readonly write?: boolean;
  /** Whether commands may use the network. Default false. */
  readonly network?: boolean;
  /** Further folders that tools may use. Default: none. */
  readonly mounts?: readonly Mount[];
  /** `none` runs commands with all of your own rights. Default `bubblewrap`. */
  readonly isolation?: "bubblewrap" | "none";
  /** Levels of agents below the main one. Default 3. */
  readonly maxDepth?: number;
  /** Agents in the tree, ended ones too. Default 32. */
  readonly maxAgents?: number;
  /** Replies of the model to one agent in one task. Default 200. */
  readonly maxTurns?: number;
  /** A longer result is shortened, in characters. Default 10,000. */
  readonly maxResult?: number;
  /** A longer context is compacted, in characters. Default 200,000. */
  readonly maxContext?: number;
  /** @internal Any call that gets no reply pauses the whole tree, so that no agent has to work around it. */
  readonly pauseOnOutage?: boolean;
}

const path = z.string().min(1);

/** `true` asks for the default in so many words, which lifts a stored restriction. */
const orDefault = <T>(option: z.ZodType<T>): z.ZodType<T | undefined> =>
  z.preprocess((value) => (value === true ? undefined : value), option.optional());
const isMemory = (value: unknown): boolean => value === false || typeof (value as Memory)?.remember === "function";
const isConfirm = (value: unknown): boolean =>
  Array.isArray(value) ? value.every((name) => typeof name === "string") : /boolean|function/.test(typeof value);

const schema = z.strictObject({
  ...standardOptions.shape,
  model: z.custom<ModelOption>().optional(),
  models: z.array(z.custom<ModelOption>()).default([]),
  fallback: z.custom<ModelOption>().optional(),
  workspace: path.optional(),
  dir: path.optional(),
  memory: orDefault(z.custom<Memory | false>(isMemory, "expected the result of await openMemory(), or false")),
  budget: z.custom<BudgetLimits | Budget>().optional(),
  instruction: z.string().default(""),
  tools: z.array(z.custom<Tool>()).default([]),
  builtInTools: orDefault(z.array(z.string())),
  agents: z.array(definition).default([]),
  subAgents: z.boolean().default(true),
  ensembles: z.boolean().default(true),
  memoryAgent: z.boolean().default(false),
  confirm: z
    .custom<NonNullable<AgentOptions["confirm"]>>(isConfirm, "expected true, a list of tool names or a function")
    .default(false),
  write: z.boolean().default(true),
  network: z.boolean().default(false),
  mounts: mounts.default([]),
  isolation: z.enum(["bubblewrap", "none"]).default("bubblewrap"),
  maxDepth: z.int().min(0).max(20).default(3),
  maxAgents: z.int().min(1).max(1000).default(32),
  maxTurns: z.int().min(1).default(200),
  maxResult: z.int().min(500).default(10_000),
  maxContext: z.int().min(2000).default(200_000),
  pauseOnOutage: z.boolean().optional(),
});

/** Options with their defaults. `kept` names those that come from an earlier opening. */
export type Settings = z.output<typeof schema> & { readonly kept?: readonly string[] };

export function checkOptions(options: AgentOptions): Settings {
  const settings = parseOptions(schema, options, "createAgent");
  const { budget, memory, memoryAgent } = settings;
  if (budget !== undefined && !(budget instanceof Budget)) parseOptions(limitsSchema, budget, "createAgent: budget");
  if (memoryAgent && memory === false) throw new Error("createAgent: memoryAgent needs a memory, but memory is false.");
  return settings;
}
