import { relative, resolve } from "node:path";
import { Budget, type BudgetLimits } from "../models/budget.js";
import { NOTHING } from "../models/spend.js";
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

/** Where the account that `source` draws on is, as seen from `history`. */
export function homeOf(source: History, history: History): AccountHome {
  const home = source.last("budget")?.home;
  return { path: relative(history.path, resolve(source.path, home?.path ?? ".")), run: home?.run ?? source.runId };
}

/** Opens the account that a run has, or another run's if its budget is given. New limits replace those stored. */
export function openAccount(history: History, given?: Budget | BudgetLimits): Account {
  const shared = given instanceof Budget ? homeOf((given.ledger as HistoryLedger).own, history) : undefined;
  let home = shared ?? history.last("budget")?.home ?? null;
  if (home?.run === history.runId) home = null;
  const other = home ? findHome(history, home) : undefined;
  const ledger = new HistoryLedger(other ?? history, history);
  const limits = given instanceof Budget || given === undefined ? ledger.limits() : JSON.parse(JSON.stringify(given));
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
