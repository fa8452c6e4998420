import { isDeepStrictEqual } from "node:util";
import type { TaskRecord } from "../history/events.js";
import type { History } from "../history/history.js";
import type { Tree } from "../program/patch.js";
import { digest } from "../program/source.js";
import type { Task } from "../task/task.js";

const IDENTITY = ["name", "version", "options", "entry", "carry", "repeats", "commands"] as const;

export function recordOf(task: Task): TaskRecord {
  const { name, goal, entry, version = 1, options = {}, noisy = false, repeats = 1, carry, commands } = task;
  const record = { name, version: String(version), options, goal, entry, noisy, repeats, carry, commands };
  return JSON.parse(JSON.stringify({ ...record, addsFiles: task.addsFiles, tree: task.tree }));
}

export function refuse(history: History, cause: string): never {
  throw new Error(
    `${cause} Scores of two evaluators never mix, so the run in ${history.dir} cannot go on. Undo the change, or ` +
      `re-score its programs into a fork, which keeps lineage and notes:\n` +
      `  await (await openRun(${JSON.stringify(history.dir)})).fork("another/folder", { task })`,
  );
}

/** Throws unless the task has the name, version and options that the run was scored with. */
export function checkIdentity(history: History, task: Task): void {
  const [stored, given] = [history.last("task")!.task, recordOf(task)];
  checkBase(history, task);
  const changed = changedFiles(stored.tree, given.tree);
  if (changed) refuse(history, `The project has changed since the run began: ${changed}.`);
  for (const key of IDENTITY) {
    const [before, now] = [stored, given].map((record) => record[key]);
    if (isDeepStrictEqual(before, now)) continue;
    refuse(history, `The task's ${key} changed from ${JSON.stringify(before)} to ${JSON.stringify(now)}.`);
  }
}

/** A repository's candidates hold whole files, so on another base their patches would undo the work since. */
export function checkBase(history: History, { tree }: Task): void {
  const stored = history.last("task")!.task.tree;
  if (!stored || !tree || stored.base === tree.base) return;
  throw new Error(
    `The editable files are not those that the run in ${history.dir} began with: ${changedFiles(stored, tree) || "edit has changed"}. ` +
      "Its patch can still be exported. To search from the project as it is now, use a new dir.",
  );
}

function changedFiles(before?: Tree, now?: Tree): string {
  if (!before || !now) return "";
  const paths = Object.keys({ ...before.hashes, ...now.hashes });
  return paths
    .filter((path) => before.hashes[path] !== now.hashes[path])
    .slice(0, 10)
    .join(", ");
}

/** The same for two tasks unless `checkIdentity` would tell them apart. */
export function identityDigest(task: Task): string {
  const record = recordOf(task);
  return digest(IDENTITY.map((key) => record[key] ?? null));
}
