import type { ModelRequest } from "../../models/model.js";
import type { ModelOption } from "../../models/resolve.js";
import type { Commands, Files, Isolation, Limits, Program, Source } from "../../sandbox/program.js";
import type { SearchOptions } from "../population/options.js";
import type { Verdict } from "../program/candidate.js";
import type { Tree } from "../program/patch.js";
import type { Code } from "../program/source.js";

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

/** The text of a model's reply. The run pays for it, retries it and records it, and never requests it again. */
export type Ask = (model: ModelOption, prompt: string | ModelRequest) => Promise<string>;

export interface EvaluationContext {
  /** Lets a model judge the program's work, or run a program that is a prompt. */
  readonly ask: Ask;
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

/** Thrown by an evaluator for trouble that is not the program's. It stops the run, and no verdict is recorded. */
export class TaskFault extends Error {}

/** A cheap test that a proposed program must pass before it is evaluated in full. */
export interface Stage {
  readonly evaluate: Evaluator;
  /** The least score that passes. */
  readonly atLeast?: number;
  /** How far the score may fall below the parent's on this stage. */
  readonly within?: number;
}

export interface Project {
  copyTo(folder: string): void;
  /** Whether a program may have a file at this path. */
  admits(path: string): boolean;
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
  readonly search?: Pick<SearchOptions, "selection" | "objectives" | "features" | "islands" | "rejectSimilar">;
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
  /** Whether a model may add files to the program. Default false. */
  readonly addsFiles?: boolean;
  /** @internal The working tree that the initial program comes from, which a patch must fit. */
  readonly tree?: Tree;
  /** @internal The rest of the project, for a proposer that works in a folder. */
  readonly project?: Project;
  /** A file, such as `start.json`, in which each proposed program gets the best candidate's `artifact`. At first `null`. */
  readonly carry?: string;
  /** `typescript`, `python`, `markdown`, `text`, or any other name, which then needs `commands`. Default: by the entry's ending. */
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
