import { resolve } from "node:path";
import { z } from "zod";
import { defineTool, type Tool } from "../agent/tools/tool.js";
import { parseOptions } from "../base/options.js";
import { checkEdit } from "../evolution/program/blocks.js";
import type { Candidate } from "../evolution/program/candidate.js";
import { withoutCarried } from "../evolution/program/carry.js";
import { applyChange } from "../evolution/steering/actions.js";
import type { Run } from "../evolution/run.js";
import { checkOptions, type RunOptions } from "../evolution/options.js";
import type { Task } from "../evolution/task/task.js";
import { Experiments } from "./experiments.js";

/** The options of a run hold for every experiment. The budget is the agent's. */
export interface ExperimentOptions extends Omit<RunOptions, "budget"> {
  /** The tasks on offer, by names of lowercase letters, digits, `_` and `-`. */
  readonly tasks: Readonly<Record<string, Task>>;
  /** Each experiment is a run in `dir/<task>/<name>`. It must be apart from the agent's workspace and mounts. */
  readonly dir: string;
  /** Default 8. */
  readonly maxRuns?: number;
  /** Of each run. Default 50. */
  readonly maxGenerations?: number;
  /** Whether the agent sees held-out scores. Default false. */
  readonly heldOut?: boolean;
  /** Whether the agent may use the final test. Each look is recorded. Default false. */
  readonly finalTest?: boolean;
}

const ELITES_SHOWN = 5;
const name = z.string().regex(/^[a-z0-9][a-z0-9_-]{0,39}$/, "expected 1 to 40 lowercase letters, digits, _ or -");
const task = z.custom<Task>((value) => typeof (value as Task)?.try === "function", "expected a task");

const schema = z.looseObject({
  tasks: z.record(z.string(), task).refine((tasks) => {
    const names = Object.keys(tasks);
    return names.length > 0 && names.every((each) => name.safeParse(each).success);
  }, "expected one or more tasks, under names of lowercase letters, digits, _ or -"),
  dir: z.string().min(1),
  maxRuns: z.int().min(1).default(8),
  maxGenerations: z.int().min(1).default(50),
  heldOut: z.boolean().default(false),
  finalTest: z.boolean().default(false),
  budget: z.undefined("the runs spend from the agent's budget, so give it to createAgent").optional(),
});

/** Tools with which an agent starts, steps, inspects and edits runs. Give them to `createAgent` as `tools`. */
export function experimentTools(options: ExperimentOptions): Tool[] {
  const { tasks, dir, maxRuns, maxGenerations, heldOut, finalTest, ...search } = parseOptions(
    schema,
    options,
    "experimentTools",
  );
  checkOptions({ ...search, dir }, "experimentTools");
  const experiments = new Experiments({ dir: resolve(dir), tasks, search, maxRuns });
  // The error of an evaluator that has changed can quote a held-out score.
  const use: Experiments["use"] = (...args) =>
    experiments.use(...args).catch((error: Error) => {
      if (heldOut || !/on the held-out cases/.test(error.message)) throw error;
      throw new Error("The task's evaluator has changed, so this experiment cannot go on.");
    });

  // Fields are picked one by one, so that nothing which is added to a candidate later is shown by accident.
  const resultOf = ({ id, origin, status, reason, score, metrics, heldOut: measured }: Candidate): object => {
    return {
      id,
      origin,
      status,
      reason: reason ?? undefined,
      score,
      metrics,
      ...(heldOut && { heldOut: measured?.score }),
    };
  };
  const summaryOf = (run: Run): object => {
    const { generation, candidates, failures, stall } = run.summary();
    const elites = run.elites().slice(0, ELITES_SHOWN).map(resultOf);
    return {
      generation,
      candidates,
      failures,
      sinceLastGain: stall,
      elites,
      budget: run.budget.limits,
      spent: { ...run.spent, seconds: undefined },
    };
  };
  const offer = Object.entries(tasks).map(([key, { goal }]) => `- ${key}: ${goal}`);

  const tools: Tool[] = [
    defineTool({
      name: "start_experiment",
      writes: true,
      description: `Starts the evolution of a program, or reopens it. It spends from your budget. Tasks:\n${offer.join("\n")}`,
      parameters: z.strictObject({ name, task: z.enum(Object.keys(tasks)), seed: z.int().optional() }),
      repeatable: true,
      run: ({ name, ...start }, context) => use(name, context, summaryOf, start),
    }),
    defineTool({
      name: "step_experiment",
      writes: true,
      description: "Evolves until a generation has completed, and shows the best programs. Higher scores are better.",
      parameters: z.strictObject({ name, generation: z.int().min(1).max(maxGenerations) }),
      repeatable: true,
      run: ({ name, generation }, context) =>
        use(name, context, async (run) => summaryOf(await run.until({ generation }))),
    }),
    defineTool({
      name: "inspect_experiment",
      description:
        "Shows a candidate's files and results, and the state of its run. With no name, lists the experiments.",
      parameters: z.strictObject({ name: name.optional(), id: z.string().optional().describe("Default: the best.") }),
      repeatable: true,
      run({ name, id }, context) {
        if (name === undefined) return Object.fromEntries(experiments.list());
        return use(name, context, (run) => {
          const candidate = id === undefined ? run.best() : run.candidate(id);
          const { parents, note, feedback, files } = candidate;
          return {
            ...resultOf(candidate),
            parents,
            note,
            feedback,
            files: withoutCarried(run.history.task, files),
            run: summaryOf(run),
          };
        });
      },
    }),
    defineTool({
      name: "edit_experiment",
      writes: true,
      description:
        "Replaces a text that stands once in a candidate, within its EVOLVE-BLOCK markers. The child is scored at " +
        "once, and breeds in the next generation.",
      parameters: editSchema.extend({ name }),
      run: ({ name, ...change }, context) =>
        use(name, context, async (run) => {
          const child = await edit(run, change, context.signal);
          return { ...resultOf(child), feedback: child.feedback };
        }),
    }),
  ];
  const look = defineTool({
    name: "final_test",
    writes: true,
    description: "Scores a candidate on the task's final test. Each look is recorded, so keep it for the end.",
    parameters: z.strictObject({ name, id: z.string() }),
    run: ({ name, id }, context) =>
      use(name, context, (run) => run.finalTest(id, { note: `by the agent ${context.agentId}` })),
  });
  return finalTest ? [...tools, look] : tools;
}

const editSchema = z.strictObject({
  id: z.string().optional().describe("Default: the best."),
  path: z.string().optional().describe("Default: the entry file."),
  old: z.string().min(1),
  new: z.string(),
  note: z.string().max(1000).optional().describe("Why."),
});

/** As `run.edit`, but recorded as an agent's, and kept within the markers as every proposer is. */
async function edit(run: Run, change: z.output<typeof editSchema>, signal: AbortSignal): Promise<Candidate> {
  const { history, task } = run;
  const { id = run.best().id, path = task.entry, note = null } = change;
  const parent = run.candidate(id);
  if (!Object.hasOwn(withoutCarried(history.task, parent.files), path))
    throw new Error(`${id} has no file ${path} to edit.`);
  const parts = parent.files[path].split(change.old);
  if (parts.length !== 2) throw new Error(`That text stands ${parts.length - 1} times in ${path}, not once.`);
  const files = applyChange(parent, { [path]: parts.join(change.new) }, task.entry);
  const fault = checkEdit(withoutCarried(history.task, parent.files), withoutCarried(history.task, files));
  if (fault) throw new Error(`The edit was not made: ${fault}.`);
  return run.contribute({ by: "agent", files, parent: id, island: parent.island, note }, signal);
}
