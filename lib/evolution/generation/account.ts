import { relative, resolve } from "node:path";
import { Budget, type BudgetLimits } from "../../models/budget/budget.js";
import { Ledger } from "../../models/budget/ledger.js";
import type { Priced } from "../../models/budget/spend.js";
import { ledgerFile } from "../../store/ledger.js";
import { whyReadOnly } from "../../store/read-only.js";
import type { AccountHome, Happening } from "../history/events.js";
import { History } from "../history/history.js";
import { HistoryLedger } from "../history/ledger.js";

/** A run's budget, open. */
export interface Account {
  readonly budget: Budget;
  /** The event that describes the account. */
  describe(): Happening;
  close(): void;
}

/** Makes a new fork spend from the account of its source. */
export function shareAccount(source: History, fork: History, generation: number): void {
  const statement = new HistoryLedger(source).read();
  new HistoryLedger(fork).write(statement);
  fork.append(generation, { kind: "budget", limits: statement.limits, home: homeOf(source, fork) });
}

/** Opens the account that a run has, or the one of a budget that is given, and holds the models to it. */
export function openAccount(history: History, models: readonly Priced[], given?: Budget | BudgetLimits): Account {
  const shared = given instanceof Budget ? given : undefined;
  const { home: stored, other: found } = findHome(history, homeOf(history, history));
  const isJoining = shared !== undefined && shared.ledger.id !== stored.run;
  if (isJoining) found?.close();
  if (isJoining && !shared.terms.lent && new HistoryLedger(history).total().calls > 0) {
    throw new Error(`The run in ${history.dir} has already spent from another budget, so it cannot join this one.`);
  }
  const { home, other } = isJoining
    ? findHome(history, { path: relative(history.path, shared.terms.home ?? history.path), run: shared.ledger.id })
    : { home: stored, other: found };
  // The run that began the account gets every total, so that it has them all if the folders go to another machine.
  const histories = other ? [other, history] : [history];
  const closers = [(): void => other?.close()];
  const close = (): void => closers.splice(0).forEach((each) => each());
  try {
    // A refusal must come before the history gets the totals of an account that it will not join.
    shared?.admit(models);
    const ledger = shared?.ledger ?? Ledger.open(home.run, ledgerFile);
    const writable = histories.filter(({ database }) => !whyReadOnly(database));
    const statements = isJoining ? [] : histories.map((each) => new HistoryLedger(each).read());
    closers.unshift(...writable.map((each) => ledger.keep(new HistoryLedger(each))));
    ledger.catchUp(statements);
    const budget = new Budget(ledger, { ...shared?.terms, lent: false, home: resolve(history.path, home.path) });
    budget.admit(models, given instanceof Budget ? undefined : given);
    return {
      budget,
      describe: () => ({ kind: "budget", limits: budget.limits, home: home.run === history.runId ? null : home }),
      close,
    };
  } catch (error) {
    close();
    throw error;
  }
}

/** The account of a run whose first programs are still being scored. It goes on as that run's own. */
export function openFirstAccount(
  history: History,
  run: string,
  given?: BudgetLimits,
): Pick<Account, "budget" | "close"> {
  const [ledger, copy] = [Ledger.open(run, ledgerFile), new HistoryLedger(history)];
  const statement = copy.read();
  const close = ledger.keep(copy);
  // An earlier attempt may have paid before it failed.
  ledger.catchUp([statement]);
  const budget = new Budget(ledger);
  budget.admit([], given);
  return { budget, close };
}

/** The account that `source` draws on, as seen from `history`. */
function homeOf(source: History, history: History): AccountHome {
  const home = source.last("budget")?.home;
  return { path: relative(history.path, resolve(source.path, home?.path ?? ".")), run: home?.run ?? source.runId };
}

/** The other run that began the account, if it is still in its place. It may itself have joined another since. */
function findHome(history: History, home: AccountHome): { home: AccountHome; other?: History } {
  const other = home.run === history.runId ? undefined : History.find(resolve(history.path, home.path));
  if (other?.runId === home.run && !other.last("budget")?.home) return { home, other };
  const next = other?.runId === home.run && homeOf(other, history);
  other?.close();
  return next ? findHome(history, next) : { home };
}
