import type { Files } from "../sandbox/program.js";
import type { Outcome } from "./candidate.js";
import { scoreInStages } from "./cascade.js";
import type { Executor, Purpose } from "./executor.js";
import { sameScore } from "./identity.js";
import { type Finding, finding } from "./replay-record.js";
import type { Scorer } from "./scorer.js";
import { hashFiles } from "./source.js";
import type { Task } from "./task.js";

export type Verdict = Pick<Outcome, "status" | "score">;

/** Whether a program passes these limits depends on the machine. */
const BY_MACHINE = ["timeout", "memory"];

/** Evaluates each distinct text once, knowing no stored result, and keeps where the record disagrees. */
export class Examiner {
  readonly differences: Finding[] = [];
  readonly unconfirmed: Finding[] = [];
  /** The hashes, computed here, of the programs evaluated. */
  readonly programs = new Set<string>();
  readonly #outcomes = new Map<string, Promise<Outcome>>();

  constructor(
    readonly task: Task,
    private readonly executor: Executor,
    readonly signal: AbortSignal,
  ) {}

  score(files: Files, purpose: Purpose): Promise<Outcome> {
    const hash = hashFiles(files);
    const key = `${hash} ${purpose}`;
    this.programs.add(hash);
    if (!this.#outcomes.has(key)) {
      const outcome = this.executor.evaluate(this.task, files, purpose, this.signal);
      const withoutText = (whole: Outcome): Outcome => ({ ...whole, reason: null, feedback: null, metrics: {} });
      this.#outcomes.set(key, outcome.then(withoutText));
    }
    return this.#outcomes.get(key)!;
  }

  /** Scores a proposed child as the run did, through the task's cascade. */
  screen(child: Files, parent: Files): Promise<Outcome> {
    return scoreInStages(this.task, this as Pick<Scorer, "score"> as Scorer, { child, parent }, this.signal);
  }

  /** Whether the two agree. If they do not, that is noted. */
  compare(place: Pick<Finding, "id" | "generation">, what: string, recorded: Verdict, now: Outcome): boolean {
    // SQLite lets a score be infinite or text, and no real score is near those.
    const plausible = recorded.score === null ? recorded.status !== "ok" : Number.isFinite(recorded.score);
    if (plausible && sameScore({ ...now, score: recorded.score }, now)) return true;
    const byMachine = [recorded, now].some(({ score, status }) => score === null && BY_MACHINE.includes(status));
    const list = plausible && (this.task.noisy || byMachine) ? this.unconfirmed : this.differences;
    const shown = ({ score, status }: Verdict): number | string =>
      score === null ? status : Number.isFinite(score) ? score : String(score);
    list.push(finding(place, what, shown(recorded), shown(now)));
    return false;
  }
}
