import { realpathSync, statSync } from "node:fs";
import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";
import { readTextFile } from "../base/text-file.js";
import { noteOrigin } from "./task/origin.js";
import { digest } from "./program/source.js";
import type { Task } from "./task/task.js";
import { defineTask } from "./define-task.js";

const MAX_MEGABYTES = 256;

type Exports = { task?: unknown; default?: { task?: unknown; default?: unknown } };

/** The task that a TypeScript or JavaScript module exports, as its default or as `task`. An edited file is read again. */
export async function importTask(path: string): Promise<Task> {
  if (typeof path !== "string" || !statSync(path, { throwIfNoEntry: false })?.isFile()) {
    throw new Error(`Expected the path of a task's module, and there is no file ${String(path)}.`);
  }
  const exports = await importModule(path);
  // A TypeScript module outside an ES package is loaded as CommonJS, with its exports under `default`.
  const found = exports.task ?? exports.default?.task ?? exports.default?.default ?? exports.default;
  const task = typeof found === "function" ? await found() : found;
  if (typeof task?.evaluate !== "function") throw new Error(`${path} must export a task, as its default or as "task".`);
  noteOrigin(task, realpathSync(path));
  return defineTask(task);
}

let typeScript: Promise<void> | undefined;

/** The digest of each module's text when it was first imported. */
const firstSeen = new Map<string, string>();

export async function importModule(path: string): Promise<Exports> {
  if (/\.[cm]?ts$/i.test(path)) await (typeScript ??= registerTypeScript());
  try {
    const file = realpathSync(path);
    const version = digest(readTextFile(file, MAX_MEGABYTES));
    if (!firstSeen.has(file)) firstSeen.set(file, version);
    if (firstSeen.get(file) === version) return await import(pathToFileURL(file).href);
    delete createRequire(import.meta.url).cache[file];
    return await import(`${pathToFileURL(file).href}?version=${version}`);
  } catch (error) {
    throw new Error(`Cannot load ${path}: ${(error as Error | undefined)?.message ?? String(error)}`, { cause: error });
  }
}

async function registerTypeScript(): Promise<void> {
  (await import("tsx/esm/api")).register();
  (await import("tsx/cjs/api")).register();
}
