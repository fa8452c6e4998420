import type { BudgetLimits } from "../../models/budget.js";

/** The limits after a reopening: those that are left out stay in force, and `{}` lifts them all. */
export function changeLimits(stored: BudgetLimits, given?: BudgetLimits): BudgetLimits {
  if (given && Object.keys(given).length === 0) return {};
  return { ...stored, ...Object.fromEntries(Object.entries(given ?? {}).filter(([, limit]) => limit !== undefined)) };
}
