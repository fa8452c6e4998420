import { statSync } from "node:fs";
import { InvalidArgumentError } from "commander";
import { importTask } from "../evolution/task-module.js";
import { type Task, tasks } from "../index.js";

export { importModule } from "../evolution/task-module.js";

export type TaskOptions = Readonly<Record<string, unknown>>;

const { fromFolder, fromRepository, ...builtIn } = tasks;

export const BUILT_IN_NAMES: readonly string[] = Object.keys(builtIn);

/** `binPacking`, `bin-packing` and `BIN_PACKING` are one name. */
const plain = (name: string): string => name.toLowerCase().replace(/(?<=\w)[-_](?=\w)/g, "");

/** A built-in task by name, the task in another tool's folder, or the task that a module exports. */
export async function loadTask(name: string, options: TaskOptions = {}): Promise<Task> {
  const make = Object.entries(builtIn).find(([key]) => plain(key) === plain(name))?.[1];
  const stats = statSync(name, { throwIfNoEntry: false });
  if (make && stats?.isDirectory())
    console.warn(`evosage: ${name} is the built-in task. For the folder, write ./${name}.`);
  if (make) return (make as (options: TaskOptions) => Task)(options);
  if (stats?.isDirectory()) return fromFolder(name, options);
  if (!stats) {
    throw new Error(
      `"${name}" is neither a built-in task (${BUILT_IN_NAMES.join(", ")}) nor a task's module or folder.`,
    );
  }
  if (/\.py$/i.test(name))
    throw new Error(`${name} is Python. Give the task's folder, and --evaluator or --program if need be.`);
  if (/\.ya?ml$/i.test(name)) throw new Error(`${name} is a config. Give the task's folder, and --config if need be.`);
  const keys = Object.keys(options);
  if (keys.length > 0) throw new Error(`A task's module sets its own options, so ${keys.join(", ")} cannot be given.`);
  return importTask(name);
}

/** Adds one `key=value` to the options so far, for commander. The value is JSON, or else text. */
export function collectOption(text: string, options: TaskOptions = {}): TaskOptions {
  const [, key, value] = /^\s*(\w+)\s*=([^]*)$/.exec(text) ?? [];
  if (!key) throw new InvalidArgumentError('Expected key=value, such as n=26 or games=["kuhn_poker"].');
  try {
    return { ...options, [key]: JSON.parse(value) };
  } catch {
    return { ...options, [key]: value };
  }
}

/** A user's module may print, and with `--json` standard output is for the result. */
export function logToStandardError(): void {
  console.log = console.info = console.debug = console.error;
}
