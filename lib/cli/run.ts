import { join } from "node:path";
import { type Command, Option } from "commander";
import { describeScore } from "../evolution/program/describe.js";
import { type EvolveOptions, evolve, type FolderTask, importCheckpoint, type Run, type Task } from "../index.js";
import type { BudgetLimits } from "../models/budget/budget.js";
import { ISOLATIONS } from "../sandbox/program.js";
import {
  apiKeyEnvOption,
  baseUrlOption,
  keyIn,
  type ModelFlags,
  modelOf,
  parseBudget,
  priceOption,
  wholeNumber,
} from "./arguments.js";
import { addRepositoryFlags, describePatch, type RepositoryFlags, repositoryTask } from "./repository.js";
import { BUILT_IN_NAMES, collectOption, loadTask, logToStandardError, type TaskOptions } from "./task.js";

interface Flags
  extends
    ModelFlags,
    RepositoryFlags,
    Pick<
      EvolveOptions,
      | "dir"
      | "seed"
      | "batch"
      | "workers"
      | "islands"
      | "lag"
      | "concurrency"
      | "selection"
      | "isolation"
      | "redis"
      | "tune"
    > {
  readonly generations: number;
  readonly budget?: BudgetLimits;
  readonly option?: TaskOptions;
  readonly python?: string;
  readonly config?: string;
  readonly program?: string;
  readonly evaluator?: string;
  readonly configModels?: boolean;
  readonly checkpoint?: string;
  readonly json?: boolean;
}

export function addRun(program: Command): void {
  const command = program
    .command("run")
    .description("evolve a task up to a generation, starting a run or going on with one")
    .argument(
      "<task>",
      `a built-in task (${BUILT_IN_NAMES.join(", ")}), a task's module, an OpenEvolve or Shinka folder, or a repository`,
    )
    .requiredOption("--dir <folder>", "the run's folder")
    .requiredOption("--generations <n>", "the generation to reach", wholeNumber(0))
    .option("--seed <n>", "fixes all randomness (default 1)", wholeNumber(-Infinity))
    .option("--batch <n>", "candidates per generation (default 20, and up to 4 with a model)", wholeNumber(1))
    .option("--workers <n>", "sandbox processes (default: one per core, up to 8)", wholeNumber(1))
    .option("--islands <n>", "separate populations (default 4)", wholeNumber(1))
    .option("--lag <n>", "more than 1 lets generations overlap (default 1)", wholeNumber(1))
    .option(
      "--model <name>",
      "such as openai:<id> or command:<command line> (default: EVOSAGE_MODEL, or else the built-in mutator)",
    )
    .addOption(baseUrlOption())
    .addOption(apiKeyEnvOption())
    .option(
      "--budget <limits>",
      "hard limits, kept across resumes, such as usd=5,calls=200, or none (default: usd=10)",
      parseBudget,
    )
    .addOption(priceOption())
    .option("--concurrency <n>", "model calls in flight (default 8)", wholeNumber(1))
    .option(
      "--tune <n>",
      "evaluations spent on the constants of each of a model's children (default 0)",
      wholeNumber(0),
    )
    .option("--selection <name>", "how parents are chosen (default power-law)")
    .addOption(new Option("--isolation <level>", "default: the best available").choices(ISOLATIONS))
    .option("--redis <url>", "evaluate on the workers of this server, such as redis://host:6379")
    .option("--option <key=value>", "an option of a built-in task or a folder; may be repeated", collectOption)
    .option("--python <path>", "the task's interpreter or virtual environment (default python3)")
    .option("--config <file>", "a folder's YAML file, if it has several")
    .option("--program <file>", "a folder's initial program, if its name is unusual")
    .option("--evaluator <file>", "a folder's evaluator, if its name is unusual")
    .addOption(
      new Option("--config-models", "use the models and addresses in the folder's config").conflicts([
        "model",
        "baseUrl",
        "price",
      ]),
    )
    .option("--checkpoint <folder>", "start from an OpenEvolve checkpoint, whose programs are scored again")
    .option("--json", "print one JSON object")
    .action(runTask);
  addRepositoryFlags(command);
}

async function runTask(name: string, flags: Flags): Promise<void> {
  const { generations, json, python, config, program, evaluator } = flags;
  if (json) logToStandardError();
  // This takes the URL, and any password in it, out of the list of processes.
  if (flags.redis?.includes("@")) process.title = "evosage run";
  const options = { ...flags.option, ...given({ python, config, program, evaluator }) };
  const task = repositoryTask(name, flags, options) ?? (await loadTask(name, options));
  const run = await open(task, flags);
  try {
    reportProgress(run);
    const before = run.summary();
    await run.until({ generation: generations });
    const summary = run.summary();
    const { generation, candidates, failures, best } = summary;
    const text = `Generation ${generation}, ${candidates} candidates (${failures} failed). The best, ${best.id}, scores ${best.measured ? `${describeScore(best)} in ${best.measured.count} fresh measurements` : best.score}:\n\n${task.tree ? describePatch(run) : best.code}`;
    process.stdout.write(`${json ? JSON.stringify({ ...summary, spent: run.spent }) : text}\n`);
    const proposed = candidates - before.candidates;
    if (proposed > 0 && failures - before.failures === proposed) throw new Error(`All ${proposed} proposals failed.`);
  } finally {
    await run.close();
  }
}

function given<T extends object>(values: T): Partial<T> {
  return Object.fromEntries(Object.entries(values).filter(([, value]) => value !== undefined)) as Partial<T>;
}

async function open(task: Task, flags: Flags): Promise<Run> {
  const { dir, seed, batch, workers, islands, lag, concurrency, selection, budget, isolation, redis, tune } = flags;
  const options = {
    ...(flags.configModels ? configModelsOf(task, flags) : { model: modelOf(flags) }),
    ...given({ seed, batch, workers, islands, lag, concurrency, selection, budget, isolation, redis, tune }),
  };
  if (flags.checkpoint === undefined) return evolve(task, { ...options, dir });
  const imported = await importCheckpoint(flags.checkpoint, { dir: join(dir, "imported") });
  try {
    return await imported.fork(dir, { ...options, task });
  } finally {
    await imported.close();
  }
}

function configModelsOf(task: Task, { apiKeyEnv }: Flags): ReturnType<FolderTask["configModels"]> {
  if (!("configModels" in task)) throw new Error("--config-models is for a task's folder.");
  return (task as FolderTask).configModels({ apiKey: keyIn(apiKeyEnv) });
}

/** A line on standard error for each generation that sets a record, and at least every few seconds. */
function reportProgress(run: Run): void {
  let shown = { generation: run.generation, best: run.best().id, at: performance.now() };
  run.on("change", () => {
    const { generation, candidates, best } = run.summary();
    const at = performance.now();
    if (generation === shown.generation || (best.id === shown.best && at - shown.at < 3000)) return;
    shown = { generation, best: best.id, at };
    console.error(
      `generation ${generation}: ${candidates} candidates, best ${best.measured ? describeScore(best) : best.score!.toPrecision(6)}`,
    );
  });
}
