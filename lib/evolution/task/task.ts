import { resolve } from "node:path";
import { z } from "zod";
import type { Commands, Files, Isolation, Limits, Program, Source } from "../../sandbox/program.js";
import type { Verdict } from "../program/candidate.js";
import { NOTHING_CARRIED } from "../program/carry.js";
import { tryProgram } from "../evaluation/executor.js";
import { parseOptions } from "../../base/options.js";
import { extensionOf } from "../program/languages.js";
import { noteOrigin } from "./origin.js";
import { describeTask, printsAs } from "../printing.js";
import type { RunOptions } from "../options.js";
import { type Code, toFiles } from "../program/source.js";

/** What an evaluator says of a program. */
export interface Evaluation {
  /** Higher is better. A score that is not a finite number is a failure. */
  readonly score: number;
  /** Other measures, kept with the candidate. Those that are not finite are left out. */
  readonly metrics?: Readonly<Record<string, number>>;
  /** Remarks for the model that is asked to improve the program. */
  readonly feedback?: string;
  /** What the program built, as JSON values of at most 500,000 characters. `run.artifact(id)` reads it back. */
  readonly artifact?: unknown;
}

export interface EvaluationContext {
  /** Counts from 0, for a task with `repeats`. */
  readonly repeat: number;
  /** Aborted when the run is interrupted or closed. */
  readonly signal: AbortSignal;
  /** The level at which the program runs. */
  readonly isolation: Isolation;
}

/** Trusted code that calls the program and computes its score. To fail the program, throw. */
export type Evaluator = (
  program: Program,
  context: EvaluationContext,
) => Evaluation | number | Promise<Evaluation | number>;

/** A cheap test that a proposed program must pass before it is evaluated in full. */
export interface Stage {
  readonly evaluate: Evaluator;
  /** The least score that passes. */
  readonly atLeast?: number;
  /** How far the score may fall below the parent's on this stage. */
  readonly within?: number;
}

export interface TaskDefinition {
  readonly name: string;
  /** What a better program does, in words for a model. */
  readonly goal: string;
  /** Where evolution starts. Proposers change only what lies between EVOLVE-BLOCK markers, if there are any. */
  readonly initial: Code | readonly Code[];
  readonly evaluate: Evaluator;
  /** Scores on cases kept apart. It runs on initial, human and record-setting programs, and never steers selection. */
  readonly heldOut?: Evaluator;
  /** Cases that only `run.finalTest` scores, and each look at which is recorded. */
  readonly finalTest?: Evaluator;
  /** Stages that come before `evaluate`, cheapest first. Programs from people skip them. */
  readonly cascade?: readonly Stage[];
  /** Evaluations per program, each in a fresh context. The score is their mean. Part of the task's identity. Default 1. */
  readonly repeats?: number;
  /** Defaults for the options of a run of this task. */
  readonly search?: Pick<RunOptions, "selection" | "objectives" | "features" | "islands" | "rejectSimilar">;
  /** Reference programs by name, scored as candidates are and drawn in charts. */
  readonly baselines?: Readonly<Record<string, Code>>;
  /** Trusted code that runs beside the program in the sandbox, for hot loops. See `Program.call`. */
  readonly harness?: string | Source;
  /** Raise it when the evaluator changes. Part of the task's identity. Default 1. */
  readonly version?: string | number;
  /** JSON values that the evaluator depends on. Part of the task's identity. */
  readonly options?: Readonly<Record<string, unknown>>;
  /** The same program may score differently each time. A run finds that out itself, unless it happens only rarely. */
  readonly noisy?: boolean;
  /**
   * When a run looks for a changed evaluator: before every call that scores a program (default), or only when it is
   * reopened, which is enough for an evaluator that reads no variable that can change.
   */
  readonly recheck?: "always" | "reopen";
  /** @internal For an `evaluate` that keeps its results, and so cannot be checked: the one for each fresh measurement. */
  readonly afresh?: (measurement: number) => Evaluator;
  readonly limits?: Partial<Limits>;
  /** The file whose exports are called. Default: `main.ts` (or `main.py`, and so on), or else the first file. */
  readonly entry?: string;
  /** A file, such as `start.json`, in which each proposed program gets the best candidate's `artifact`. At first `null`. */
  readonly carry?: string;
  /** `typescript`, `python`, or any other name, which then needs `commands`. Default: `python` for a `.py` entry. */
  readonly language?: string;
  /** The interpreter, or the folder of a virtual or conda environment. Default `python3`, from the PATH. */
  readonly python?: string;
  /** How to build and run the program, for `program.run`. */
  readonly commands?: Commands;
  /** Files and folders that a program may read, at their own absolute paths. Not for TypeScript. */
  readonly mounts?: readonly string[];
  /** Environment variables for a program, which inherits none. Their values are masked in outcomes. Not for TypeScript. */
  readonly env?: Readonly<Record<string, string>>;
}

/** A checked task, from `defineTask`. */
export interface Task extends TaskDefinition {
  readonly initial: readonly Files[];
  readonly baselines: Readonly<Record<string, Files>>;
  readonly harness?: Source;
  readonly entry: string;
  readonly language: string;
  /** Scores a program without a run, on the held-out cases if asked. */
  try(code: Code, options?: { readonly heldOut?: boolean; readonly isolation?: Isolation }): Promise<Verdict>;
}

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
  const language = named ?? (entry.endsWith(".py") ? "python" : "typescript");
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
