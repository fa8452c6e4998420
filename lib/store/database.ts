import { statSync } from "node:fs";
import { createRequire } from "node:module";
import type BetterSqlite3 from "better-sqlite3";
import { cutShort, guarded, NOT_BUILT, troubleOf } from "./trouble.js";

export type Database = BetterSqlite3.Database;

/** A kind of SQLite file. */
export interface Format {
  /** What the file holds, for messages: "run history". */
  readonly name: string;
  /** SQLite's `application_id`, which tells our files from others. */
  readonly applicationId: number;
  /** SQL that takes a file from version i to version i + 1. A released entry never changes. */
  readonly migrations: readonly string[];
}

/** How long a connection waits for another's lock. */
export const BUSY_MS = 30_000;

/** A bare connection. The native module loads on first use. */
export function connect(path: string | Buffer, options?: BetterSqlite3.Options): Database {
  const Sqlite = createRequire(import.meta.url)("better-sqlite3") as typeof BetterSqlite3;
  try {
    return new Sqlite(path, options);
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    if (code !== "ERR_DLOPEN_FAILED" && !message.includes("Could not locate the bindings file")) throw error;
    throw new Error(NOT_BUILT, { cause: error });
  }
}

/** Opens or creates a file and brings it to the current version. A foreign, newer or damaged file is refused untouched. */
export function openDatabase(path: string, format: Format): Database {
  try {
    return prepare(connect(path, { timeout: BUSY_MS }), format);
  } catch (error) {
    throw cannotOpen(path, format, error);
  }
}

export function cannotOpen(path: string, format: Format, error: unknown): Error {
  const cause = troubleOf(error) ?? (error as Error).message;
  return new Error(`Cannot open the ${format.name} ${path}: ${cause}.`, { cause: error });
}

/** Checks and migrates a connection. `size` is that of the whole file in bytes, or 0 if part of it is in the log. */
export function prepare(database: Database, format: Format, size = wholeSize(database.name)): Database {
  try {
    const version = versionOf(database, format);
    // SQLite misses a cut within the last page, and reads zeros there.
    if (size % (database.pragma("page_size", { simple: true }) as number) !== 0) throw cutShort();
    // A commit is on the disk when it returns. Only with the second does macOS empty the drive's own cache.
    database.exec("PRAGMA synchronous = FULL; PRAGMA fullfsync = ON");
    if (version < format.migrations.length) migrate(database, format);
    return database;
  } catch (error) {
    database.close();
    throw error;
  }
}

function wholeSize(path: string): number {
  // The log is looked at last, since a writer that is extending the file has one.
  const size = sizeOf(path);
  return sizeOf(`${path}-wal`) > 0 || sizeOf(path) !== size ? 0 : size;
}

export function sizeOf(path: string): number {
  return statSync(path, { throwIfNoEntry: false })?.size ?? 0;
}

function versionOf(database: Database, format: Format): number {
  const { id, version, tables } = database
    .prepare(
      `SELECT application_id AS id, user_version AS version, (SELECT count(*) FROM sqlite_master) AS tables
       FROM pragma_application_id, pragma_user_version`,
    )
    .get() as { id: number; version: number; tables: number };
  if (tables > 0 && id !== format.applicationId) throw new Error("it is a SQLite file of another kind");
  const known = format.migrations.length;
  if (version > known) {
    throw new Error(`it has format version ${version} and this evosage reads up to ${known}, so upgrade evosage`);
  }
  return version;
}

function migrate(database: Database, format: Format): void {
  useLog(database);
  database
    .transaction(() => {
      // Read again under the write lock: another process may have migrated the file meanwhile.
      for (const sql of format.migrations.slice(versionOf(database, format))) database.exec(sql);
      database.pragma(`application_id = ${format.applicationId}`);
      database.pragma(`user_version = ${format.migrations.length}`);
    })
    .immediate();
}

/** Of two processes that turn the write-ahead log on together, SQLite refuses one at once, whatever its time-out. */
function useLog(database: Database): void {
  for (let tries = 1; ; tries++) {
    try {
      return void database.pragma("journal_mode = WAL");
    } catch (error) {
      if ((error as { code?: string }).code !== "SQLITE_BUSY" || tries === 10) throw error;
      // Asking for the write lock does wait, until the other is done.
      database.exec("BEGIN IMMEDIATE; COMMIT");
    }
  }
}

/** Triggers that refuse any change or removal of a row in these tables. */
export function appendOnly(...tables: string[]): string {
  const trigger = (table: string, verb: string): string =>
    `CREATE TRIGGER ${table}_no_${verb} BEFORE ${verb} ON ${table}
     BEGIN SELECT RAISE(ABORT, '${table} is only ever added to'); END;`;
  return tables.map((table) => trigger(table, "update") + trigger(table, "delete")).join("\n");
}

/**
 * Does writes that are cheap to do again, without waiting for the disk. They survive a kill at once, and a power cut
 * from the next ordinary commit on.
 */
export function unflushed(database: Database, write: () => void): void {
  if (database.inTransaction || !database.open) return write();
  database.exec("PRAGMA synchronous = NORMAL");
  try {
    write();
  } finally {
    database.exec("PRAGMA synchronous = FULL");
  }
}

/** Prepares each statement once. Its errors about the disk name the file. */
export function statements(database: Database): (sql: string) => BetterSqlite3.Statement {
  const prepared = new Map<string, BetterSqlite3.Statement>();
  const prepareGuarded = (sql: string): BetterSqlite3.Statement => {
    const statement = guarded(database.name, () => database.prepare(sql));
    for (const method of ["run", "get", "all"] as const) {
      const call = (statement[method] as (...args: unknown[]) => never).bind(statement);
      statement[method] = (...args) => guarded(database.name, () => call(...args));
    }
    return statement;
  };
  return (sql) => prepared.get(sql) ?? prepared.set(sql, prepareGuarded(sql)).get(sql)!;
}
