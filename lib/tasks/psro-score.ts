import type { Evaluator } from "../evolution/task/task.js";
import { assessRecord, psroJob } from "../solver/psro/job.js";
import type { TaskGame } from "./cfr-games.js";
import { metricKeys } from "./cfr-score.js";
import { runProgram } from "./psro-program.js";

/** How a meta-solver is scored. `PsroTaskOptions` describes the fields. */
export interface Scoring {
  readonly epochs: number;
  readonly fitness: "log" | "mean";
  readonly threshold?: number;
}

/** A lower exploitability has no better logarithmic score, so that one solved game cannot dominate. */
export const FLOOR = 1e-4;

/** An evaluator that runs PSRO on each game with the program's meta-solvers. */
export function scoreOn(games: readonly TaskGame[], { epochs, fitness, threshold }: Scoring): Evaluator {
  const keys = metricKeys(games);
  return async (program) => {
    const metrics: Record<string, number> = { cost: 0 };
    const effort = { gamesAtThreshold: 0, epochsToThreshold: 0 };
    let score = 0;
    for (const k of games.keys()) {
      const game = await games[k].load();
      const job = { ...(await psroJob(game, epochs)), ...(threshold === undefined && { stops: [epochs] }) };
      const record = await runProgram(program, job);
      const { exploitability, curve } = assessRecord(game.form, job.stops, record);
      score -= (fitness === "log" ? Math.log10(Math.max(exploitability, FLOOR)) : exploitability) / games.length;
      metrics[keys[k]] = exploitability;
      metrics.cost += record.cost;
      const reached = curve.find((point) => point.exploitability <= (threshold ?? 0));
      if (reached) effort.gamesAtThreshold++;
      effort.epochsToThreshold += (reached?.iteration ?? epochs) / games.length;
    }
    const shown = keys.map((key) => `${key} ${metrics[key].toExponential(2)}`).join(", ");
    return {
      score,
      metrics: threshold === undefined ? metrics : { ...metrics, ...effort },
      feedback: `Exploitability after ${epochs} epochs: ${shown}. The meta-solvers read ${metrics.cost} payoffs.`,
    };
  };
}
