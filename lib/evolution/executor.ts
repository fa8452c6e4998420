import { inspect } from "node:util";
import { type Files, type Isolation, ProgramError } from "../sandbox/program.js";
import { Sandbox } from "../sandbox/sandbox.js";
import { failure, type Outcome } from "./candidate.js";
import { interruptible } from "./interrupt.js";
import type { Evaluation, Task } from "./task.js";

/** Which of a task's evaluators to run. */
export type Purpose = "train" | "heldOut";

/** Scores programs. A program's failure is an outcome; a rejection means that the work was stopped or lost. */
export interface Executor {
  readonly isolation: Isolation;
  evaluate(task: Task, files: Files, purpose: Purpose, signal: AbortSignal): Promise<Outcome>;
  close(): Promise<void>;
}

/** The most characters kept of a reason or of feedback. */
const MAX_TEXT = 20_000;

/** Scores programs on this machine: the program in the sandbox, the evaluator on this thread. */
export function localExecutor(options: { workers?: number; isolation?: Isolation } = {}): Executor {
  const sandbox = new Sandbox(options);
  return {
    isolation: sandbox.isolation,
    close: () => sandbox.close(),
    async evaluate(task, files, purpose, signal) {
      const evaluator = purpose === "train" ? task.evaluate : task.heldOut;
      if (!evaluator) throw new Error(`The task ${task.name} has no ${purpose} evaluator.`);
      const job = { source: { entry: task.entry, files }, harness: task.harness, limits: task.limits };
      let thrown: unknown = evaluator;
      try {
        const result = await sandbox.run(
          job,
          async (program) => {
            try {
              return await evaluator.call(task, program);
            } catch (error) {
              throw (thrown = error);
            }
          },
          signal,
        );
        return toOutcome(result);
      } catch (error) {
        signal.throwIfAborted();
        if (error instanceof ProgramError) return failure(error.status, error.message.slice(0, MAX_TEXT));
        // Anything that neither the program nor its evaluator threw is the sandbox's fault, and no verdict.
        if (error !== thrown) throw error;
        return failure("error", `the evaluator threw ${String(error)}`.slice(0, MAX_TEXT));
      }
    },
  };
}

let shared: Executor | undefined;

/** Scores one program outside any run. */
export function tryProgram(task: Task, files: Files, purpose: Purpose): Promise<Outcome> {
  const executor = (shared ??= localExecutor());
  return interruptible((signal) => executor.evaluate(task, files, purpose, signal));
}

function toOutcome(result: Evaluation | number): Outcome {
  const { score, metrics, feedback }: Partial<Evaluation> =
    typeof result === "number" ? { score: result } : { ...result };
  const remarks = feedback === undefined || feedback === null ? null : String(feedback).slice(0, MAX_TEXT);
  if (typeof score !== "number" || !Number.isFinite(score)) {
    const shown = inspect(score ?? result, { depth: 1, maxStringLength: 60, maxArrayLength: 5, breakLength: Infinity });
    const reason =
      score === undefined
        ? `the evaluator returned ${shown}, not { score }`
        : `the score is ${shown}, not a finite number`;
    return { ...failure("invalid", reason), feedback: remarks };
  }
  // Adding 0 turns -0 into 0, as storing it would.
  const finite = Object.entries(metrics ?? {})
    .map(([name, value]): [string, number] => [name, typeof value === "boolean" ? Number(value) : value])
    .filter(([, value]) => Number.isFinite(value))
    .map(([name, value]) => [name, value + 0]);
  return { status: "ok", reason: null, score: score + 0, metrics: Object.fromEntries(finite), feedback: remarks };
}
