import { join, resolve } from "node:path";
import pLimit, { type LimitFunction } from "p-limit";
import { z } from "zod";
import { type AgentSetup, type Attempt, attemptTask } from "../agent-eval/attempt.js";
import { Results } from "../agent-eval/results.js";
import { changesIn, settingsOf, type Setup } from "../agent-eval/setup.js";
import { type AnyTask, essenceOf, loadTasks, type TaskChoice } from "../agent-eval/tasks.js";
import { checkOptions as checkAgent } from "../agent/options.js";
import { definition } from "../agent/topology/definition.js";
import { parseOptions } from "../base/options.js";
import { evolve } from "../evolution/evolve.js";
import { History } from "../evolution/history/history.js";
import { ensembleOf } from "../evolution/proposers/ensemble.js";
import type { Run } from "../evolution/run.js";
import { checkOptions, type EvolveOptions } from "../evolution/options.js";
import { digest } from "../evolution/program/source.js";
import type { Evaluator } from "../evolution/task/task.js";
import { defineTask } from "../evolution/define-task.js";
import { BudgetExhausted } from "../models/budget/budget.js";
import { type Model, ModelError } from "../models/model.js";
import { type ModelOption, resolveModel } from "../models/resolve.js";
import { type Program, ProgramError } from "../sandbox/program.js";
import { designBudget } from "./design-budget.js";

/** The `budget` pays for the proposals and for every agent that is measured. `model` defaults to the agent's. */
export interface EvolveAgentOptions extends Omit<EvolveOptions, "redis"> {
  /** What evolution may not change. Part of the task's identity. */
  readonly agent: { readonly model: ModelOption } & Pick<AgentSetup, "maxTurns" | "toolkits" | "python">;
  /** As for an evaluation of agents. Selection sees only those with `split: "train"`. Default: the built-in set. */
  readonly tasks?: TaskChoice;
  /** A module that exports `design()`. Default: one agent, with a one-line instruction. */
  readonly initial?: string;
}

const INITIAL = `// An agent's design, as plain data: instruction is added to the main agent's system prompt; agents are up to 6
// sub-agents that it has from the start, each { name, description, instruction, tools?, write? }; subAgents and
// ensembles say whether it may create further agents, and try approaches side by side.
export function design() {
  // EVOLVE-BLOCK-START
  const instruction = "Do the task.";
  const agents = [];
  return { instruction, agents, subAgents: false, ensembles: false };
  // EVOLVE-BLOCK-END
}
`;

const GOAL =
  "Design an agent that does more small programming and data tasks right, in a folder, with file tools and a shell. " +
  "The design will be judged on other tasks than those in the feedback, so keep it general.";

// A design has no say on models, mounts, the network or the budget.
const instruction = z.string().max(10_000);
const member = definition.pick({ name: true, tools: true, write: true });
const designSchema = z.strictObject({
  instruction,
  agents: z
    .array(member.extend({ instruction, description: z.string().max(1000).optional() }))
    .max(6)
    .default([]),
  subAgents: z.boolean().default(false),
  ensembles: z.boolean().default(false),
});

const passed = z.unknown().optional();
const schema = z.looseObject({
  agent: z.strictObject({
    model: z.custom<ModelOption>((value) => value !== undefined),
    ...{ maxTurns: passed, toolkits: passed, python: passed },
  }),
  initial: z.string().optional(),
});

/** Starts or reopens a run whose programs are designs of an agent. Scoring the first design spends at once. */
export async function evolveAgent(options: EvolveAgentOptions): Promise<Run> {
  parseOptions(schema, options, "evolveAgent");
  const { agent, tasks: choice, initial = INITIAL, ...search } = options;
  const { dir } = checkOptions(search, "evolveAgent");
  checkAgent(agent);
  const { model: named, ...setup } = agent;
  const model = resolveModel(named);
  const tasks = loadTasks(choice);
  const [training, heldOut] = ["train", "held-out"].map((split) => tasks.filter((task) => task.split === split));
  if (training.length === 0) throw new Error('evolveAgent: no task has split: "train".');
  const proposing = { ...search, model: search.model ?? (search.ensemble ? undefined : model) };
  const budget = designBudget(dir, search.budget, [model, ...ensembleOf(proposing).models]);

  // An attempt is kept by its design, so that neither an interrupt nor a second program of that design pays again.
  const turns = new Map<string, LimitFunction>();
  const identity = {
    ...{ model: model.name, ...setup, settings: settingsIn(dir, model) },
    tasks: digest(tasks.map((task) => ({ ...task, source: undefined, ...essenceOf(task) }))),
  };
  const attempts = resolve(dir, "attempts");
  const scoreOn =
    (split: readonly AnyTask[], suffix = ""): Evaluator =>
    async (program, { signal }) => {
      const design = await designOf(program);
      const key = digest([identity, design]).slice(0, 16) + suffix;
      const inTurn = turns.get(key) ?? turns.set(key, pLimit(1)).get(key)!;
      const results: Attempt[] = [];
      for (const task of split) {
        const given = { model, budget, signal, agent: { ...setup, ...design }, dir: join(attempts, key, task.name) };
        results.push(finished(await inTurn(() => attemptTask(task, given))));
      }
      const failures = results.flatMap(({ passed, reason }, i) => (passed ? [] : [`${split[i].name}: ${reason}`]));
      const mean = (unit: "tokens" | "calls"): number =>
        results.reduce((sum, { spent }) => sum + spent[unit], 0) / split.length;
      return {
        score: (split.length - failures.length) / split.length,
        metrics: { tokens: mean("tokens"), calls: mean("calls") },
        feedback: failures.join("\n") || "It did every task.",
        artifact: design,
      };
    };
  const task = defineTask({
    ...{ name: "agent-design", goal: GOAL, initial, options: identity, noisy: true },
    evaluate: scoreOn(training),
    afresh: (measurement) => scoreOn(training, `-${measurement}`),
    heldOut: heldOut.length > 0 ? scoreOn(heldOut) : undefined,
    search: { islands: 1 },
  });
  return evolve(task, { ...proposing, budget });
}

/**
 * The model's settings, for the task's identity. That of a run of the first release has none and cannot change, so
 * such a run takes those of its next opening, and keeps them beside its attempts.
 */
function settingsIn(dir: string, model: Model): Setup | undefined {
  const [settings, history] = [settingsOf(model), History.find(dir)];
  const isOlder = history && !("settings" in history.last("task")!.task.options);
  history?.close();
  if (!isOlder) return settings;
  const results = new Results(resolve(dir, "results.db"));
  try {
    const changed = changesIn(results.setup() ?? settings, settings).join(", ");
    if (changed) throw new Error(`The run in ${dir} was begun with another ${changed}. Give the same, or a new dir.`);
    results.setSetup(settings);
    return undefined;
  } finally {
    results.close();
  }
}

async function designOf(program: Program): Promise<z.output<typeof designSchema>> {
  const data = await program.call("design");
  try {
    return parseOptions(designSchema, data, "The design");
  } catch (error) {
    throw new ProgramError("invalid", (error as Error).message);
  }
}

/** An agent that was stopped through no fault of its design has no score. These two errors stop the run instead. */
function finished(attempt: Attempt): Attempt {
  if (attempt.passed !== null) return attempt;
  if (attempt.status === "budget") throw new BudgetExhausted(attempt.reason);
  throw new ModelError("unreachable", `An agent under evaluation got no reply: ${attempt.reason}`);
}
