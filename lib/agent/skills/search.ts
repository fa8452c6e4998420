import { connect } from "../../store/database.js";

interface Entry {
  readonly name: string;
  readonly description: string;
  readonly instructions?: string;
}

const COMMON = new Set(
  "a an and are as at by for from how i in into is it of on or that the this to what with".split(" "),
);

/** The entries that share a word with the query, best first: BM25 over stems, with names counting most. */
export function search<T extends Entry>(entries: readonly T[], query: string, limit: number): T[] {
  const words = [...new Set(query.toLowerCase().match(/[\p{L}\p{N}]+/gu))].filter((word) => !COMMON.has(word));
  if (words.length === 0) return query.trim() ? [] : entries.slice(0, limit);
  const index = connect(":memory:");
  try {
    index.exec(
      "CREATE VIRTUAL TABLE entries USING fts5(name, description, instructions, tokenize = 'porter unicode61')",
    );
    const insert = index.prepare("INSERT INTO entries (rowid, name, description, instructions) VALUES (?, ?, ?, ?)");
    index.transaction(() =>
      entries.forEach(({ name, description, instructions = "" }, row) =>
        insert.run(row, name, description, instructions),
      ),
    )();
    const match = words.slice(0, 64).map((word) => `"${word}"`);
    const rows = index
      .prepare("SELECT rowid FROM entries WHERE entries MATCH ? ORDER BY bm25(entries, 6, 3, 1), rowid LIMIT ?")
      .pluck()
      .all(match.join(" OR "), limit) as number[];
    return rows.map((row) => entries[row]);
  } finally {
    index.close();
  }
}
