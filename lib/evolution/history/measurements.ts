import type { statements } from "../../store/database.js";
import type { Reading } from "../program/noise.js";

/** Further training scores of a noisy task's programs. Nothing was chosen by them, so luck does not bias them. */
export class Measurements {
  constructor(private readonly sql: ReturnType<typeof statements>) {}

  add(hash: string, { status, score, seconds }: Reading): void {
    this.sql("INSERT INTO measurements VALUES (?, ?, ?, ?)").run(hash, status, score, seconds);
  }

  of(hash: string): Reading[] {
    return this.sql("SELECT status, score, seconds FROM measurements WHERE hash = ? ORDER BY rowid").all(
      hash,
    ) as Reading[];
  }

  /** There are none unless the task is noisy. */
  any(): boolean {
    return this.sql("SELECT 1 FROM measurements LIMIT 1").get() !== undefined;
  }

  /** The programs that have any. */
  hashes(): string[] {
    return this.sql("SELECT DISTINCT hash FROM measurements").pluck().all() as string[];
  }
}
