import { availableParallelism } from "node:os";
import pLimit from "p-limit";
import { toFiles } from "../../evolution/program/source.js";
import { type Files, type Program, ProgramError } from "../../sandbox/program.js";
import { Sandbox } from "../../sandbox/typescript/sandbox.js";
import type { SequenceForm } from "../../solver/tree/game.js";
import type { TaskGame } from "../cfr-games.js";
import { solverHarness, solverLimits, traceProgram } from "../rule-program.js";

/** The solves to make with one rule. */
export interface Plan {
  readonly games: readonly TaskGame[];
  /** The iterations at which exploitability is measured, rising. The last is the planned number. */
  readonly stops: readonly number[];
}

/** Exploitability by game and stop. */
export type Curves = readonly (readonly number[])[];

/** The game as another machine might have rounded it: every payoff is moved by about `units` of its last bit. */
function nudged(form: SequenceForm, units: number): SequenceForm {
  const move = (payoff: number): number => payoff * (1 + units * Number.EPSILON);
  return units === 0 ? form : { ...form, payoffs: form.payoffs.map(move), tileWeights: form.tileWeights.map(move) };
}

/** Solves each game with a rule that is loaded beside `solverHarness`. */
export async function measure(program: Program, { games, stops }: Plan, rounding: number): Promise<Curves> {
  const curves: number[][] = [];
  for (const game of games) {
    const form = nudged((await game.load()).form, rounding);
    // Rehearsed, so that the JIT compiles the rule once for all the games.
    const settings = { iterations: stops.at(-1)!, rehearse: curves.length === 0 && games.length > 1 };
    const { curve } = await traceProgram(program, form, settings, stops).catch((error: unknown) => {
      throw error instanceof ProgramError
        ? new ProgramError(error.status, `${error.message} (on ${game.label})`)
        : error;
    });
    curves.push(curve.map(({ exploitability }) => exploitability));
  }
  return curves;
}

/** Measures a rule's text in a fresh context, so that it remembers no other rounding of the games. */
export type MeasureText = (text: string | Files, plan: Plan, rounding: number) => Promise<Curves>;

/** Lends `work` a sandbox with a process for each core. */
export async function measuring<T>(signal: AbortSignal, work: (measureText: MeasureText) => Promise<T>): Promise<T> {
  const sandbox = new Sandbox({ workers: availableParallelism() });
  const onFreeCore = pLimit(availableParallelism());
  try {
    return await work(async (text, plan, rounding) => {
      const nodes = plan.games.reduce((sum, game) => sum + game.nodes, 0);
      const source = { entry: "main.ts", files: toFiles(text, "main.ts", "The rule") };
      const job = { source, harness: solverHarness(), limits: solverLimits(nodes, plan.stops.at(-1)!) };
      return onFreeCore(() => sandbox.run(job, (program) => measure(program, plan, rounding), signal));
    });
  } finally {
    onFreeCore.clearQueue();
    await sandbox.close();
  }
}
