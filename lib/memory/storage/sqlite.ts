import { dirname } from "node:path";
import { makeFolders } from "../../base/files.js";
import { type Database, type Format, openDatabase, statements } from "../../store/database.js";
import { INDEX_TABLE, sqliteIndexes } from "./indexes.js";
import type { Head, Indexes, Kind, Link, Node, Premise, Store, StoredNode, Vector } from "./store.js";
import { EMPTY, mustHave, toBytes, toFloats } from "./store.js";

const FORMAT: Format = {
  name: "memory",
  applicationId: 0x45564d45,
  migrations: [
    `CREATE TABLE projects (
       project TEXT PRIMARY KEY, epoch INTEGER NOT NULL DEFAULT 0, unscrubbed INTEGER NOT NULL DEFAULT 0, embedding TEXT);
     CREATE TABLE nodes (
       seq INTEGER PRIMARY KEY AUTOINCREMENT, project TEXT NOT NULL, id TEXT NOT NULL, kind TEXT NOT NULL,
       text TEXT NOT NULL, fields TEXT NOT NULL, UNIQUE (project, id));
     CREATE INDEX nodes_by_kind ON nodes (project, kind);
     CREATE TRIGGER nodes_no_update BEFORE UPDATE ON nodes BEGIN SELECT RAISE(ABORT, 'a node never changes'); END;
     CREATE TABLE links (
       node INTEGER NOT NULL REFERENCES nodes ON DELETE CASCADE, position INTEGER NOT NULL, type TEXT NOT NULL,
       target TEXT NOT NULL, PRIMARY KEY (node, position)) WITHOUT ROWID;
     CREATE INDEX links_by_target ON links (target, type);
     CREATE TABLE vectors (
       seq INTEGER PRIMARY KEY AUTOINCREMENT, node INTEGER NOT NULL UNIQUE REFERENCES nodes ON DELETE CASCADE,
       vector BLOB NOT NULL);`,
    "-- The tables stay. Nodes may have the flags placed and repeat and the link ends-with, which version 1 misreads.",
    INDEX_TABLE,
  ],
};

const NODES = `SELECT seq, id, kind, text, fields,
  (SELECT json_group_array(json_object('type', type, 'to', target)) FROM links WHERE node = seq) AS links FROM nodes`;
const LIST = "(SELECT value FROM json_each(?))";
/** How long to wait for other processes, in milliseconds. */
const PATIENCE = 30_000;

function open(path: string): Database {
  makeFolders(dirname(path));
  for (const deadline = Date.now() + PATIENCE; ;) {
    try {
      return openDatabase(path, FORMAT);
    } catch (error) {
      // When two processes create a file at once, SQLite turns one away without waiting.
      const { code } = (error as Error).cause as { code?: string };
      if (!code?.startsWith("SQLITE_BUSY") || Date.now() > deadline) throw error;
    }
  }
}

/** A project in a SQLite file, which any number of processes may have open. */
export class SqliteStore implements Store {
  readonly indexes?: Indexes;
  readonly #database: Database;
  readonly #prepared: ReturnType<typeof statements>;

  constructor(
    path: string,
    readonly project: string,
  ) {
    this.#database = open(path);
    this.#database.pragma("foreign_keys = ON");
    this.#prepared = statements(this.#database);
    if (path !== ":memory:") this.indexes = sqliteIndexes(this.#database, project);
    // A process may have been killed in the middle of an erasure.
    if (this.#sql("SELECT 1 FROM projects WHERE unscrubbed").get()) this.#scrub();
  }

  async head(): Promise<Head> {
    const sql = "SELECT epoch, embedding, (SELECT max(seq) FROM nodes) AS last FROM projects WHERE project = ?";
    const row = this.#sql(sql).get(this.project);
    return (row as Head | undefined) ?? EMPTY;
  }

  async append(nodes: readonly Node[], { needs = [], quiet }: Premise = {}): Promise<number> {
    const insert = this.#sql("INSERT OR IGNORE INTO nodes (project, id, kind, text, fields) VALUES (?, ?, ?, ?, ?)");
    const link = this.#sql("INSERT INTO links VALUES (?, ?, ?, ?)");
    const present = this.#sql(`SELECT id FROM nodes WHERE project = ? AND id IN ${LIST}`);
    return this.#write(() => {
      if (needs.length > 0) mustHave(present.all(this.project, JSON.stringify(needs)) as Node[], needs);
      if (quiet && this.#nodes("project = ? AND kind = 'fact' AND seq > ?", quiet.seq).some(quiet.matters)) return 0;
      let written = 0;
      for (const { id, kind, text, fields, links } of nodes) {
        const { changes, lastInsertRowid } = insert.run(this.project, id, kind, text, JSON.stringify(fields));
        if (changes) links.forEach(({ type, to }, position) => link.run(lastInsertRowid, position, type, to));
        written += changes;
      }
      return written;
    });
  }

  async scan(kind: Kind, after: number, limit: number): Promise<StoredNode[]> {
    return this.#nodes("project = ? AND kind = ? AND seq > ? ORDER BY seq LIMIT ?", kind, after, limit);
  }

  async get(ids: readonly string[]): Promise<StoredNode[]> {
    return this.#nodes(`project = ? AND id IN ${LIST} ORDER BY +seq`, JSON.stringify(ids));
  }

  async linkedTo(ids: readonly string[], types: readonly string[], after = 0): Promise<StoredNode[]> {
    const sources = `SELECT node FROM links WHERE target IN ${LIST} AND type IN ${LIST} AND node > ?`;
    // The plus keeps the planner from reading the whole project through its index.
    return this.#nodes(
      `+project = ? AND seq IN (${sources}) ORDER BY seq`,
      JSON.stringify(ids),
      JSON.stringify(types),
      after,
    );
  }

  async dangling(): Promise<(Link & { from: string })[]> {
    return this.#sql(
      `SELECT id AS "from", type, target AS "to" FROM links JOIN nodes AS n ON seq = node WHERE project = ?
       AND NOT EXISTS (SELECT 1 FROM nodes WHERE project = n.project AND id = target) ORDER BY node, position`,
    ).all(this.project) as (Link & { from: string })[];
  }

  async remove(ids: readonly string[], binding: readonly string[]): Promise<boolean> {
    const [list, { project }] = [JSON.stringify(ids), this];
    const stays = this.#sql(
      `SELECT 1 FROM links CROSS JOIN nodes ON seq = node
       WHERE target IN ${LIST} AND type IN ${LIST} AND project = ? AND id NOT IN ${LIST}`,
    );
    const removed = this.#write(() => {
      if (stays.get(list, JSON.stringify(binding), project, list)) return false;
      const owner = "(SELECT project FROM nodes WHERE seq = node)";
      this.#sql(`DELETE FROM links WHERE target IN ${LIST} AND ${owner} = ?`).run(list, project);
      this.#sql(`DELETE FROM nodes WHERE id IN ${LIST} AND project = ?`).run(list, project);
      this.#sql("UPDATE projects SET epoch = epoch + 1, unscrubbed = 1 WHERE project = ?").run(project);
      return true;
    });
    if (!removed || this.#scrub()) return removed;
    throw new Error(
      "The items are erased, but another program is reading the file, so their bytes are still in its log. " +
        "Close that program and open the memory again to finish.",
    );
  }

  async swapEmbedding(from: string | null, to: string): Promise<void> {
    this.#write(() => {
      const swap = this.#sql(
        "UPDATE projects SET embedding = ?, epoch = epoch + 1 WHERE project = ? AND embedding IS ?",
      );
      if (!swap.run(to, this.project, from).changes) return;
      this.#sql("DELETE FROM vectors WHERE node IN (SELECT seq FROM nodes WHERE project = ?)").run(this.project);
    });
  }

  async addVectors(embedding: string, vectors: readonly Vector[]): Promise<void> {
    const insert = this.#sql(
      "INSERT OR IGNORE INTO vectors (node, vector) SELECT seq, ? FROM nodes WHERE project = ? AND id = ?",
    );
    this.#write(() => {
      if (!this.#sql("SELECT 1 FROM projects WHERE project = ? AND embedding = ?").get(this.project, embedding)) return;
      for (const { id, values } of vectors) insert.run(toBytes(values), this.project, id);
    });
  }

  async vectors(after: number, limit: number): Promise<(Vector & { seq: number })[]> {
    const rows = this.#sql(
      `SELECT v.seq, id, vector FROM vectors AS v CROSS JOIN nodes AS n ON n.seq = node
       WHERE project = ? AND v.seq > ? ORDER BY v.seq LIMIT ?`,
    ).all(this.project, after, limit) as { seq: number; id: string; vector: Buffer }[];
    return rows.map(({ seq, id, vector }) => ({ seq, id, values: toFloats(vector) }));
  }

  async projects(): Promise<string[]> {
    return this.#sql("SELECT project FROM projects ORDER BY project").pluck().all() as string[];
  }

  async close(): Promise<void> {
    this.#database.close();
  }

  #sql(sql: string): ReturnType<ReturnType<typeof statements>> {
    if (!this.#database.open) throw new Error("This memory is closed.");
    return this.#prepared(sql);
  }

  #nodes(where: string, ...values: unknown[]): StoredNode[] {
    type Row = Omit<StoredNode, "fields" | "links"> & { fields: string; links: string };
    const rows = this.#sql(`${NODES} WHERE ${where}`).all(this.project, ...values) as Row[];
    return rows.map((row) => ({ ...row, fields: JSON.parse(row.fields), links: JSON.parse(row.links) }));
  }

  #write<T>(work: () => T): T {
    const register = this.#sql("INSERT OR IGNORE INTO projects (project) VALUES (?)");
    return this.#database.transaction(() => (register.run(this.project), work())).immediate();
  }

  /** Deleted rows linger in free pages, in the gaps of live ones and in the log. Rewriting the file leaves none. */
  #scrub(): boolean {
    const pending = this.#sql("SELECT project, epoch FROM projects WHERE unscrubbed").raw().all();
    this.#database.exec("VACUUM");
    const deadline = Date.now() + PATIENCE;
    // While another process is making a checkpoint, SQLite turns this one away without waiting.
    while (this.#database.pragma("wal_checkpoint(TRUNCATE)", { simple: true }) !== 0) {
      if (Date.now() > deadline) return false;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 5);
    }
    for (const row of pending) this.#sql("UPDATE projects SET unscrubbed = 0 WHERE project = ? AND epoch = ?").run(row);
    return true;
  }
}
