import type { Files } from "../../sandbox/program.js";
import type { statements } from "../../store/database.js";
import type { Outcome, Purpose, Verdict } from "../program/candidate.js";
import type { Reading } from "../program/noise.js";

/** An outcome and the wall-clock time that it took. */
export interface Result extends Verdict {
  readonly seconds: number;
}

/** Program texts and their outcomes, by hash. Each is stored as it arrives, so an interruption loses none. */
export class Results {
  constructor(private readonly sql: ReturnType<typeof statements>) {}

  addProgram(hash: string, files: Files): void {
    this.sql("INSERT OR IGNORE INTO programs VALUES (?, ?)").run(hash, JSON.stringify(files));
  }

  program(hash: string): Files {
    return JSON.parse(this.sql("SELECT files FROM programs WHERE hash = ?").pluck().get(hash) as string);
  }

  add(hash: string, purpose: Purpose, result: Result): void {
    const [metrics, artifact = null] = [result.metrics, result.artifact].map((value) => JSON.stringify(value));
    this.sql(
      "INSERT OR IGNORE INTO results VALUES (@hash, @purpose, @status, @reason, @score, @metrics, @feedback, @seconds, @artifact)",
    ).run({ ...result, hash, purpose, metrics, artifact });
  }

  /** What the evaluator kept of a program's work, as JSON. */
  artifact(hash: string): string | null {
    const query = this.sql("SELECT artifact FROM results WHERE hash = ? AND purpose = 'train'");
    return (query.pluck().get(hash) as string | null | undefined) ?? null;
  }

  /** Every score for a purpose, by hash. */
  scores(purpose: Purpose): Map<string, number | null> {
    return new Map(
      this.sql("SELECT hash, score FROM results WHERE purpose = ?").raw().all(purpose) as [string, number][],
    );
  }

  reading(hash: string, purpose: Purpose): Reading | undefined {
    const query = this.sql("SELECT status, score, seconds FROM results WHERE hash = ? AND purpose = ?");
    return query.get(hash, purpose) as Reading | undefined;
  }

  get(hash: string, purpose: Purpose): Outcome | null {
    const row = this.sql(
      "SELECT status, reason, score, metrics, feedback FROM results WHERE hash = ? AND purpose = ?",
    ).get(hash, purpose) as (Omit<Outcome, "metrics"> & { metrics: string }) | undefined;
    return row ? { ...row, metrics: JSON.parse(row.metrics) } : null;
  }
}
