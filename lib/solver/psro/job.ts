import { type Assessment, assess, toPolicy } from "../exploitability.js";
import type { Game, SequenceForm } from "../tree/game.js";
import { logSpaced } from "../trace.js";
import type { PsroJob, PsroRecord } from "./loop.js";
import { combineBinary } from "./sources.js";

export const MAX_EPOCHS = 1000;
/** Policies times the game's actions. Each such number is kept twice, which makes this 480 MB. */
const MAX_PROBABILITIES = 30_000_000;

/** The state of PSRO after an epoch. */
export interface PsroPoint {
  /** The number of epochs done. */
  readonly iteration: number;
  /** Of the evaluation meta-solver's mixture. */
  readonly exploitability: number;
  /** The exploitability of the training meta-solver's mixture of the same policies. */
  readonly training: number;
}

/** The course of a run, and the evaluation mixture's policy at its end. */
export interface PsroTrace extends Assessment {
  readonly policy: Float64Array;
  readonly curve: readonly PsroPoint[];
}

/** A run that is measured ten times per factor of ten in epochs. */
export async function psroJob(game: Game, epochs: number, parameters: PsroJob["parameters"] = {}): Promise<PsroJob> {
  const { players, size, firstSet, firstAction, parent, rows, sequences, payoffs } = game.form;
  if (players < 2) throw new Error(`PSRO needs two or more players, and ${game.name} has one.`);
  if (size * (epochs + 1) > MAX_PROBABILITIES) {
    const most = Math.floor(MAX_PROBABILITIES / size) - 1;
    throw new Error(`The populations of ${game.name} would need too much memory: the limit is ${most} epochs.`);
  }
  const form = { players, size, firstSet, firstAction, parent, rows, sequences, payoffs };
  return { form, kernel: await combineBinary(), epochs, stops: logSpaced(epochs), parameters };
}

/** Checks a run's answers, and computes their exploitability. */
export function assessRecord(form: SequenceForm, stops: readonly number[], { answers }: PsroRecord): PsroTrace {
  const judge = (weights: Float64Array): Assessment => assess(form, toPolicy(form, weights));
  const curve = stops.map((iteration, k) => ({
    iteration,
    exploitability: judge(answers[k].evaluation).exploitability,
    training: judge(answers[k].training).exploitability,
  }));
  const policy = toPolicy(form, answers[stops.length - 1].evaluation);
  return { ...assess(form, policy), policy, curve };
}
