import { sha256 } from "../../base/hash.js";
import { appendOnly, type Database, type Format, openDatabase, statements } from "../../store/database.js";
import type { Skill, SkillContent, SkillOrigin, ToolDraft, ToolFailure } from "./skill.js";
import { pack, type Tree, unpack } from "./file-set.js";

const FORMAT: Format = {
  name: "skill library",
  applicationId: 0x6576736b, // "evsk"
  migrations: [
    `CREATE TABLE versions (name TEXT NOT NULL, version INTEGER NOT NULL, at INTEGER NOT NULL, origin TEXT NOT NULL,
       submission TEXT NOT NULL, hash TEXT NOT NULL, content TEXT NOT NULL, paths TEXT NOT NULL, files TEXT NOT NULL,
       PRIMARY KEY (name, version));
     CREATE TABLE current (name TEXT PRIMARY KEY, version INTEGER NOT NULL);
     CREATE TABLE refusals (id INTEGER PRIMARY KEY, name TEXT NOT NULL, after INTEGER NOT NULL, at INTEGER NOT NULL,
       author TEXT, draft TEXT NOT NULL, problems TEXT NOT NULL);
     CREATE TABLE calls (id INTEGER PRIMARY KEY, name TEXT NOT NULL, version INTEGER NOT NULL, at INTEGER NOT NULL,
       caller TEXT, seconds REAL NOT NULL, ok INTEGER NOT NULL, input TEXT NOT NULL);
     CREATE TABLE failures (id INTEGER PRIMARY KEY, name TEXT NOT NULL, version INTEGER NOT NULL, at INTEGER NOT NULL,
       input TEXT NOT NULL, status TEXT NOT NULL, reason TEXT NOT NULL, expected TEXT, settled_by INTEGER);
     CREATE TABLE states (name TEXT PRIMARY KEY, files TEXT NOT NULL);
     CREATE TABLE snapshots (name TEXT NOT NULL, id INTEGER NOT NULL, at INTEGER NOT NULL, files TEXT NOT NULL,
       PRIMARY KEY (name, id));
     CREATE INDEX refusals_by_name ON refusals (name);
     CREATE INDEX calls_by_name ON calls (name, version, ok, seconds);
     CREATE INDEX failures_by_name ON failures (name);
     ${appendOnly("versions", "refusals", "calls", "snapshots")}`,
  ],
};

/** One call of a tool. */
export interface ToolUse {
  readonly version: number;
  readonly at: number;
  /** The agent that called, or null. */
  readonly caller: string | null;
  /** On the clock, the start of the sandbox included. */
  readonly seconds: number;
  readonly ok: boolean;
  readonly input: unknown;
}

/** A draft that was not admitted. */
export interface Refusal {
  readonly draft: ToolDraft;
  readonly problems: readonly string[];
}

type Stored<T, Json extends keyof T> = Omit<T, Json> & Record<Json, string>;
type VersionRow = Stored<Pick<Skill, "version" | "at" | "origin" | "paths">, "origin" | "paths"> & { content: string };

const VERSIONS = "SELECT version, at, origin, content, paths FROM versions";

function skillOf({ content, version, at, origin, paths }: VersionRow): Skill {
  return {
    ...(JSON.parse(content) as SkillContent),
    version,
    origin: JSON.parse(origin),
    at,
    paths: JSON.parse(paths),
  };
}

/** The SQLite file of a library. */
export class Records {
  private readonly database: Database;
  private readonly sql: ReturnType<typeof statements>;

  constructor(path: string) {
    this.database = openDatabase(path, FORMAT);
    this.sql = statements(this.database);
  }

  /** Runs `work` while no other process can write. */
  exclusively<T>(work: () => T): T {
    return this.database.transaction(work).immediate();
  }

  currents(): Skill[] {
    return this.all<VersionRow>(`${VERSIONS} JOIN current USING (name, version) ORDER BY name`).map(skillOf);
  }

  /** Without a number, the current version. */
  version(name: string, version?: number): Skill | undefined {
    const current = "(SELECT version FROM current WHERE current.name = versions.name)";
    return this.all<VersionRow>(`${VERSIONS} WHERE name = ? AND version = coalesce(?, ${current})`, name, version).map(
      skillOf,
    )[0];
  }

  versions(name: string): Skill[] {
    return this.all<VersionRow>(`${VERSIONS} WHERE name = ? ORDER BY version`, name).map(skillOf);
  }

  /** The highest version's number, or 0. */
  latest(name: string): number {
    return this.one<number>("SELECT max(version) FROM versions WHERE name = ?", name) ?? 0;
  }

  /** The versions that have this tree, or that came of this submission, newest first. */
  matching(name: string, column: "hash" | "submission", hash: string): number[] {
    const query = `SELECT version FROM versions WHERE name = ? AND ${column} = ? ORDER BY version DESC`;
    return this.all<{ version: number }>(query, name, hash).map(({ version }) => version);
  }

  tree({ name, version }: Skill): Tree {
    return unpack(this.one<string>("SELECT files FROM versions WHERE name = ? AND version = ?", name, version)!);
  }

  addVersion(content: SkillContent, tree: Tree, origin: SkillOrigin, submission: string): Skill {
    const [version, files] = [this.latest(content.name) + 1, pack(tree)];
    const [originText, ...texts] = [origin, content, [...tree.keys()].sort()].map((value) => JSON.stringify(value));
    const values = [content.name, version, Date.now(), originText, submission, sha256(files), ...texts, files];
    this.sql("INSERT INTO versions VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)").run(values);
    return this.version(content.name, version)!;
  }

  setCurrent(name: string, version: number | undefined): void {
    if (version === undefined) this.sql("DELETE FROM current WHERE name = ?").run(name);
    else this.sql("REPLACE INTO current VALUES (?, ?)").run(name, version);
  }

  addRefusal({ draft, problems }: Refusal, author: string | undefined): void {
    const values = [draft.name, this.latest(draft.name), Date.now(), author ?? null];
    this.sql("INSERT INTO refusals VALUES (NULL, ?, ?, ?, ?, ?, ?)").run(
      values,
      JSON.stringify(draft),
      JSON.stringify(problems),
    );
  }

  /** The last draft of one author that was refused since the latest version. */
  lastRefusal(name: string, author: string): Refusal | undefined {
    const query =
      "SELECT draft, problems FROM refusals WHERE name = ? AND after = ? AND author = ? ORDER BY id DESC LIMIT 1";
    const [row] = this.all<Stored<Refusal, "draft" | "problems">>(query, name, this.latest(name), author);
    return row && { draft: JSON.parse(row.draft), problems: JSON.parse(row.problems) };
  }

  addCall(name: string, { version, at, caller, seconds, ok, input }: ToolUse): void {
    const values = [name, version, at, caller, seconds, Number(ok), JSON.stringify(input)];
    this.sql("INSERT INTO calls VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)").run(values);
  }

  /** The last `limit` calls, oldest first. */
  calls(name: string, limit: number): ToolUse[] {
    const query = "SELECT version, at, caller, seconds, ok, input FROM calls WHERE name = ? ORDER BY id DESC LIMIT ?";
    return this.all<Stored<ToolUse, "input">>(query, name, limit)
      .map((row) => ({ ...row, ok: Boolean(row.ok), input: JSON.parse(row.input) }))
      .reverse();
  }

  counts({ name, version }: Skill): { calls: number; failures: number } {
    const count = (table: string): number =>
      this.one<number>(`SELECT count(*) FROM ${table} WHERE name = ? AND version = ?`, name, version)!;
    return { calls: count("calls"), failures: count("failures") };
  }

  addFailure(name: string, { version, input, status, reason }: Omit<ToolFailure, "id" | "at">): number {
    const values = [name, version, Date.now(), JSON.stringify(input), status, reason];
    return Number(
      this.sql("INSERT INTO failures VALUES (NULL, ?, ?, ?, ?, ?, ?, NULL, NULL)").run(values).lastInsertRowid,
    );
  }

  /** Oldest first. One is settled once a version has passed or withdrawn its expected answer. */
  failures(name: string, { unsettled = false } = {}): ToolFailure[] {
    const query = `SELECT id, version, at, input, status, reason, expected FROM failures
      WHERE name = ? ${unsettled ? "AND settled_by IS NULL" : ""} ORDER BY id`;
    return this.all<Stored<ToolFailure, "input" | "expected">>(query, name).map(({ input, expected, ...row }) => ({
      ...row,
      input: JSON.parse(input),
      ...(expected === null ? {} : { expected: JSON.parse(expected) }),
    }));
  }

  setExpected(id: number, json: string): boolean {
    return this.sql("UPDATE failures SET expected = ?, settled_by = NULL WHERE id = ?").run(json, id).changes > 0;
  }

  settle(failures: readonly ToolFailure[], version: number): void {
    const update = this.sql("UPDATE failures SET settled_by = ? WHERE id = ? AND expected = ?");
    for (const { id, expected } of failures) update.run(version, id, JSON.stringify(expected));
  }

  state(name: string): Tree {
    return unpack(this.one<string>("SELECT files FROM states WHERE name = ?", name) ?? "[]");
  }

  setState(name: string, state: Tree): void {
    this.sql("REPLACE INTO states VALUES (?, ?)").run(name, pack(state));
  }

  lastSnapshot(name: string): number {
    return this.one<number>("SELECT max(id) FROM snapshots WHERE name = ?", name) ?? 0;
  }

  addSnapshot(name: string): number {
    return this.exclusively(() => {
      const id = this.lastSnapshot(name) + 1;
      this.sql("INSERT INTO snapshots VALUES (?, ?, ?, ?)").run(name, id, Date.now(), pack(this.state(name)));
      return id;
    });
  }

  snapshot(name: string, id: number): Tree | undefined {
    const files = this.one<string>("SELECT files FROM snapshots WHERE name = ? AND id = ?", name, id);
    return files === undefined ? undefined : unpack(files);
  }

  close(): void {
    this.database.close();
  }

  private all<Row>(query: string, ...values: unknown[]): Row[] {
    if (!this.database.open) throw new Error("The skill library is closed.");
    return this.sql(query).all(values.map((value) => value ?? null)) as Row[];
  }

  private one<T>(query: string, ...values: unknown[]): T | undefined {
    return Object.values(this.all<Record<string, T>>(query, ...values)[0] ?? {})[0] ?? undefined;
  }
}
