import type { Files } from "../../sandbox/program.js";
import type { statements } from "../../store/database.js";
import type { Purpose } from "../program/candidate.js";
import type { Result } from "./results.js";

export interface Scored {
  readonly hash: string;
  readonly files: Files;
  readonly purpose: Purpose;
  readonly result: Result;
}

/** Finished evaluations that are not yet part of the history, kept so that a kill loses none. */
export class Pending {
  constructor(private readonly sql: ReturnType<typeof statements>) {}

  /** `task` is the digest of the identity of the task that scored it. */
  add(task: string, scored: Scored): void {
    this.sql("INSERT INTO pending VALUES (?, ?)").run(task, JSON.stringify(scored));
  }

  list(task: string): Scored[] {
    const rows = this.sql("SELECT data FROM pending WHERE task = ? ORDER BY rowid").pluck().all(task) as string[];
    return rows.map((data) => JSON.parse(data));
  }

  clear(): void {
    this.sql("DELETE FROM pending").run();
  }
}
