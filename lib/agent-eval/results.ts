import { type Database, type Format, openDatabase } from "../store/database.js";
import type { Attempt } from "./attempt.js";

const FORMAT: Format = {
  name: "evaluation",
  applicationId: 0x45564556,
  migrations: [
    `CREATE TABLE setup (id INTEGER PRIMARY KEY CHECK (id = 1), json TEXT NOT NULL);
     CREATE TABLE attempts (key TEXT PRIMARY KEY, json TEXT NOT NULL);`,
  ],
};

/** What an evaluation measures, and what has come of each attempt. */
export class Results {
  readonly #database: Database;

  constructor(path: string) {
    this.#database = openDatabase(path, FORMAT);
  }

  setup(): Record<string, unknown> | undefined {
    const json = this.#database.prepare("SELECT json FROM setup").pluck().get() as string | undefined;
    return json === undefined ? undefined : JSON.parse(json);
  }

  setSetup(setup: object): void {
    this.#database.prepare("INSERT OR REPLACE INTO setup VALUES (1, ?)").run(JSON.stringify(setup));
  }

  attempts(): Map<string, Attempt> {
    const rows = this.#database.prepare("SELECT key, json FROM attempts").all() as { key: string; json: string }[];
    return new Map(rows.map(({ key, json }) => [key, JSON.parse(json)]));
  }

  record(key: string, attempt: Attempt): void {
    this.#database.prepare("INSERT OR REPLACE INTO attempts VALUES (?, ?)").run(key, JSON.stringify(attempt));
  }

  close(): void {
    this.#database.close();
  }
}
