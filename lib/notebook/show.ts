import type { RunRecord } from "../evolution/records.js";
import { code } from "../views/code.js";
import { comparison, comparisonTable, isComparison } from "../views/comparison.js";
import { convergence } from "../views/convergence.js";
import { exploitability, type Solved } from "../views/exploitability.js";
import { isSimplification, simplification } from "../views/simplification.js";
import { isCandidate, isDataTable, table } from "../views/table.js";
import { View } from "../views/view.js";
import { newOutput } from "./display.js";

/**
 * Shows a view, a run, a candidate, a list of candidates or other records, an Arquero table or a solution. Outside
 * Jupyter it prints text. Any other value is printed as `console.log` would.
 */
export function show(value: unknown): void {
  if (value instanceof Promise) throw new Error("show was given a promise. Is an await missing?");
  const views = viewsOf(value);
  if (views.length === 0) console.log(value);
  for (const view of views) newOutput()(view);
}

function viewsOf(value: unknown): View[] {
  if (value instanceof View) return [value];
  if (isRun(value)) return [convergence(value), table(value.elites(), { limit: 5 })];
  if (isCandidate(value)) return [code(value)];
  if (isComparison(value)) return [comparison(value), comparisonTable(value)];
  if (isSimplification(value)) return [simplification(value)];
  if (isDataTable(value)) return [table(value)];
  if (isSolution(value)) return solutionViews([value]);
  if (!Array.isArray(value) || !value.every(isRecord)) return [];
  const solutions = (value as unknown[]).filter(isSolution);
  return value.length > 0 && solutions.length === value.length ? solutionViews(solutions) : [table(value)];
}

function solutionViews(solutions: Solved[]): View[] {
  const isScalar = ([, field]: [string, unknown]): boolean => ["string", "number"].includes(typeof field);
  const facts = table(solutions.map((solution) => Object.fromEntries(Object.entries(solution).filter(isScalar))));
  return solutions.every(({ curve }) => curve?.length) ? [exploitability(solutions), facts] : [facts];
}

function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

function isRun(value: unknown): value is RunRecord {
  return isRecord(value) && typeof value.points === "function" && typeof value.elites === "function";
}

function isSolution(value: unknown): value is Solved {
  return isRecord(value) && typeof value.game === "string" && "exploitability" in value && "nashConv" in value;
}
