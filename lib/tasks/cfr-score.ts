import type { Evaluator } from "../evolution/task/task.js";
import { logSpaced, type Trace } from "../solver/trace.js";
import type { TaskGame } from "./cfr-games.js";
import { traceProgram } from "./rule-program.js";

/** How a rule is scored. `CfrOptions` describes the fields. */
export interface Scoring {
  readonly iterations: number;
  readonly fitness: "log" | "mean";
  readonly floor: number;
  readonly threshold?: number;
}

/** Nodes times iterations, above which a solve gains more from code compiled for it than the compiling costs. */
const LONG_SOLVE = 5e6;

/** The name of each game's metric. */
export function metricKeys(games: readonly Pick<TaskGame, "label">[]): string[] {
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
export function scoreOn(games: readonly TaskGame[], { iterations, fitness, floor, threshold }: Scoring): Evaluator {
  const keys = metricKeys(games);
  const stops = threshold === undefined ? [iterations] : logSpaced(iterations);
  const merit = (value: number): number => (fitness === "log" ? -Math.log10(Math.max(value, floor)) : -value);
  const largestFirst = [...games.keys()].sort((a, b) => games[b].nodes - games[a].nodes);
  // The JIT makes its best code for the first game that it meets, unless that was rehearsed.
  const long = games[largestFirst[0]].nodes * iterations > LONG_SOLVE;
  const order = long ? largestFirst : [...games.keys()];
  return async (program) => {
    const traces: Trace[] = [];
    for (const k of order) {
      const rehearse = !long && games.length > 1 && k === order[0];
      traces[k] = await traceProgram(program, (await games[k].load()).form, { iterations, rehearse }, stops);
    }
    const results = traces.map(({ exploitability }, k) => [keys[k], exploitability] as const);
    const effort = { gamesAtThreshold: 0, iterationsToThreshold: 0, nodeVisits: 0 };
    for (const [k, { curve }] of traces.entries()) {
      const { nodes, players } = await games[k].load();
      const reached = curve.find((point) => point.exploitability <= (threshold ?? 0))?.iteration;
      effort.gamesAtThreshold += reached ? 1 : 0;
      effort.iterationsToThreshold += (reached ?? iterations) / games.length;
      effort.nodeVisits += (reached ?? iterations) * players * nodes;
    }
    const solved = (value: number): string => (fitness === "log" && value <= floor ? " (solved)" : "");
    const shown = results.map(([key, value]) => `${key} ${value.toExponential(2)}${solved(value)}`);
    const idle = traces.some(({ averaged }) => averaged) ? "" : " The rule added nothing to its average in that time.";
    return {
      score: results.reduce((sum, [, value]) => sum + merit(value), 0) / results.length,
      metrics: { ...Object.fromEntries(results), ...(threshold === undefined ? {} : effort) },
      feedback: `Exploitability after ${iterations} iterations: ${shown.join(", ")}.${idle}`,
    };
  };
}
