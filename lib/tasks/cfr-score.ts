import type { Evaluator } from "../evolution/task.js";
import type { BuiltInGame } from "../solver/catalogue.js";
import { loadGame } from "../solver/load.js";
import { logSpaced } from "../solver/trace.js";
import { traceProgram } from "./rule-program.js";

/** How a rule is scored. `CfrOptions` describes the fields. */
export interface Scoring {
  readonly iterations: number;
  readonly fitness: "log" | "mean";
  readonly floor: number;
  readonly threshold?: number;
}

/** The name of each game's metric. */
export function metricKeys(games: readonly BuiltInGame[]): string[] {
  return games.map(({ label }, k) => {
    const earlier = games.slice(0, k).filter((game) => game.label === label).length;
    return earlier === 0 ? label : `${label}_${earlier + 1}`;
  });
}

/** The score, in words for a model. */
export function describeScore({ fitness, floor }: Scoring): string {
  return fitness === "log" ? `the mean of -log10(max(exploitability, ${floor}))` : "minus the mean exploitability";
}

/** An evaluator that solves each game with the program's rule. */
export function scoreOn(games: readonly BuiltInGame[], { iterations, fitness, floor, threshold }: Scoring): Evaluator {
  const keys = metricKeys(games);
  const stops = threshold === undefined ? [iterations] : logSpaced(iterations);
  const merit = (value: number): number => (fitness === "log" ? -Math.log10(Math.max(value, floor)) : -value);
  return async (program) => {
    const results: [string, number][] = [];
    const effort = { gamesAtThreshold: 0, iterationsToThreshold: 0, nodeVisits: 0 };
    for (const [k, { name }] of games.entries()) {
      const { form, nodes, players } = await loadGame(name);
      const { exploitability, curve } = await traceProgram(program, form, { iterations }, stops);
      results.push([keys[k], exploitability]);
      const reached = curve.find((point) => point.exploitability <= (threshold ?? 0))?.iteration;
      effort.gamesAtThreshold += reached ? 1 : 0;
      effort.iterationsToThreshold += (reached ?? iterations) / games.length;
      effort.nodeVisits += (reached ?? iterations) * players * nodes;
    }
    const solved = (value: number): string => (fitness === "log" && value <= floor ? " (solved)" : "");
    const shown = results.map(([key, value]) => `${key} ${value.toExponential(2)}${solved(value)}`);
    return {
      score: results.reduce((sum, [, value]) => sum + merit(value), 0) / results.length,
      metrics: { ...Object.fromEntries(results), ...(threshold === undefined ? {} : effort) },
      feedback: `Exploitability after ${iterations} iterations: ${shown.join(", ")}.`,
    };
  };
}
