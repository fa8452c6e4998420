// The first design is scored before there is a history to name the account, so the folder has a file that does.
import { mkdirSync } from "node:fs";
import { resolve } from "node:path";
import { Account } from "../agent/history/account.js";
import { openAccount } from "../evolution/generation/account.js";
import { History } from "../evolution/history/history.js";
import { Budget, type BudgetLimits } from "../models/budget/budget.js";
import type { Model } from "../models/model.js";

/** The one budget of a run of designs and of the agents that it measures. Throws if a model cannot be held to it. */
export function designBudget(dir: string, given: Budget | BudgetLimits | undefined, models: readonly Model[]): Budget {
  mkdirSync(dir, { recursive: true });
  // Forks use the task after the run has closed, so the file stays open for as long as the process.
  const account = new Account(resolve(dir, "budget.db"));
  const history = given instanceof Budget ? undefined : History.find(dir);
  try {
    if (given instanceof Budget || !history?.last("budget")) return account.budget(models, given).child();
    // A fork, or a run that shared another's budget, has its account named in its history.
    const recorded = openAccount(history, []);
    try {
      if (!history.last("budget")!.home) recorded.budget.ledger.catchUp([account.read()]);
      recorded.budget.admit(models, given);
      return account.budget([], recorded.budget).child();
    } finally {
      recorded.close();
    }
  } catch (error) {
    account.close();
    throw error;
  } finally {
    history?.close();
  }
}
