import { isAgent } from "../views/agent/source.js";
import { agentViews } from "../views/agent/transcript.js";
import { comparison, comparisonTable, isComparison } from "../views/run/comparison.js";
import { convergence } from "../views/run/convergence.js";
import { exploitability, type Solved } from "../views/games/exploitability.js";
import {
  ablationTable,
  isRuleAblation,
  isRuleComparison,
  standings,
  standingsTable,
} from "../views/games/standings.js";
import { objectView } from "../views/objects.js";
import { isRun } from "../views/run/points.js";
import { isSimplification, simplification } from "../views/run/simplification.js";
import { isDataTable, table } from "../views/shared/table.js";
import { View } from "../views/shared/view.js";
import { newOutput } from "./display.js";
import { isRecord } from "../base/values.js";

/** Shows any value of this library, or a list of them. Outside Jupyter it prints text. Other values are logged. */
export function show(value: unknown): void {
  if (value instanceof Promise) throw new Error("show was given a promise. Is an await missing?");
  const views = viewsOf(value);
  if (views.length === 0) console.log(value);
  for (const view of views) newOutput()(view);
}

function viewsOf(value: unknown): View[] {
  if (value instanceof View) return [value];
  if (isAgent(value)) return agentViews(value);
  if (isRun(value)) return [convergence(value), table(value.elites(), { limit: 5 })];
  if (isComparison(value)) return [comparison(value), comparisonTable(value)];
  if (isSimplification(value)) return [simplification(value)];
  if (isRuleComparison(value)) return [standings(value), standingsTable(value)];
  if (isRuleAblation(value)) return [ablationTable(value)];
  if (isDataTable(value)) return [table(value)];
  if (isSolution(value)) return solutionViews([value]);
  if (typeof value !== "object" || value === null) return [];
  const items: unknown[] = Array.isArray(value) ? value : ArrayBuffer.isView(value) ? [] : Object.values(value);
  if (items.length > 0 && items.every(isRun)) {
    return [
      convergence(
        Object.fromEntries(items.map((run, i) => [Array.isArray(value) ? run.dir : Object.keys(value)[i], run])),
      ),
    ];
  }
  if (Array.isArray(value) && value.length > 0 && value.every(isSolution)) return solutionViews(value);
  return [objectView(value) ?? []].flat();
}

function solutionViews(solutions: Solved[]): View[] {
  const isScalar = ([, field]: [string, unknown]): boolean => ["string", "number"].includes(typeof field);
  const facts = table(solutions.map((solution) => Object.fromEntries(Object.entries(solution).filter(isScalar))));
  return solutions.every(({ curve }) => curve?.length) ? [exploitability(solutions), facts] : [facts];
}

function isSolution(value: unknown): value is Solved {
  return isRecord(value) && typeof value.game === "string" && "exploitability" in value && "nashConv" in value;
}
