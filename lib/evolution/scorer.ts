import type { Files } from "../sandbox/program.js";
import type { Outcome } from "./candidate.js";
import type { Executor, Purpose } from "./executor.js";
import type { History } from "./history/history.js";
import type { Result } from "./history/results.js";
import { hashFiles } from "./source.js";
import type { Task } from "./task.js";

/** Evaluates a program, and times it. */
export async function measure(
  executor: Executor,
  task: Task,
  files: Files,
  purpose: Purpose,
  signal: AbortSignal,
): Promise<Result> {
  const started = performance.now();
  const outcome = await executor.evaluate(task, files, purpose, signal);
  return { ...outcome, seconds: (performance.now() - started) / 1000 };
}

/** Evaluates each distinct program once, and stores the result at once. */
export class Scorer {
  readonly #pending = new Map<string, { readonly outcome: Promise<Outcome>; readonly signal: AbortSignal }>();

  constructor(
    private readonly history: History,
    private readonly executor: Executor,
    private readonly task: Task,
  ) {}

  async score(files: Files, purpose: Purpose, signal: AbortSignal): Promise<Outcome> {
    const hash = hashFiles(files);
    const known = this.history.results.get(hash, purpose);
    if (known) return known;
    const key = `${hash} ${purpose}`;
    const pending = this.#pending.get(key);
    // Work under another signal is not shared: it may be stopped while ours goes on.
    if (pending?.signal === signal) return pending.outcome;
    const job = { outcome: this.#evaluate(hash, files, purpose, signal), signal };
    this.#pending.set(key, job);
    return job.outcome.finally(() => this.#pending.get(key) === job && this.#pending.delete(key));
  }

  async #evaluate(hash: string, files: Files, purpose: Purpose, signal: AbortSignal): Promise<Outcome> {
    const result = await measure(this.executor, this.task, files, purpose, signal);
    const { results } = this.history;
    this.history.transaction(() => {
      results.addProgram(hash, files);
      results.add(hash, purpose, result);
    });
    return results.get(hash, purpose)!;
  }

  /** Measures a working program on the held-out cases, if the task has any. */
  async holdOut(files: Files, signal: AbortSignal): Promise<void> {
    if (this.task.heldOut) await this.score(files, "heldOut", signal);
  }
}
