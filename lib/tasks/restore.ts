import type { TaskRecord } from "../evolution/history/events.js";
import { type Replay, type ReplayOptions, replayRun, taskMismatch } from "../evolution/replay.js";
import type { Task } from "../evolution/task.js";
import { cfr } from "./cfr.js";
import { psroTask } from "./psro.js";

/**
 * The tasks that a history may name. A history can come from anyone, so a task belongs here only if none of its options
 * names a file, a command or anything else that is used outside the sandbox.
 */
const RESTORABLE = new Map<string, (options: object) => Task>([
  ["cfr", cfr],
  ["psro", psroTask],
]);

/** A built-in task, from the name and options in a history. */
export function restoreTask(record: TaskRecord): Task {
  const refusal = (cause: string): Error =>
    new Error(
      `The run's task ${JSON.stringify(record.name)} ${cause}. Give the task: --task <module>, or replay(dir, { task }).`,
    );
  const make = RESTORABLE.get(record.name);
  if (!make) throw refusal("is not built in");
  let task: Task;
  try {
    task = make(record.options);
  } catch (error) {
    throw refusal(`has options that the built-in one refuses (${(error as Error).message.replace(/\.$/, "")})`);
  }
  const mismatch = taskMismatch(record, task);
  if (mismatch) throw refusal(`is not the built-in one: ${mismatch}`);
  return task;
}

/** Checks the run in `dir` again, with no model and without changing its folder, and says where it differs. */
export function replay(dir: string, options: ReplayOptions = {}): Promise<Replay> {
  return replayRun(dir, options, restoreTask);
}
