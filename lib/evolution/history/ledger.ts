import type { Copy, Statement } from "../../models/budget/ledger.js";
import { NOTHING, type Spend } from "../../models/budget/spend.js";
import type { History } from "./history.js";

/** A history's copy of its account. Each row holds the totals so far, so reading them takes one row. */
export class HistoryLedger implements Copy {
  constructor(private readonly history: History) {}

  read(): Statement {
    const last = this.history.sql("SELECT usd, tokens, calls, seconds, limits FROM ledger ORDER BY seq DESC LIMIT 1");
    const { limits = "{}", ...spent } = (last.get() ?? NOTHING) as Spend & { limits?: string };
    return { spent, limits: JSON.parse(limits) };
  }

  write({ spent, limits }: Statement): void {
    const row = { ...spent, limits: JSON.stringify(limits) };
    this.history.sql("INSERT INTO ledger VALUES (NULL, @usd, @tokens, @calls, @seconds, @limits)").run(row);
  }

  total(): Spend {
    return this.read().spent;
  }
}
