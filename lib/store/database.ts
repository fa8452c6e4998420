import { accessSync, constants, existsSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname } from "node:path";
import type BetterSqlite3 from "better-sqlite3";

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

/** Opens or creates a file and brings it to the current version. A foreign or newer file is refused untouched. */
export function openDatabase(path: string, format: Format, { mustExist = false } = {}): Database {
  let database: Database | undefined;
  try {
    database =
      mustExist && isSealed(path) ? snapshot(path) : connect(path, { fileMustExist: mustExist, timeout: 30_000 });
    if (versionOf(database, format) < format.migrations.length) migrate(database, format);
    // In WAL mode a commit at this level survives the process being killed, and a power cut cannot corrupt the file.
    database.pragma("synchronous = NORMAL");
    return database;
  } catch (error) {
    database?.close();
    throw new Error(`Cannot open the ${format.name} ${path}: ${(error as Error).message}.`, { cause: error });
  }
}

/** Whether a file is whole and in a folder that we may not write to, where SQLite could not make its side files. */
function isSealed(path: string): boolean {
  try {
    accessSync(dirname(path), constants.W_OK);
    return false;
  } catch {
    return !existsSync(`${path}-wal`);
  }
}

/** A copy in memory. Bytes 18 and 19 of the header ask for a write-ahead log, which such a copy cannot have. */
function snapshot(path: string): Database {
  return connect(readFileSync(path).fill(1, 18, 20));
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
  database.pragma("journal_mode = WAL");
  database
    .transaction(() => {
      // Read again under the write lock: another process may have migrated the file meanwhile.
      for (const sql of format.migrations.slice(versionOf(database, format))) database.exec(sql);
      database.pragma(`application_id = ${format.applicationId}`);
      database.pragma(`user_version = ${format.migrations.length}`);
    })
    .immediate();
}

/** Triggers that refuse any change or removal of a row in these tables. */
export function appendOnly(...tables: string[]): string {
  const trigger = (table: string, verb: string): string =>
    `CREATE TRIGGER ${table}_no_${verb} BEFORE ${verb} ON ${table}
     BEGIN SELECT RAISE(ABORT, '${table} is only ever added to'); END;`;
  return tables.map((table) => trigger(table, "update") + trigger(table, "delete")).join("\n");
}

/** Prepares each statement once. */
export function statements(database: Database): (sql: string) => BetterSqlite3.Statement {
  const prepared = new Map<string, BetterSqlite3.Statement>();
  return (sql) => prepared.get(sql) ?? prepared.set(sql, database.prepare(sql)).get(sql)!;
}
