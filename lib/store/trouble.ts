// SQLite's errors about the disk, in words that name the file and say what to do.

const FULL = "Make room and try again: nothing that was recorded is lost";
const DAMAGED = "it is damaged or cut short, as by a copy that did not finish. Restore it from a whole copy";

export const NOT_BUILT =
  "SQLite is not built for this Node. In your project, run `npm rebuild better-sqlite3`. From npm 12 on, which runs no " +
  "install script unasked, first run `npm install-scripts approve better-sqlite3`. Where there is no ready-made " +
  "binary it needs Python, make and a C++ compiler (Debian and Ubuntu: sudo apt install build-essential python3; " +
  "macOS: xcode-select --install)";

/** The advice for each prefix of an error's code. */
const ADVICE = {
  SQLITE_FULL: `the disk is full. ${FULL}`,
  ENOSPC: `the disk is full. ${FULL}`,
  SQLITE_IOERR: `the disk is full, over its quota or failing. ${FULL}`,
  SQLITE_CORRUPT: DAMAGED,
  SQLITE_NOTADB: "it is not a database, or has lost its beginning. Restore it from a whole copy",
  SQLITE_READONLY: "it or its folder is read-only",
  EROFS: "it or its folder is read-only",
  EACCES: "you lack permission for it or its folder",
};

/** What an error means for a file, if it is about the file and not about the SQL. */
export function troubleOf(error: unknown): string | undefined {
  const code = String((error as { code?: unknown } | undefined)?.code);
  return Object.entries(ADVICE).find(([prefix]) => code.startsWith(prefix))?.[1];
}

export function cutShort(): Error {
  return new Error(DAMAGED);
}

/** Does `work`. An error about the file keeps its code, and gets a message for people. */
export function guarded<T>(path: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    const trouble = troubleOf(error);
    if (!trouble || (error as Error).cause) throw error;
    const { code } = error as { code: string };
    throw Object.assign(new Error(`Cannot use ${path}: ${trouble}.`, { cause: error }), { code });
  }
}
