import type { TaskRecord } from "../evolution/history/events.js";
import { type Replay, type ReplayOptions, replayRun, taskMismatch } from "../analysis/replay.js";
import type { Task } from "../evolution/task/task.js";
import { gambitPath } from "../solver/formats/gambit.js";
import { cfr } from "./cfr.js";
import { galleryTasks } from "./gallery/tasks.js";
import { kernel } from "./kernel/kernel.js";
import { psroTask } from "./psro.js";

/**
 * The tasks that a history may name. A history can come from anyone, so no option that is passed on may name
 * a file, a command or anything else that is used outside the sandbox.
 */
const RESTORABLE = new Map<string, (options: object) => Task>([
  ["cfr", cfr],
  ["psro", psroTask],
  ["kernel", kernel],
  ...Object.entries(galleryTasks),
]);

/** A task records a user's game as its name and a hash. */
const OWN_GAME = / [0-9a-f]{16}$/;

/** A built-in task, from the name and options in a history. */
export function restoreTask(record: TaskRecord): Task {
  const refusal = (cause: string): Error =>
    new Error(
      `The run's task ${JSON.stringify(record.name)} ${cause}. Give the task: --task <module>, or replay(dir, { task }).`,
    );
  const make = RESTORABLE.get(record.name);
  if (!make) throw refusal("is not built in");
  const games = [record.options.games, record.options.heldOut, record.options.finalTest].flat();
  const own = games.find((game) => typeof game === "string" && (gambitPath(game) || OWN_GAME.test(game)));
  if (own) throw refusal(`has a game that is not built in, ${JSON.stringify(own).slice(0, 200)}`);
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
