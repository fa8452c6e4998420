import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { hostname } from "node:os";
import { connect } from "./database.js";
import { guarded } from "./trouble.js";

/** Someone else holds the lock. */
export class LockedError extends Error {
  constructor(readonly holder: string) {
    super(`locked by ${holder}`);
  }
}

/**
 * Takes an exclusive lock and returns the function that releases it. The lock is SQLite's own on an empty file, so the
 * operating system releases it however the process ends, and it is never stale.
 */
export function acquireLock(path: string): () => void {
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
    throw new LockedError(readHolder(holderPath));
  }
  return () => {
    try {
      rmSync(holderPath, { force: true });
    } finally {
      lock.close();
    }
  };
}

function readHolder(path: string): string {
  try {
    return readFileSync(path, "utf8") || "another process";
  } catch {
    return "another process";
  }
}
