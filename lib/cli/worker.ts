import { type Command, Option } from "commander";
import { startWorker, type WorkerOptions } from "../cluster/worker.js";
import type { TaskRecord } from "../evolution/history/events.js";
import type { Task } from "../evolution/task/task.js";
import { ISOLATIONS } from "../sandbox/program.js";
import { restoreTask } from "../tasks/restore.js";
import { wholeNumber } from "./arguments.js";
import { collectOption, loadTask, type TaskOptions } from "./task.js";

type Flags = Pick<WorkerOptions, "redis" | "slots" | "name" | "isolation"> & {
  readonly option?: TaskOptions;
  readonly python?: string;
};

export function addWorker(program: Command): void {
  program
    .command("worker")
    .description("evaluate programs for the runs that use a Redis server, until stopped")
    .argument("[task...]", "task modules and task folders to serve, besides the built-in tasks")
    .requiredOption("--redis <url>", "such as redis://host:6379; the password may be in EVOSAGE_REDIS_PASSWORD")
    .option("--option <key=value>", "an option of the named tasks, as for run; may be repeated", collectOption)
    .option("--python <path>", "the named folders' interpreter or virtual environment (default python3)")
    .option("--slots <n>", "evaluations at once (default: one per core)", wholeNumber(1))
    .option("--name <name>", "what runs call this worker (default: host and process id)")
    .addOption(new Option("--isolation <level>", "default: the best available").choices(ISOLATIONS))
    .action(work);
}

async function work(names: string[], { option, python, ...flags }: Flags): Promise<void> {
  // This takes the URL, and any password in it, out of the list of processes.
  process.title = "evosage worker";
  const tasks: Task[] = [];
  for (const name of names) tasks.push(await loadTask(name, { ...option, ...(python && { python }) }));
  const worker = await startWorker({ ...flags, tasks, restore, log: (line) => console.error(`evosage: ${line}`) });
  await new Promise((resolve) => ["SIGINT", "SIGTERM"].forEach((signal) => process.once(signal, resolve)));
  await worker.close();
  // An evaluator that was given up may still be waiting for something.
  process.exit(0);
}

/** A built-in task. The refusal keeps its cause and drops its advice, which is for replays. */
function restore(record: TaskRecord): Task {
  try {
    return restoreTask(record);
  } catch (error) {
    throw new Error((error as Error).message.replace(/^The run's/, "the").split(". Give ")[0], { cause: error });
  }
}
