import type { ModelReply, ModelRequest } from "../../models/model.js";
import type { statements } from "../../store/database.js";

/** One attempt to get a reply from a model. */
export interface Exchange {
  readonly generation: number;
  readonly slot: number;
  readonly at: string;
  readonly model: string;
  /** The reply's outcome, or the kind of error: `rate-limited`, `server`, `connection` and others. */
  readonly outcome: string;
  readonly error: string | null;
  readonly request: ModelRequest;
  readonly reply: ModelReply | null;
  /** Why the reply could not be used, if it could not. */
  readonly rejection: string | null;
}

type Row = Omit<Exchange, "request" | "reply"> & { request: string; reply: string | null };

const SELECT = `SELECT generation, slot, at, model, outcome, error, request, reply, reason AS rejection
                FROM exchanges LEFT JOIN rejections ON exchange = seq`;

/** The prompts and replies of a history. Each is stored as it arrives, before its generation completes. */
export class Exchanges {
  constructor(private readonly sql: ReturnType<typeof statements>) {}

  /** Returns the exchange's number. */
  add(key: string, exchange: Omit<Exchange, "at" | "rejection">): number {
    const { request, reply } = exchange;
    const text = { request: JSON.stringify(request), reply: reply && JSON.stringify(reply) };
    const { lastInsertRowid } = this.sql(
      `INSERT INTO exchanges (generation, slot, key, at, model, outcome, error, request, reply)
       VALUES (@generation, @slot, @key, @at, @model, @outcome, @error, @request, @reply)`,
    ).run({ ...exchange, ...text, key, at: new Date().toISOString() });
    return Number(lastInsertRowid);
  }

  /** The recorded attempts at one request of one slot, in order. */
  attempts(generation: number, slot: number, key: string): { seq: number; reply: ModelReply | null }[] {
    const rows = this.sql(
      "SELECT seq, reply FROM exchanges WHERE generation = ? AND slot = ? AND key = ? ORDER BY seq",
    ).all(generation, slot, key) as { seq: number; reply: string | null }[];
    return rows.map(({ seq, reply }) => ({ seq, reply: reply === null ? null : JSON.parse(reply) }));
  }

  reject(seq: number, reason: string): void {
    this.sql("INSERT OR IGNORE INTO rejections VALUES (?, ?)").run(seq, reason);
  }

  /** The exchanges that led to a candidate, or all of them. */
  list(candidateId?: string): Exchange[] {
    const rows =
      candidateId === undefined
        ? this.sql(`${SELECT} ORDER BY seq`).all()
        : this.sql(
            `${SELECT} WHERE seq IN (SELECT value FROM json_each((SELECT exchanges FROM candidates WHERE id = ?)))
             ORDER BY seq`,
          ).all(candidateId);
    return (rows as Row[]).map((row) => ({
      ...row,
      request: JSON.parse(row.request),
      reply: row.reply === null ? null : JSON.parse(row.reply),
    }));
  }
}
