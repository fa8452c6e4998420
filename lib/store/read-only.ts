// A file that cannot be written, as in a read-only folder or on a full disk, is read through a copy in memory.
import { accessSync, constants, existsSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { removeTemporary, temporaryFolder } from "../base/temporary.js";
import { BUSY_MS, cannotOpen, connect, type Database, type Format, prepare, sizeOf } from "./database.js";
import { cutShort, troubleOf } from "./trouble.js";

const SEALED = "it or its folder is read-only";

/** Why each copy in memory stands in for its file. */
const copies = new WeakMap<Database, string>();

/** As `openDatabase`, for a file that exists. One that cannot be written is opened for reading. */
export function openExisting(path: string, format: Format): Database {
  try {
    // With a log beside it, someone else may be writing the file, and a copy would not follow them.
    if (isSealed(path) && !existsSync(`${path}-wal`)) return copyOf(path, format, SEALED);
    try {
      return prepare(connect(path, { fileMustExist: true, timeout: BUSY_MS }), format);
    } catch (error) {
      if (!/^SQLITE_(FULL|IOERR|READONLY|CANTOPEN)/.test(String((error as { code?: string }).code))) throw error;
      return copyOf(path, format, troubleOf(error) ?? SEALED);
    }
  } catch (error) {
    throw cannotOpen(path, format, error);
  }
}

/** Why nothing can be written to an open file, if so. */
export function whyReadOnly(database: Database): string | undefined {
  return copies.get(database) ?? (!database.memory && isSealed(database.name) ? SEALED : undefined);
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
  const folder = temporaryFolder("copy");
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
    removeTemporary(folder);
  }
}
