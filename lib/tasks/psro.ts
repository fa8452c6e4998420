import { z } from "zod";
import { parseOptions } from "../base/options.js";
import type { Task } from "../evolution/task/task.js";
import { defineTask } from "../evolution/define-task.js";
import type { GameSource } from "../solver/load.js";
import { MAX_EPOCHS } from "../solver/psro/job.js";
import { findMetaSolver, metaSolvers } from "../solver/psro/meta-solvers.js";
import { psroHarness } from "../solver/psro/sources.js";
import { isRuleText } from "../solver/rules.js";
import { dice, goofspiel, kuhn, leduc, splitGames } from "./cfr-games.js";
import { metricKeys } from "./cfr-score.js";
import { psroLimits } from "./psro-program.js";
import { FLOOR, type Scoring, scoreOn } from "./psro-score.js";

export interface PsroTaskOptions {
  /** The defaults of the other options: `quick` (default), or `paper` for the search of Li et al. (2026). */
  readonly setting?: "quick" | "paper";
  /**
   * The training games, as `psro` takes them. Default: 3-player Kuhn, Leduc and Goofspiel 4, and in the paper's
   * setting also Liar's Dice 5.
   */
  readonly games?: readonly GameSource[];
  /**
   * Games that never steer selection; `[]` for none. Default: 4-player Kuhn, Goofspiel 5 and Liar's Dice 4, or in the
   * paper's setting 4-player Kuhn, 3-player Leduc, Goofspiel 5 and Liar's Dice 6; less any training game.
   */
  readonly heldOut?: readonly GameSource[];
  /** Epochs per game. Default 20, or 100 in the paper's setting. */
  readonly epochs?: number;
  /** The score: `log` (default) is the mean of -log10 exploitability; `mean` (the paper's) is minus its mean. */
  readonly fitness?: "log" | "mean";
  /** Adds metrics of the epochs before exploitability falls this low. Default: none, or 0.01 in the paper's setting. */
  readonly threshold?: number;
  /** Whether a child must first pass a short trial on the first game. Default true. */
  readonly cascade?: boolean;
  /** The meta-solver or meta-solvers to start from: built-in names, or source texts. Default `"uniform"`. */
  readonly initial?: string | readonly string[];
}

const SETTINGS = {
  quick: {
    games: [kuhn(3), leduc(2), goofspiel(4)],
    heldOut: [kuhn(4), goofspiel(5), dice(4)],
    epochs: 20,
    fitness: "log",
    threshold: undefined,
  },
  paper: {
    games: [kuhn(3), leduc(2), goofspiel(4), dice(5)],
    heldOut: [kuhn(4), leduc(3), goofspiel(5), dice(6)],
    epochs: 100,
    fitness: "mean",
    threshold: 0.01,
  },
} as const;

/** A child that is three times as exploitable as its parent in a short trial is not worth a full evaluation. */
const TRIAL_MARGIN = Math.log10(3);
const TRIAL_EPOCHS = 20;

const schema = z.strictObject({
  setting: z.enum(["quick", "paper"]).default("quick"),
  games: z.array(z.custom<GameSource>()).min(1).optional(),
  heldOut: z.array(z.custom<GameSource>()).optional(),
  epochs: z.int().positive().max(MAX_EPOCHS).optional(),
  fitness: z.enum(["log", "mean"]).optional(),
  threshold: z.number().positive().optional(),
  cascade: z.boolean().default(true),
  initial: z
    .union([z.string(), z.array(z.string()).min(1)], { error: "expected a meta-solver's name or text, or a list" })
    .default("uniform"),
});

/** The task of improving PSRO's training and evaluation meta-solvers. */
export function psroTask(options: PsroTaskOptions = {}): Task {
  const given = parseOptions(schema, options, "tasks.psro");
  const setting = SETTINGS[given.setting];
  const { epochs = setting.epochs, fitness = setting.fitness, threshold = setting.threshold } = given;
  const scoring: Scoring = { epochs, fitness, threshold };
  const { games, heldOut, nodes } = splitGames("tasks.psro", given, setting);
  const initial = [given.initial].flat().map((solver) => (isRuleText(solver) ? solver : findMetaSolver(solver).name));
  const trial = scoreOn(games.slice(0, 1), { epochs: Math.min(epochs, TRIAL_EPOCHS), fitness: "log" });
  const trialIsCheaper = games.length > 1 || epochs > TRIAL_EPOCHS;
  const objectives = ["score", ...metricKeys(games).map((key) => `-${key}`)];

  return defineTask({
    name: "psro",
    goal: goal(scoring),
    initial: initial.map((solver) => (isRuleText(solver) ? solver : metaSolvers.source(solver))),
    evaluate: scoreOn(games, scoring),
    heldOut: heldOut.length > 0 ? scoreOn(heldOut, scoring) : undefined,
    cascade: given.cascade && trialIsCheaper ? [{ evaluate: trial, within: TRIAL_MARGIN }] : undefined,
    search: given.setting === "paper" ? { selection: "objective", objectives } : undefined,
    baselines: { Uniform: metaSolvers.source("uniform") },
    harness: psroHarness(),
    options: { games: games.map(({ name }) => name), heldOut: heldOut.map(({ name }) => name), ...scoring, initial },
    // Enough for SHOR, several times over.
    limits: psroLimits(nodes, epochs, Math.ceil(Math.max(30, epochs) * (1 + nodes / 100_000))),
    recheck: "reopen",
  });
}

function goal({ epochs, fitness }: Scoring): string {
  const score =
    fitness === "log" ? `the mean of -log10(max(exploitability, ${FLOOR}))` : "minus the mean exploitability";
  return (
    "Improve the meta-solvers of policy-space response oracles (PSRO), which solves imperfect-information games with " +
    "two or more players. Each player's population starts with the uniform policy. In each epoch it gains an exact " +
    `best response to the other players' mixtures from train. After ${epochs} epochs, the mixtures from evaluate ` +
    `should be as close to a Nash equilibrium of the whole game as possible. The score is ${score} over several ` +
    "games, and the program should also do well on games that it is not scored on. Both functions may be rewritten, " +
    "may keep state in variables declared inside the block, and may call game.payoffs thousands of times per epoch."
  );
}
