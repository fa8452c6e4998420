import { statSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { defineTask, type Task, tasks } from "../index.js";

/** A built-in task by name, or the task that a module exports. */
export async function loadTask(name: string): Promise<Task> {
  const builtIn = Object.entries(tasks).find(([key]) => key === name.toLowerCase());
  if (builtIn) return builtIn[1]();
  if (!statSync(name, { throwIfNoEntry: false })?.isFile()) {
    throw new Error(
      `"${name}" is neither a built-in task (${Object.keys(tasks).join(", ")}) nor a task module's file.`,
    );
  }
  const exports = await importModule(name);
  // A TypeScript module outside an ES package is loaded as CommonJS, with its exports under `default`.
  const found = exports.task ?? exports.default?.task ?? exports.default?.default ?? exports.default;
  const task = typeof found === "function" ? await found() : found;
  if (typeof task?.evaluate !== "function") throw new Error(`${name} must export a task, as its default or as "task".`);
  return defineTask(task);
}

/** A user's module may print, and with `--json` standard output is for the result. */
export function logToStandardError(): void {
  console.log = console.info = console.debug = console.error;
}

type Exports = { task?: unknown; default?: { task?: unknown; default?: unknown } };

export async function importModule(path: string): Promise<Exports> {
  if (/\.[cm]?ts$/i.test(path)) {
    (await import("tsx/esm/api")).register();
    (await import("tsx/cjs/api")).register();
  }
  try {
    return await import(pathToFileURL(path).href);
  } catch (error) {
    throw new Error(`Cannot load ${path}: ${(error as Error).message}`, { cause: error });
  }
}
