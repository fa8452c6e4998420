import type { BudgetLimits, Ledger } from "../../models/budget.js";
import { NOTHING, type Spend } from "../../models/spend.js";
import { whyReadOnly } from "../../store/read-only.js";
import type { History } from "./history.js";

/** A budget's account in a history. Each row holds the totals so far, so reading them takes one row. */
export class HistoryLedger implements Ledger {
  readonly home: History;

  /**
   * @param home The history that holds the account, which forks share. One that is read-only counts as lost.
   * @param own The history of the run that spends. It gets a copy of the account, to go on with if `home` is lost.
   */
  constructor(
    home: History,
    readonly own: History = home,
  ) {
    this.home = home !== own && whyReadOnly(home.database) ? own : home;
  }

  get id(): string {
    return this.home.path;
  }

  limits(): BudgetLimits {
    return JSON.parse(
      (this.home.sql("SELECT limits FROM ledger ORDER BY seq DESC LIMIT 1").pluck().get() as string) ?? "{}",
    );
  }

  total(): Spend {
    const last = this.home.sql("SELECT usd, tokens, calls, seconds FROM ledger ORDER BY seq DESC LIMIT 1").get();
    return (last as Spend | undefined) ?? NOTHING;
  }

  add(amount: Spend, limits?: BudgetLimits): void {
    this.exclusively(() => {
      const total = this.total();
      const sums = (Object.keys(NOTHING) as (keyof Spend)[]).map((key) => [key, Math.max(0, total[key] + amount[key])]);
      const row = { ...Object.fromEntries(sums), limits: JSON.stringify(limits ?? this.limits()) };
      for (const history of new Set([this.home, this.own])) {
        history.sql("INSERT INTO ledger VALUES (NULL, @usd, @tokens, @calls, @seconds, @limits)").run(row);
      }
    });
  }

  exclusively<T>(work: () => T): T {
    return this.home.transaction(work);
  }
}
