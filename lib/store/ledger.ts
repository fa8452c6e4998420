import { mkdirSync } from "node:fs";
import { homedir, tmpdir, userInfo } from "node:os";
import { join } from "node:path";
import { sha256 } from "../base/hash.js";
import { type Format, openDatabase, statements } from "./database.js";
import { guarded } from "./trouble.js";

const FORMAT: Format = {
  name: "ledger",
  applicationId: 0x6576736c, // "evsl"
  migrations: ["CREATE TABLE account (one INTEGER PRIMARY KEY CHECK (one = 1), state TEXT NOT NULL)"],
};

/** One text that several processes share. */
export interface LedgerFile {
  read(): string | undefined;
  write(state: string): void;
  exclusively<T>(work: () => T): T;
  close(): void;
}

/** An account's file. It lies outside the folders that spend from it, so that moving or copying them leaves it one. */
export function ledgerFile(id: string): LedgerFile {
  const database = openDatabase(join(ledgerFolder(), `${sha256(id).slice(0, 32)}.db`), FORMAT);
  const sql = statements(database);
  return {
    read: () => sql("SELECT state FROM account").pluck().get() as string | undefined,
    write: (state) => void sql("REPLACE INTO account VALUES (1, ?)").run(state),
    exclusively: (work) => guarded(database.name, () => database.transaction(work).immediate()),
    close: () => void database.close(),
  };
}

function ledgerFolder(): string {
  const made = (folder: string): string => (mkdirSync(folder, { recursive: true, mode: 0o700 }), folder);
  try {
    return made(join(process.env.XDG_STATE_HOME || join(homedir(), ".local", "state"), "evosage", "ledger"));
  } catch {
    // A container's user often has no home to write to.
    return made(join(tmpdir(), `evosage-ledger-${process.getuid?.() ?? userInfo().username}`));
  }
}
