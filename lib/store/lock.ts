import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { hostname } from "node:os";
import { connect } from "./database.js";
import { guarded } from "./trouble.js";
import { attempt } from "../base/values.js";

/** Someone else holds the lock. */
export class LockedError extends Error {}

/**
 * Takes an exclusive lock and returns the function that releases it. The lock is SQLite's own on an empty file, so the
 * operating system releases it however the process ends, and it is never stale. `refusal` words the error if another holds it.
 */
export function acquireLock(path: string, refusal = (holder: string): string => `locked by ${holder}`): () => void {
  const holderPath = `${path}.holder`;
  const lock = connect(path, { timeout: 200 });
  try {
    guarded(path, () => {
      lock.pragma("journal_mode = MEMORY");
      lock.exec("BEGIN EXCLUSIVE");
      writeFileSync(holderPath, `process ${process.pid} on ${hostname()}`);
    });
  } catch (error) {
    lock.close();
    if ((error as { code?: string }).code !== "SQLITE_BUSY") throw error;
    throw new LockedError(refusal(attempt(() => readFileSync(holderPath, "utf8")) || "another process"), {
      cause: error,
    });
  }
  return () => {
    try {
      rmSync(holderPath, { force: true });
    } finally {
      lock.close();
    }
  };
}
