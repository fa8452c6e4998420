import { resolve } from "node:path";
import { z } from "zod";
import { parseOptions } from "../base/options.js";
import { counted, oneLine, printsAs } from "../base/printing.js";
import type { Files } from "../sandbox/program.js";
import { tryProgram } from "./evaluation/executor.js";
import { NOTHING_CARRIED } from "./program/carry.js";
import { extensionOf, proseLanguage } from "./program/languages.js";
import { type Code, toFiles } from "./program/source.js";
import { noteOrigin } from "./task/origin.js";
import type { Evaluator, Task, TaskDefinition } from "./task/task.js";

const evaluator = z.custom<Evaluator>((value) => typeof value === "function", "expected a function");
const positive = z.number().positive().optional();

const argv = z.array(z.string(), { error: 'expected a list of words, such as ["cc", "main.c"]' }).min(1);

const schema = z.strictObject({
  name: z.string().min(1),
  goal: z.string(),
  initial: z.custom<TaskDefinition["initial"]>((value) => value !== undefined),
  evaluate: evaluator,
  heldOut: evaluator.optional(),
  finalTest: evaluator.optional(),
  cascade: z
    .array(
      z
        .strictObject({ evaluate: evaluator, atLeast: z.number().optional(), within: z.number().min(0).optional() })
        .refine(({ atLeast, within }) => (atLeast ?? within) !== undefined, "a stage needs atLeast or within"),
    )
    .optional(),
  repeats: z.int().min(1).max(10_000).optional(),
  search: z.custom<TaskDefinition["search"]>((value) => typeof value === "object").optional(),
  baselines: z.record(z.string(), z.custom<Code>()).optional(),
  harness: z
    .union([z.string(), z.object({ entry: z.string(), files: z.record(z.string(), z.string()) })], {
      error: "expected a string of code, or { entry, files }",
    })
    .optional(),
  version: z.union([z.string(), z.number()], { error: "expected a string or a number" }).optional(),
  options: z.record(z.string(), z.json().optional()).optional(),
  noisy: z.boolean().optional(),
  recheck: z.enum(["always", "reopen"]).optional(),
  afresh: z.custom<TaskDefinition["afresh"]>().optional(),
  limits: z.strictObject({ seconds: positive, memoryMB: positive, outputKB: positive, processes: positive }).optional(),
  entry: z.string().optional(),
  addsFiles: z.boolean().optional(),
  tree: z.custom<TaskDefinition["tree"]>().optional(),
  project: z.custom<TaskDefinition["project"]>().optional(),
  carry: z.string().optional(),
  language: z.string().min(1).optional(),
  python: z.string().min(1).optional(),
  commands: z.strictObject({ build: argv.optional(), run: argv }).optional(),
  mounts: z.array(z.string().min(1)).optional(),
  env: z.record(z.string(), z.string()).optional(),
  // Accepted and replaced, so that `defineTask({ ...task, evaluate })` makes a variant of a task.
  try: z.unknown().optional(),
});

/** Checks a task's definition and makes it ready for `evolve`. */
export function defineTask(definition: TaskDefinition): Task {
  const given = parseOptions(schema, definition, "defineTask");
  noteOrigin(given, defineTask);
  const initial = [given.initial].flat() as Code[];
  if (initial.length === 0) throw new Error("defineTask: initial is an empty list.");
  const named = given.language
    ?.toLowerCase()
    .replace(/^(javascript|[jt]s)$/, "typescript")
    .replace(/^py$/, "python");
  const entry = given.entry ?? defaultEntry(initial[0], named ?? (given.python ? "python" : "typescript"));
  const language = named ?? proseLanguage(entry) ?? (entry.endsWith(".py") ? "python" : "typescript");
  checkLanguage(language, given);
  const harness = `harness.${extensionOf(language)}`;
  if (given.carry === entry) throw new Error("defineTask: carry must not be the entry file.");
  const program = (code: Code, what: string): Files => programOf({ entry, carry: given.carry }, code, what);
  const baselines = Object.entries(given.baselines ?? {});
  const task: Task = {
    ...given,
    entry,
    language,
    ...(given.mounts && { mounts: given.mounts.map((path) => resolve(path)) }),
    initial: initial.map((code) => program(code, "The initial program")),
    baselines: Object.fromEntries(baselines.map(([name, code]) => [name, program(code, `Baseline ${name}`)])),
    harness:
      typeof given.harness === "string" ? { entry: harness, files: { [harness]: given.harness } } : given.harness,
    async try(code, { heldOut = false, isolation } = {}) {
      const files = completeProgram(task, code, "The code");
      return tryProgram(task, files, heldOut ? "heldOut" : "train", isolation);
    },
  };
  return printsAs(task, describeTask);
}

/** The files of a program for a task. A bare text is the entry file, beside the initial program's other files. */
export function completeProgram(task: Task, code: Code, what: string): Files {
  return programOf(task, typeof code === "string" ? { ...task.initial[0], [task.entry]: code } : code, what);
}

function programOf({ entry, carry }: Pick<Task, "entry" | "carry">, code: Code, what: string): Files {
  const files = toFiles(code, entry, what);
  return carry === undefined || carry in files ? files : toFiles({ ...files, [carry]: NOTHING_CARRIED }, entry, what);
}

function checkLanguage(language: string, given: TaskDefinition): void {
  const foreign = (["python", "commands", "mounts", "env"] as const).find((key) => given[key] !== undefined);
  if (language === "typescript" && foreign) {
    throw new Error(
      `defineTask: ${foreign} is not for TypeScript. Name the language, as in language: "python" or "c".`,
    );
  }
  if (given.harness !== undefined && language !== "typescript" && language !== "python") {
    throw new Error(`defineTask: a harness is for TypeScript and Python. In ${language}, put the loop in the program.`);
  }
}

function defaultEntry(code: Code, language: string): string {
  const main = `main.${extensionOf(language)}`;
  const paths = typeof code === "object" && code !== null ? Object.keys(code) : [];
  return paths.length === 0 || paths.includes(main) ? main : paths[0];
}

function describeTask({ name, goal, initial, baselines, heldOut, finalTest }: Task): string {
  const parts = [
    counted(initial.length, "initial program"),
    counted(Object.keys(baselines).length, "baseline"),
    heldOut && "held-out cases",
    finalTest && "a final test",
  ];
  return `Task ${oneLine(name, 60)} (${parts.filter(Boolean).join(", ")}): ${oneLine(goal, 160)}`;
}
