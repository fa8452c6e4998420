import { appendOnly, type Format } from "../../store/database.js";

/** The name of a run's one file, within its folder. */
export const HISTORY_FILE = "history.db";

const outcomeColumns = "status TEXT NOT NULL, reason TEXT, score REAL, metrics TEXT NOT NULL, feedback TEXT";

/** docs/history.md describes these tables. To change them, add a migration. */
export const HISTORY_FORMAT: Format = {
  name: "run history",
  applicationId: 0x65767368, // "evsh"
  migrations: [
    `CREATE TABLE events (
       seq INTEGER PRIMARY KEY, generation INTEGER NOT NULL, upto INTEGER NOT NULL, at TEXT NOT NULL,
       kind TEXT NOT NULL, data TEXT NOT NULL
     );
     CREATE INDEX events_by_kind ON events (kind, generation);

     CREATE TABLE programs (hash TEXT PRIMARY KEY, files TEXT NOT NULL);

     CREATE TABLE results (
       hash TEXT NOT NULL, purpose TEXT NOT NULL, ${outcomeColumns}, seconds REAL NOT NULL,
       PRIMARY KEY (hash, purpose)
     );

     CREATE TABLE candidates (
       seq INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, generation INTEGER NOT NULL, island INTEGER NOT NULL,
       parents TEXT NOT NULL, origin TEXT NOT NULL, proposer TEXT NOT NULL, operator TEXT NOT NULL,
       hash TEXT, fingerprint TEXT, duplicateOf TEXT, gain REAL, size INTEGER NOT NULL, novelty REAL NOT NULL,
       ${outcomeColumns}, note TEXT,
       advice TEXT, exchanges TEXT NOT NULL, usd REAL NOT NULL, tokens INTEGER NOT NULL
     );
     CREATE INDEX candidates_by_hash ON candidates (hash);
     CREATE INDEX candidates_by_fingerprint ON candidates (fingerprint);

     CREATE TABLE exchanges (
       seq INTEGER PRIMARY KEY, generation INTEGER NOT NULL, slot INTEGER NOT NULL, key TEXT NOT NULL,
       at TEXT NOT NULL, model TEXT NOT NULL, outcome TEXT NOT NULL, error TEXT, request TEXT NOT NULL, reply TEXT
     );
     CREATE INDEX exchanges_by_slot ON exchanges (generation, slot);

     CREATE TABLE rejections (exchange INTEGER PRIMARY KEY, reason TEXT NOT NULL);

     CREATE TABLE ledger (
       seq INTEGER PRIMARY KEY, usd REAL NOT NULL, tokens INTEGER NOT NULL, calls INTEGER NOT NULL,
       seconds REAL NOT NULL, limits TEXT NOT NULL
     );

     ${appendOnly("events", "programs", "results", "candidates", "exchanges", "rejections", "ledger")}`,
    "ALTER TABLE results ADD COLUMN artifact TEXT",
    `CREATE TABLE measurements (hash TEXT NOT NULL, status TEXT NOT NULL, score REAL, seconds REAL NOT NULL);
     CREATE INDEX measurements_by_hash ON measurements (hash);
     ${appendOnly("measurements")}

     CREATE TABLE pending (task TEXT NOT NULL, data TEXT NOT NULL);`,
    `CREATE TABLE consultations (
       key TEXT PRIMARY KEY, at TEXT NOT NULL, model TEXT NOT NULL, request TEXT NOT NULL, reply TEXT NOT NULL,
       tokens INTEGER NOT NULL, usd REAL
     );
     ${appendOnly("consultations")}`,
  ],
};
