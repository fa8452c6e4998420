import type { Files } from "../../sandbox/program.js";
import { unflushed } from "../../store/database.js";
import type { Outcome, Purpose } from "../program/candidate.js";
import type { Executor, Services } from "./executor.js";
import type { History } from "../history/history.js";
import type { Scored } from "../history/pending.js";
import type { Result } from "../history/results.js";
import { identityDigest } from "./identity.js";
import { hashFiles } from "../program/source.js";
import type { Task } from "../task/task.js";

/** Evaluates a program, and times it. */
export async function measure(
  executor: Executor,
  task: Task,
  files: Files,
  purpose: Purpose,
  signal: AbortSignal,
  services?: Services,
): Promise<Result> {
  let started = performance.now();
  const onStart = (): void => void (started = performance.now());
  const outcome = await executor.evaluate(task, files, purpose, signal, { ...services, onStart });
  return { ...outcome, seconds: (performance.now() - started) / 1000 };
}

/** The reason given when an evaluator has a slip of its own, or trips over what a program returned. */
const SLIP = /^the evaluator threw (Reference|Type|Syntax)Error/;

/** Evaluates each distinct program once, and stores the result at once unless it is told to hold results back. */
export class Scorer {
  readonly #pending = new Map<string, { readonly outcome: Promise<Outcome>; readonly signal: AbortSignal }>();
  readonly #unstored = new Map<string, Scored>();
  /** While set, results wait among the pending ones for `store`, because the evaluator may turn out to have changed. */
  holding = false;

  constructor(
    private readonly history: History,
    private readonly executor: Executor,
    private readonly task: Task,
  ) {
    for (const each of history.pending.list(identityDigest(task)))
      this.#unstored.set(`${each.hash} ${each.purpose}`, each);
  }

  async score(files: Files, purpose: Purpose, signal: AbortSignal): Promise<Outcome> {
    const hash = hashFiles(files);
    const key = `${hash} ${purpose}`;
    const held = this.#unstored.get(key);
    const known = held ? untimed(held.result) : this.history.results.get(hash, purpose);
    if (known) return known;
    const pending = this.#pending.get(key);
    // Work under another signal is not shared: it may be stopped while ours goes on.
    if (pending?.signal === signal) return pending.outcome;
    const outcome = measure(this.executor, this.task, files, purpose, signal).then((result) => {
      // No held-out result can be corrected later, so one that may come from a bug in the evaluator is not kept.
      if (purpose === "heldOut" && SLIP.test(result.reason ?? "")) return untimed(result);
      const scored = { hash, files, purpose, result };
      this.#unstored.set(key, scored);
      const keep = (): void =>
        this.holding ? this.history.pending.add(identityDigest(this.task), scored) : this.store();
      // Waiting for the disk would slow quick evaluations, which reach it with their generation.
      if (result.seconds < 1) unflushed(this.history.database, keep);
      else keep();
      return untimed(result);
    });
    const job = { outcome, signal };
    this.#pending.set(key, job);
    return outcome.finally(() => this.#pending.get(key) === job && this.#pending.delete(key));
  }

  store(): void {
    if (this.#unstored.size === 0) return;
    const { results } = this.history;
    this.history.transaction(() => {
      for (const { hash, files, purpose, result } of this.#unstored.values()) {
        results.addProgram(hash, files);
        results.add(hash, purpose, result);
      }
      this.history.pending.clear();
    });
    this.#unstored.clear();
  }

  discard(): void {
    this.#unstored.clear();
    this.history.pending.clear();
  }

  /** Measures a working program on the held-out cases, if the task has any. */
  async holdOut(files: Files, signal: AbortSignal): Promise<Outcome | undefined> {
    return this.task.heldOut && this.score(files, "heldOut", signal);
  }
}

function untimed({ seconds, artifact, ...outcome }: Result): Outcome {
  return outcome;
}
