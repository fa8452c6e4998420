// Where a task's evaluators were written. Workers on other machines can load only what lies in a file.
import { readFileSync } from "node:fs";
import { isAbsolute } from "node:path";
import { fileURLToPath } from "node:url";
import { packagePath } from "../../base/package.js";
import { digest } from "../program/source.js";
import type { Evaluator, TaskDefinition } from "./task.js";

/** `library`, `cell` for code that is in no file, or the digest of a user's module as it was when loaded. */
export type Origin = string;

const LIBRARY = ["lib/", "dist/"].map(packagePath);

// A process may hold two copies of this package, as when a TypeScript module is loaded as CommonJS.
const shared = globalThis as { [key: symbol]: WeakMap<Evaluator, Origin> | undefined };
const origins = (shared[Symbol.for("evosage.origins")] ??= new WeakMap());

function evaluatorsOf({ evaluate, heldOut, finalTest, cascade }: TaskDefinition): Evaluator[] {
  const stages = Array.isArray(cascade) ? cascade.map((stage) => stage?.evaluate) : [];
  return [evaluate, heldOut, finalTest, ...stages].filter((each) => typeof each === "function");
}

/** Notes the origin of each evaluator that has none yet: a module's path, or the code that called this function. */
export function noteOrigin(task: TaskDefinition, from: string | ((...args: never[]) => unknown)): void {
  const origin = originAt(typeof from === "string" ? from : callerOf(from));
  for (const evaluator of evaluatorsOf(task)) if (!origins.has(evaluator)) origins.set(evaluator, origin);
}

/** The distinct origins of a task's evaluators. One that was put in after `defineTask` counts as a cell's. */
export function originsOf(task: TaskDefinition): Origin[] {
  return [...new Set(evaluatorsOf(task).map((evaluator) => origins.get(evaluator) ?? "cell"))];
}

/** The same for a copy that was saved with a byte-order mark, other line endings or blank lines at its end. */
export function digestOfText(text: string): string {
  return digest(text.replace(/\r\n?/g, "\n").trim()).slice(0, 12);
}

function originAt(path: string): Origin {
  if (LIBRARY.some((folder) => path.startsWith(folder))) return "library";
  try {
    return isAbsolute(path) ? digestOfText(readFileSync(path, "utf8")) : "cell";
  } catch {
    // A REPL names a file that does not exist.
    return "cell";
  }
}

/** The file of the code that is calling a function. */
function callerOf(called: (...args: never[]) => unknown): string {
  const { prepareStackTrace } = Error;
  const holder: { stack?: NodeJS.CallSite[] } = {};
  let name: string;
  try {
    Error.prepareStackTrace = (_, sites) => sites;
    Error.captureStackTrace(holder, called);
    name = holder.stack?.[0]?.getFileName() ?? "";
  } finally {
    Error.prepareStackTrace = prepareStackTrace;
  }
  return name.startsWith("file:") ? fileURLToPath(name) : name;
}
