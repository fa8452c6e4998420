// Which held-out cases a version of a tool has right. Nothing here is recorded, so no case can reach a later run.
import pLimit from "p-limit";
import type { Access } from "../agent/permissions/access.js";
import { execute, type Runnable } from "../agent/skills/execute.js";
import { difference } from "../agent/skills/json.js";
import type { ToolExample } from "../agent/skills/skill.js";
import { interruptible } from "../base/interrupt.js";
import type { Verdict } from "../evolution/program/candidate.js";
import type { Run } from "../evolution/run.js";
import type { Task } from "../evolution/task/task.js";
import type { Files } from "../sandbox/program.js";

/** A program's result on each of some tasks, in the run's sandbox. */
export function tryOn({ context }: Run, tasks: readonly Task[], files: Files): Promise<Verdict[]> {
  return interruptible((signal) =>
    Promise.all(tasks.map((task) => context.executor.evaluate(task, files, "train", signal))),
  );
}

/** Whether a program is right on each case. Each has a task of its own, so that it runs afresh, as a tool's call does. */
export async function marksOf(run: Run, singles: readonly Task[], files: Files): Promise<boolean[]> {
  return (await tryOn(run, singles, files)).map(({ score }) => score === 1);
}

/**
 * Tries the cases that are marked wrong again, as real calls. A call has more than a run's sandbox gives, such as
 * `URL` and the tool's data files, and a version that needs those must not lose for it.
 */
export function appeal(
  { context }: Run,
  [runnable, access]: readonly [Runnable, Access],
  cases: readonly ToolExample[],
  marks: readonly boolean[],
): Promise<boolean[]> {
  const limit = pLimit(context.options.workers);
  const isRight = async ({ input, output, error, tolerance }: ToolExample, signal: AbortSignal): Promise<boolean> => {
    signal.throwIfAborted();
    const result = await execute(runnable, input, new Map(), { ...access, signal });
    if (result.ok) return error === undefined && !difference(output, result.output, tolerance);
    return error !== undefined && result.status === "error" && result.reason.includes(error);
  };
  return interruptible((signal) => Promise.all(cases.map((example, i) => marks[i] || limit(isRight, example, signal))));
}
