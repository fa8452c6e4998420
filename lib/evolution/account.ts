import { relative, resolve } from "node:path";
import { Budget, type BudgetLimits, type Ledger, changeLimits, observed } from "../models/budget.js";
import { NOTHING, type Spend } from "../models/spend.js";
import type { AccountHome, Happening } from "./history/events.js";
import { History } from "./history/history.js";
import { HistoryLedger } from "./history/ledger.js";

/** A run's budget, open. */
export interface Account {
  readonly budget: Budget;
  /** The limits that will hold once `commit` is called. */
  readonly limits: BudgetLimits;
  /** Stores the limits, and returns the event that describes the account. */
  commit(): Happening;
  close(): void;
}

/** A budget whose account is kept by something other than a run, such as an agent. */
export class Loan extends Budget {
  /** @param timed False if the lender's own clock runs meanwhile, so that no second is counted twice. */
  constructor(
    ledger: Ledger,
    readonly timed: boolean,
  ) {
    super(ledger);
  }

  /** @internal */
  override startClock(onEnd: (error: unknown) => void): () => void {
    return this.timed ? super.startClock(onEnd) : () => {};
  }
}

/** Where the account that `source` draws on is, as seen from `history`. */
export function homeOf(source: History, history: History): AccountHome {
  const home = source.last("budget")?.home;
  return { path: relative(history.path, resolve(source.path, home?.path ?? ".")), run: home?.run ?? source.runId };
}

/** Opens the account that a run has, or another run's if its budget is given. Limits that are given replace their own kind. */
export function openAccount(history: History, given?: Budget | BudgetLimits): Account {
  if (given instanceof Loan) return borrow(history, given);
  const stored = history.last("budget")?.home ?? null;
  let home = given instanceof Budget ? homeToJoin(history, given, stored) : stored;
  let other = home && home.run !== history.runId ? findHome(history, home) : undefined;
  // The home may itself have joined another account since.
  while (other?.last("budget")?.home) {
    home = homeOf(other, history);
    other.close();
    other = home.run === history.runId ? undefined : findHome(history, home);
  }
  const ledger = new HistoryLedger(other ?? history, history);
  const limits = changeLimits(ledger.limits(), given instanceof Budget ? undefined : given);
  return {
    budget: new Budget(ledger),
    limits,
    commit() {
      if (other || JSON.stringify(limits) !== JSON.stringify(ledger.limits())) ledger.add(NOTHING, limits);
      return { kind: "budget", limits, home: other ? home : null };
    },
    close: () => other?.close(),
  };
}

/** The history gets a copy of the lender's account, to go on with if it is reopened without the loan. */
function borrow(history: History, { ledger: lender, timed }: Loan): Account {
  const own = new HistoryLedger(history);
  const copy = (): void => {
    const [total, copied] = [lender.total(), own.total()];
    const gaps = (Object.keys(NOTHING) as (keyof Spend)[]).map((unit) => [unit, total[unit] - copied[unit]]);
    own.add(Object.fromEntries(gaps), lender.limits());
  };
  const limits = lender.limits();
  return {
    budget: new Loan(observed(lender, copy), timed),
    limits,
    commit() {
      copy();
      return { kind: "budget", limits, home: null };
    },
    close() {},
  };
}

function homeToJoin(history: History, budget: Budget, stored: AccountHome | null): AccountHome {
  const { own } = budget.ledger as HistoryLedger;
  if (!own.database.open) throw new Error(`The run in ${own.dir} is closed. Open it again to share its budget.`);
  const home = homeOf(own, history);
  if (home.run !== (stored?.run ?? history.runId) && new HistoryLedger(history).total().calls > 0) {
    throw new Error(`The run in ${history.dir} has already spent from another budget, so it cannot join this one.`);
  }
  return home;
}

function findHome(history: History, { path, run }: AccountHome): History | undefined {
  const found = History.find(resolve(history.path, path));
  if (found?.runId === run) return found;
  found?.close();
  if (Object.keys(new HistoryLedger(history).limits()).length > 0) {
    console.warn(
      `evosage: the run in ${history.dir} shared its budget with the run at ${path}, which is no longer there. ` +
        "It goes on from its own copy of the account.",
    );
  }
  return undefined;
}
