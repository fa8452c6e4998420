import { costOf } from "../../models/budget/spend.js";
import type { Model, ModelReply, ModelRequest } from "../../models/model.js";
import type { statements } from "../../store/database.js";

/** What an evaluator asked a model, and the reply. */
export interface Consultation {
  readonly at: string;
  readonly model: string;
  readonly request: ModelRequest;
  readonly reply: ModelReply;
}

/** The replies that a history's scores rest on. */
export class Consultations {
  constructor(private readonly sql: ReturnType<typeof statements>) {}

  add(key: string, model: Model, request: ModelRequest, reply: ModelReply): void {
    const { tokens, usd } = costOf(model, reply.usage ?? { input: 0, output: 0 });
    const row = [key, new Date().toISOString(), model.name, JSON.stringify(request), JSON.stringify(reply)];
    this.sql("INSERT OR IGNORE INTO consultations VALUES (?, ?, ?, ?, ?, ?, ?)").run(
      ...row,
      tokens,
      model.price ? usd : null,
    );
  }

  /** What all of them took, and how many had no known price. */
  total(): { calls: number; tokens: number; usd: number; unpriced: number } {
    const sums = "count(*) AS calls, total(tokens) AS tokens, total(usd) AS usd, count(*) - count(usd) AS unpriced";
    return this.sql(`SELECT ${sums} FROM consultations`).get() as ReturnType<Consultations["total"]>;
  }

  reply(key: string): ModelReply | undefined {
    const text = this.sql("SELECT reply FROM consultations WHERE key = ?").pluck().get(key) as string | undefined;
    return text === undefined ? undefined : JSON.parse(text);
  }

  list(): Consultation[] {
    const query = "SELECT at, model, request, reply FROM consultations ORDER BY rowid";
    const rows = this.sql(query).all() as Record<keyof Consultation, string>[];
    return rows.map((row) => ({ ...row, request: JSON.parse(row.request), reply: JSON.parse(row.reply) }));
  }
}
