// The first design is scored before there is a history to hold the account, so that has a file of its own.
import { mkdirSync } from "node:fs";
import { resolve } from "node:path";
import { Account } from "../agent/account.js";
import { Loan, openAccount } from "../evolution/account.js";
import { History } from "../evolution/history/history.js";
import { Budget, type BudgetLimits, changeLimits } from "../models/budget.js";
import type { Model } from "../models/model.js";
import { NOTHING, type Spend } from "../models/spend.js";

/** The one budget of a run of designs and of the agents that it measures. Throws if a model cannot be held to it. */
export function designBudget(dir: string, given: Budget | BudgetLimits | undefined, models: readonly Model[]): Loan {
  if (given instanceof Budget) {
    for (const model of models) given.admit(model);
    return new Loan(given.ledger, true);
  }
  mkdirSync(dir, { recursive: true });
  // Forks use the task after the run has closed, so the file stays open for as long as the task is held.
  const account = new Account(resolve(dir, "budget.db"));
  try {
    const budget = new Loan(account, true);
    const past = recordedBudget(dir) ?? { limits: account.limits(), spent: NOTHING };
    const limits = changeLimits(past.limits, given);
    for (const model of models) budget.admit(model, limits);
    account.exclusively(() => {
      const total = account.total();
      const gap = (unit: keyof Spend): number => Math.max(0, past.spent[unit] - total[unit]);
      account.add({ usd: gap("usd"), tokens: gap("tokens"), calls: gap("calls"), seconds: gap("seconds") });
      account.setLimits(limits);
    });
    return budget;
  } catch (error) {
    account.close();
    throw error;
  }
}

/** A fork, or a run that shared another's budget, has its account only in its history. */
function recordedBudget(dir: string): { limits: BudgetLimits; spent: Spend } | undefined {
  const history = History.find(dir);
  try {
    if (!history?.last("budget")) return undefined;
    const { budget, limits, close } = openAccount(history);
    const { spent } = budget;
    close();
    return { limits, spent };
  } finally {
    history?.close();
  }
}
