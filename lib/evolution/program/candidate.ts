import type { Files } from "../../sandbox/program.js";

export type Metrics = Readonly<Record<string, number>>;

/** How one evaluation of one program ended. */
export interface Outcome {
  /** `ok`, or what went wrong: `syntax`, `error`, `timeout`, `memory`, `output`, `invalid` and others. An open set. */
  readonly status: string;
  /** Why the status is not `ok`; otherwise null. */
  readonly reason: string | null;
  /** Higher is better. Null unless the status is `ok`. */
  readonly score: number | null;
  readonly metrics: Metrics;
  /** The evaluator's remarks, which a model sees when it is asked to improve the program. */
  readonly feedback: string | null;
}

/** An outcome as the evaluator gave it. The artifact may be large, so candidates do not carry it. */
export interface Verdict extends Outcome {
  readonly artifact?: unknown;
}

/** One proposed program and what became of it. */
export interface Candidate extends Outcome {
  /** Opaque, and kept by forks. */
  readonly id: string;
  /** 0 for initial programs. A human's candidate carries the last completed generation. */
  readonly generation: number;
  readonly island: number;
  /** The program that was changed, then any that gave it material. */
  readonly parents: readonly string[];
  /** `initial`, `mutator`, `model`, `agent`, `human`, `simplifier`, `custom` or `imported`. An open set. */
  readonly origin: string;
  /** Who made it: a model's name, or the origin again. */
  readonly proposer: string;
  /** The kind of change, such as `constants`, `crossover`, `diff` or `edit`. */
  readonly operator: string;
  /** The text of the entry file. A proposal that produced no program has the empty text. */
  readonly code: string;
  readonly files: Files;
  /** A human's note, or the proposer's description of the change. */
  readonly note: string | null;
  /** The earlier candidate with the same text, whose result this one repeats. */
  readonly duplicateOf: string | null;
  /** The result on held-out cases, where it has been measured. It never steers selection. */
  readonly heldOut: Outcome | null;
  /** Only on the best of a noisy task, whose `score` is then their mean. */
  readonly measured?: Measured;
}

/** Fresh measurements of a program: their mean, and its 95% confidence interval. */
export interface Measured {
  readonly mean: number;
  readonly low: number;
  readonly high: number;
  /** How many gave a score, and how many failed. */
  readonly count: number;
  readonly failures: number;
  /** The one score for which the search chose it, which is partly luck. */
  readonly recorded: number;
}

export function failure(status: string, reason: string): Outcome {
  return { status, reason, score: null, metrics: {}, feedback: null };
}

/** Which of a task's evaluators to run. */
export type Purpose = "train" | "heldOut" | "finalTest" | `stage${number}`;
