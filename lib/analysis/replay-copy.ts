import { execFile } from "node:child_process";
import { chmodSync, copyFileSync, existsSync, rmSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { promisify } from "node:util";
import { removeTemporary, temporaryFolder } from "../base/temporary.js";
import { connect, type Database } from "../store/database.js";
import { HISTORY_FILE, HISTORY_FORMAT } from "../evolution/history/format.js";
import { History } from "../evolution/history/history.js";

/**
 * Reads a private copy of a history file that may come from anyone. Opening the file itself could migrate it, and
 * would leave SQLite's files beside it.
 */
export async function withCopy<T>(file: string, read: (history: History) => T | Promise<T>): Promise<T> {
  if (!isFile(file)) throw new Error(`There is no run: ${file} is not a file.`);
  const folder = temporaryFolder("copy");
  let history: History | undefined;
  try {
    try {
      await copy(file, join(folder, HISTORY_FILE));
      history = History.find(folder);
      if (!history) throw new Error("it holds no run");
      checkTables(history.database);
      checkRows(history);
    } catch (error) {
      const { message } = ((error as Error).cause ?? error) as Error;
      throw new Error(`Cannot read ${file}: ${message}.`, { cause: error });
    }
    return await read(history);
  } finally {
    history?.close();
    removeTemporary(folder);
  }
}

export function isFile(path: string): boolean {
  return existsSync(path) && statSync(path).isFile();
}

const COPY = "fs.copyFileSync(...process.argv.slice(1))";

async function copy(file: string, target: string): Promise<void> {
  const parts = (): string[] => ["", "-wal"].filter((suffix) => isFile(file + suffix));
  const stamp = (): string =>
    parts()
      .map((suffix) => statSync(file + suffix, { bigint: true }).ctimeNs)
      .join();
  const before = stamp();
  const mayBeOpen = isFile(`${file}-shm`);
  for (const suffix of parts()) {
    const paths = [resolve(file + suffix), target + suffix] as const;
    // Closing a file drops every lock that this process has on it, SQLite's too, so another process does the copying.
    if (mayBeOpen) await promisify(execFile)(process.execPath, ["-e", COPY, ...paths], { env: {} });
    else copyFileSync(...paths);
    chmodSync(paths[1], 0o600);
  }
  if (stamp() === before) return;

  // The run is being written, so the copy may be torn.
  for (const suffix of ["", "-wal"]) rmSync(target + suffix, { force: true });
  const source = connect(file, { readonly: true, timeout: 30_000 });
  try {
    // In one step, since a backup starts again whenever the run writes between two steps.
    await source.backup(target, { progress: () => 2 ** 31 - 1 });
  } finally {
    source.close();
  }
}

/** A view or a computed column in place of a table could make any read endless. */
function checkTables(database: Database): void {
  const tables = (each: Database): string[] =>
    each.prepare("SELECT sql FROM sqlite_master WHERE type = 'table'").pluck().all() as string[];
  const model = connect(":memory:");
  HISTORY_FORMAT.migrations.forEach((sql) => model.exec(sql));
  const expected = tables(model);
  model.close();
  const found = new Set(tables(database));
  if (!expected.every((sql) => found.has(sql))) throw new Error("its tables are not those of a run history");
  const verdict = database.pragma("quick_check(1)", { simple: true });
  if (verdict !== "ok") throw new Error(`it is damaged (${String(verdict).replace(/\s+/g, " ")})`);
}

/** The columns that hold JSON, by table. */
const JSON_COLUMNS = {
  events: { data: "object" },
  candidates: { parents: "array", metrics: "object", exchanges: "array" },
  results: { metrics: "object" },
  exchanges: { request: "object", reply: "object" },
};

/** Names a fault that would otherwise surface far from its cause. A damaged program is a finding, so it passes here. */
function checkRows(history: History): void {
  for (const [table, columns] of Object.entries(JSON_COLUMNS)) {
    for (const [column, type] of Object.entries(columns)) {
      const isWrong = `${column} IS NOT NULL AND iif(json_valid(${column}), json_type(${column}), '') != '${type}'`;
      const row = history.sql(`SELECT rowid FROM ${table} WHERE ${isWrong} LIMIT 1`).pluck().get();
      if (row !== undefined) throw new Error(`it is damaged (${column} in row ${row} of ${table} cannot be read)`);
    }
  }
  if (!history.last("created") || !history.last("task")?.task?.options) {
    throw new Error("it is damaged (the record of its start or its task is missing)");
  }
}
