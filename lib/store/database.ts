import { accessSync, constants, existsSync, mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import type BetterSqlite3 from "better-sqlite3";
import { cutShort, guarded, troubleOf } from "./trouble.js";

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

/** A bare connection. The native module loads on first use. */
export function connect(path: string | Buffer, options?: BetterSqlite3.Options): Database {
  const Sqlite = createRequire(import.meta.url)("better-sqlite3") as typeof BetterSqlite3;
  return new Sqlite(path, options);
}

/** Why each copy in memory stands in for its file. */
const copies = new WeakMap<Database, string>();

/**
 * Opens or creates a file and brings it to the current version. A foreign, newer or damaged file is refused untouched.
 * With `mustExist`, a file that cannot be written, as in a read-only folder or on a full disk, is opened for reading.
 */
export function openDatabase(path: string, format: Format, { mustExist = false } = {}): Database {
  try {
    if (!mustExist) return prepare(connect(path, { timeout: 30_000 }), format);
    // With a log beside it, someone else may be writing the file, and a copy would not follow them.
    if (isSealed(path) && !existsSync(`${path}-wal`)) return copyOf(path, format, SEALED);
    try {
      return prepare(connect(path, { fileMustExist: true, timeout: 30_000 }), format);
    } catch (error) {
      if (!/^SQLITE_(FULL|IOERR|READONLY|CANTOPEN)/.test(String((error as { code?: string }).code))) throw error;
      return copyOf(path, format, troubleOf(error) ?? SEALED);
    }
  } catch (error) {
    const cause = troubleOf(error) ?? (error as Error).message;
    throw new Error(`Cannot open the ${format.name} ${path}: ${cause}.`, { cause: error });
  }
}

/** Why nothing can be written to an open file, if so. */
export function whyReadOnly(database: Database): string | undefined {
  return copies.get(database) ?? (!database.memory && isSealed(database.name) ? SEALED : undefined);
}

const SEALED = "it or its folder is read-only";

/** `size` is that of the whole file in bytes, or 0 if part of it is in the log. */
function prepare(database: Database, format: Format, size = wholeSize(database.name)): Database {
  try {
    const version = versionOf(database, format);
    // SQLite misses a cut within the last page, and reads zeros there.
    if (size % (database.pragma("page_size", { simple: true }) as number) !== 0) throw cutShort();
    if (version < format.migrations.length) migrate(database, format);
    // In WAL mode a commit at this level survives the process being killed, and a power cut cannot corrupt the file.
    database.pragma("synchronous = NORMAL");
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

function sizeOf(path: string): number {
  return statSync(path, { throwIfNoEntry: false })?.size ?? 0;
}

/** Whether we may not write to a file, or to its folder, where SQLite makes its side files. */
function isSealed(path: string): boolean {
  try {
    for (const each of [path, dirname(path)]) accessSync(each, constants.W_OK);
    return false;
  } catch (error) {
    return (error as NodeJS.ErrnoException).code !== "ENOENT";
  }
}

/** A copy in memory, which refuses writes, since they would be lost. */
function copyOf(path: string, format: Format, reason: string): Database {
  const bytes = sizeOf(`${path}-wal`) > 0 ? withLog(path) : readFileSync(path);
  if (bytes.length % 512 !== 0) throw cutShort();
  // Bytes 18 and 19 of the header ask for a write-ahead log, which such a copy cannot have.
  const database = prepare(connect(bytes.length > 0 ? bytes.fill(1, 18, 20) : ":memory:"), format, bytes.length);
  database.pragma("query_only = ON");
  copies.set(database, reason);
  return database;
}

/** The bytes of a file with its write-ahead log worked in, which SQLite does only where it can write. */
function withLog(path: string): Buffer {
  const folder = mkdtempSync(join(tmpdir(), "evosage-copy-"));
  try {
    const copy = join(folder, "copy.db");
    for (const suffix of ["", "-wal"]) writeFileSync(copy + suffix, readFileSync(path + suffix));
    const database = connect(copy);
    try {
      return database.serialize();
    } finally {
      database.close();
    }
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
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
