import { isDeepStrictEqual } from "node:util";
import type { Outcome } from "./candidate.js";
import type { Executor, Purpose } from "./executor.js";
import type { TaskRecord } from "./history/events.js";
import type { History } from "./history/history.js";
import { hashFiles } from "./source.js";
import type { Task } from "./task.js";

export function recordOf(task: Task): TaskRecord {
  const { name, goal, entry, version = 1, options = {}, noisy = false, repeats = 1, carry, commands } = task;
  const record = { name, version: String(version), options, goal, entry, noisy, repeats, carry, commands };
  return JSON.parse(JSON.stringify(record));
}

function refuse(history: History, cause: string): never {
  throw new Error(
    `${cause} Scores of two evaluators never mix, so the run in ${history.dir} cannot go on. Undo the change, or ` +
      `re-score its programs into a fork, which keeps lineage and notes:\n` +
      `  await (await openRun(${JSON.stringify(history.dir)})).fork("another/folder", { task })`,
  );
}

/** Throws unless the task has the name, version and options that the run was scored with. */
export function checkIdentity(history: History, task: Task): void {
  const [stored, given] = [history.last("task")!.task, recordOf(task)];
  for (const key of ["name", "version", "options", "entry", "carry", "repeats", "commands"]) {
    const [before, now] = [stored, given].map((record) => record[key as keyof TaskRecord]);
    if (isDeepStrictEqual(before, now)) continue;
    refuse(history, `The task's ${key} changed from ${JSON.stringify(before)} to ${JSON.stringify(now)}.`);
  }
}

/** Evaluates candidates again, and throws if a score has changed. This also finds a change in a captured variable. */
export async function checkScores(
  history: History,
  executor: Executor,
  task: Task,
  checks: readonly (readonly [id: string, purpose: Purpose])[],
  signal: AbortSignal,
): Promise<void> {
  if (task.noisy) return;
  const distinct = new Map(checks.map((check) => [check.join(), check]));
  const differences = await Promise.all(
    [...distinct.values()].map(async ([id, purpose]) => {
      const candidate = history.candidate(id);
      const before = history.results.get(hashFiles(candidate.files), purpose);
      // Whether a program beats the clock depends on the machine, so only a program that had a score is a witness.
      if (!before || before.score === null) return undefined;
      const now = await executor.evaluate(task, candidate.files, purpose, signal);
      if (sameScore(before, now)) return undefined;
      if (now.status === "timeout") {
        console.warn(
          `evosage: candidate ${id} now times out, so its score could not be confirmed. See the task's limits.`,
        );
        return undefined;
      }
      const cases = { train: "", heldOut: " on the held-out cases" }[purpose as string] ?? ` on ${purpose}`;
      const result = now.score === null ? `fails (${now.status}: ${now.reason})` : `scores ${now.score}`;
      return `candidate ${id} scored ${before.score}${cases} and now ${result}`;
    }),
  );
  const difference = differences.find(Boolean);
  if (difference) {
    refuse(history, `The evaluator has changed: ${difference}. (If its scores vary by nature, set noisy: true.)`);
  }
}

/** Equal but for rounding, as from adding in another order. */
export function sameScore(a: Outcome, b: Outcome): boolean {
  if (a.score === null || b.score === null) return a.score === b.score;
  return Math.abs(a.score - b.score) <= 1e-12 * Math.max(Math.abs(a.score), Math.abs(b.score));
}
