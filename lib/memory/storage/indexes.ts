import { attempt } from "../../base/values.js";
import { type Database, statements, unflushed } from "../../store/database.js";
import type { Indexes } from "./store.js";

/** An index holds the words of erased facts, so whatever raises a project's epoch drops its indexes. */
export const INDEX_TABLE = `CREATE TABLE indexes (
    project TEXT NOT NULL, name TEXT NOT NULL, part TEXT NOT NULL, bytes BLOB NOT NULL, UNIQUE (project, name, part));
  CREATE TRIGGER indexes_go AFTER UPDATE OF epoch ON projects BEGIN DELETE FROM indexes WHERE project = new.project; END;`;

export function sqliteIndexes(database: Database, project: string): Indexes {
  const sql = statements(database);
  const CURRENT = "SELECT 1 FROM projects WHERE project = ? AND epoch = ?";
  return {
    read(name, epoch) {
      const query = sql(`SELECT part, bytes FROM indexes WHERE project = ? AND name = ? AND EXISTS (${CURRENT})`);
      const rows = query.all(project, name, project, epoch) as { part: string; bytes: Uint8Array }[];
      return Object.fromEntries(rows.map(({ part, bytes }) => [part, bytes]));
    },
    write(name, epoch, parts) {
      const replace = database.transaction(() => {
        if (!sql(CURRENT).get(project, epoch)) return;
        for (const [part, { buffer, byteOffset, length }] of Object.entries(parts)) {
          const bytes = length > 0 ? Buffer.from(buffer, byteOffset, length) : Buffer.alloc(0);
          sql("INSERT OR REPLACE INTO indexes VALUES (?, ?, ?, ?)").run(project, name, part, bytes);
        }
      });
      // A full disk or a read-only file must not fail a search, nor a write whose facts are already stored.
      attempt(() => unflushed(database, () => replace.immediate()));
    },
  };
}
