import type { Files } from "../sandbox/program.js";
import type { Outcome, Purpose } from "../evolution/program/candidate.js";
import { drawAt, fromRecord } from "../evolution/evaluation/ask.js";
import { scoreInStages } from "../evolution/evaluation/cascade.js";
import type { Executor } from "../evolution/evaluation/executor.js";
import type { History } from "../evolution/history/history.js";
import type { Result } from "../evolution/history/results.js";
import {
  agreementOf,
  judge,
  meanOf,
  MEASUREMENTS,
  noiseOf,
  type Reading,
  sameScore,
  scoresOf,
  varies,
} from "../evolution/program/noise.js";
import { type Finding, finding } from "./replay-record.js";
import { measure, type Scorer } from "../evolution/evaluation/scorer.js";
import { hashFiles } from "../evolution/program/source.js";
import type { Task } from "../evolution/task/task.js";

type Recorded = Pick<Reading, "status" | "score"> & Partial<Reading>;
type Place = Pick<Finding, "id" | "generation">;

/** Whether a program passes these limits depends on the machine. */
const BY_MACHINE = ["timeout", "memory"];

/** Evaluates each distinct text, again only if it differs, knowing no stored result, and keeps where the record disagrees. */
export class Examiner {
  readonly differences: Finding[] = [];
  readonly unconfirmed: Finding[] = [];
  /** The hashes, computed here, of the programs evaluated. */
  readonly programs = new Set<string>();
  readonly #outcomes = new Map<string, Promise<Result>>();
  /** The standard deviation of each program whose scores varied. */
  readonly #noises: number[] = [];
  readonly #doubts: { place: Place; what: string; known: readonly Reading[]; fresh: readonly Reading[] }[] = [];
  /** Recorded failures of programs that work now. */
  readonly #failures: Finding[] = [];

  constructor(
    readonly task: Task,
    private readonly executor: Executor,
    readonly signal: AbortSignal,
    private readonly history: History,
  ) {}

  /** Evaluation number `index` of a program, from 0. */
  score(files: Files, purpose: Purpose, _signal?: AbortSignal, index = 0): Promise<Result> {
    const hash = hashFiles(files);
    const key = `${hash} ${purpose} ${index}`;
    this.programs.add(hash);
    if (!this.#outcomes.has(key)) {
      const services = { consult: fromRecord(this.history.consultations), draw: drawAt(index) };
      const result = measure(this.executor, this.task, files, purpose, this.signal, services);
      const withoutText = ({ artifact, ...whole }: Result): Result => ({
        ...whole,
        reason: null,
        feedback: null,
        metrics: {},
      });
      this.#outcomes.set(key, result.then(withoutText));
    }
    return this.#outcomes.get(key)!;
  }

  /** A program's score: if the task is noisy, the mean of evaluations that have had no say in anything else. */
  async estimate(files: Files, purpose: Purpose): Promise<number | null> {
    if (!this.noisy) return (await this.score(files, purpose)).score;
    const fresh: Result[] = [];
    while (fresh.length < MEASUREMENTS) fresh.push(await this.score(files, purpose, this.signal, -1 - fresh.length));
    return scoresOf(fresh).length > 0 ? meanOf(scoresOf(fresh)) : null;
  }

  /** Whether the task says that it is noisy, or has been seen to be here. What a history says of it is not trusted. */
  get noisy(): boolean {
    return this.task.noisy === true || this.#noises.length > 0;
  }

  /** Scores a proposed child as the run did, through the task's cascade. */
  screen(child: Files, parent: Files): Promise<Outcome> {
    return scoreInStages(this.task, this as Pick<Scorer, "score"> as Scorer, { child, parent }, this.signal);
  }

  /** Whether a program gets what is recorded of it: one outcome, or several measurements. If not, that is noted. */
  async compare(
    place: Place,
    what: string,
    recorded: readonly Recorded[],
    files: Files,
    purpose: Purpose,
  ): Promise<boolean> {
    const known = recorded.map(({ seconds = NaN, ...rest }) => ({ ...rest, seconds }));
    const evaluate = (i: number): Promise<Result> => this.score(files, purpose, this.signal, i);
    if (!known.every(({ score }) => Number.isFinite(score))) {
      return this.compareOnce(place, what, known[0], await evaluate(0), evaluate);
    }
    // After the first doubt, fewer tries are spent on each, or a changed evaluator would cost ten replays.
    const { agreement, fresh } = await judge(
      known,
      evaluate,
      this.#noise,
      this.#doubts.length > 0 && !this.noisy ? 3 : undefined,
    );
    if (varies(fresh)) this.#noises.push(noiseOf(fresh));
    if (agreement !== "same") this.#doubts.push({ place, what, known, fresh });
    return agreement === "same";
  }

  /** As `compare`, for a record that has no real score. A failure may have been chance, if the program's scores vary. */
  async compareOnce(
    place: Place,
    what: string,
    recorded: Recorded,
    now: Outcome,
    again?: (i: number) => Promise<Result>,
  ): Promise<boolean> {
    // SQLite lets a score be infinite or text, and no real score is near those.
    const isFailure = recorded.score === null && recorded.status !== "ok";
    if (isFailure && now.score === null) return true;
    const note = finding(place, what, shown(recorded), shown(now));
    if (isFailure && BY_MACHINE.includes(recorded.status)) this.unconfirmed.push(note);
    else if (!isFailure) this.differences.push(note);
    else {
      const second = await again?.(1);
      (second && !sameScore(second.score, now.score) ? this.unconfirmed : this.#failures).push(note);
    }
    return false;
  }

  /** Sorts what did not agree into differences and doubts, once the task's noise is known. */
  conclude(): void {
    (this.noisy ? this.unconfirmed : this.differences).push(...this.#failures.splice(0));
    for (const { place, what, known, fresh } of this.#doubts.splice(0)) {
      const [before, now] = [meanOf(scoresOf(known)), scoresOf(fresh).length > 0 ? meanOf(scoresOf(fresh)) : null];
      const byMachine = now === null && BY_MACHINE.includes(fresh[0].status);
      // One timing can be any amount too slow, and a score that is too low claims nothing.
      const isModest = known.length === 1 && varies(fresh) && before < now!;
      const differs = agreementOf(known, fresh, this.#noise) === "changed" && !byMachine && !isModest;
      (differs ? this.differences : this.unconfirmed).push(finding(place, what, before, now ?? fresh[0].status));
    }
  }

  /** The median, so that one wild program excuses nothing. */
  get #noise(): number {
    return this.#noises.sort((a, b) => a - b)[(this.#noises.length - 1) >> 1] ?? 0;
  }
}

function shown({ score, status }: Recorded): number | string {
  return score === null ? status : Number.isFinite(score) ? score : String(score);
}
