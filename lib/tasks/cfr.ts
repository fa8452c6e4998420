import { z } from "zod";
import { parseOptions } from "../base/options.js";
import type { Stage, Task } from "../evolution/task/task.js";
import { defineTask } from "../evolution/define-task.js";
import type { GameSource } from "../solver/load.js";
import { findRule, isRuleText, rules } from "../solver/rules.js";
import { dice, goofspiel, kuhn, leduc, splitGames, type TaskGame } from "./cfr-games.js";
import { describeScore, metricKeys, type Scoring, scoreOn } from "./cfr-score.js";
import { solverHarness, solverLimits } from "./rule-program.js";
import { warnIfUnaveraged } from "./solution.js";

export interface CfrOptions {
  /** The defaults of the other options: `quick` (default), or `paper` for the search of Li et al. (2026). */
  readonly setting?: "quick" | "paper";
  /**
   * The training games, as `solve` takes them. Default: 3-player Kuhn, Leduc, Goofspiel 4 and Liar's Dice 4, or 5 in
   * the paper's setting.
   */
  readonly games?: readonly GameSource[];
  /**
   * Games that never steer selection; `[]` for none. Default: 4-player Kuhn, Goofspiel 5 and Liar's Dice 5, or in the
   * paper's setting 4-player Kuhn, 3-player Leduc, Goofspiel 5 and Liar's Dice 6; less any training game.
   */
  readonly heldOut?: readonly GameSource[];
  /** Iterations per game. Default 200, or 1000 in the paper's setting. */
  readonly iterations?: number;
  /** The score: `log` (default) is the mean of -log10 exploitability; `mean` (the paper's) is minus its mean. */
  readonly fitness?: "log" | "mean";
  /** With `log`, an exploitability below this scores no better, so that one solved game cannot dominate. Default 1e-4. */
  readonly floor?: number;
  /** Adds metrics of the work done before exploitability falls this low. Default: none, or 1e-3 in the paper's setting. */
  readonly threshold?: number;
  /**
   * Tries a child on the training games of under 5,000 nodes first, and drops it if it is ten times more exploitable
   * there than its parent (geometric mean, down to `floor`). Default: only in the paper's setting.
   */
  readonly cascade?: boolean;
  /** The rule or rules to start from: built-in names, or source texts. Default `"cfr"`. */
  readonly initial?: string | readonly string[];
}

const SETTINGS = {
  quick: {
    games: [kuhn(3), leduc(2), goofspiel(4), dice(4)],
    heldOut: [kuhn(4), goofspiel(5), dice(5)],
    iterations: 200,
    fitness: "log",
    threshold: undefined,
  },
  paper: {
    games: [kuhn(3), leduc(2), goofspiel(4), dice(5)],
    heldOut: [kuhn(4), leduc(3), goofspiel(5), dice(6)],
    iterations: 1000,
    fitness: "mean",
    threshold: 1e-3,
  },
} as const;

const SMALL_NODES = 5000;
const VAD_WARM_START = 500;

const schema = z.strictObject({
  setting: z.enum(["quick", "paper"]).default("quick"),
  games: z.array(z.custom<GameSource>()).min(1).optional(),
  heldOut: z.array(z.custom<GameSource>()).optional(),
  iterations: z.int().positive().optional(),
  fitness: z.enum(["log", "mean"]).optional(),
  floor: z.number().positive().default(1e-4),
  threshold: z.number().positive().optional(),
  cascade: z.boolean().optional(),
  initial: z
    .union([z.string(), z.array(z.string()).min(1)], { error: "expected a rule's name or text, or a list of them" })
    .default("cfr"),
});

/** The task of improving a CFR rule. */
export function cfr(options: CfrOptions = {}): Task {
  const given = parseOptions(schema, options, "tasks.cfr");
  const setting = SETTINGS[given.setting];
  const { iterations = setting.iterations, fitness = setting.fitness, threshold = setting.threshold, floor } = given;
  const paper = given.setting === "paper";
  const cascade = given.cascade ?? paper;
  const scoring: Scoring = { iterations, fitness, floor, threshold };
  const { games, heldOut, nodes } = splitGames("tasks.cfr", given, setting);
  const initial = [given.initial].flat().map((rule) => (isRuleText(rule) ? rule : findRule(rule).name));
  if (initial.includes("vad")) warnIfUnaveraged({ averaged: iterations > VAD_WARM_START }, "vad", iterations);

  return defineTask({
    name: "cfr",
    goal:
      "Improve this variant of counterfactual regret minimisation (CFR), which solves imperfect-information games " +
      `with two or more players. After ${iterations} iterations with alternating updates, the average policy should ` +
      `be as close to a Nash equilibrium as possible. The score is ${describeScore(scoring)} ` +
      "over several games, and the rule should also do well on games that it is not scored on. Each of the three " +
      "updates may keep state in variables declared inside the block. They run millions of times, so they should " +
      "not allocate.",
    initial: initial.map((rule) => (isRuleText(rule) ? rule : rules.source(rule))),
    evaluate: scoreOn(games, scoring),
    heldOut: heldOut.length > 0 ? scoreOn(heldOut, scoring) : undefined,
    cascade: cascade ? smallGamesFirst(games, scoring) : undefined,
    // The paper draws one of these scores at random, and then a parent that does well on it.
    search: paper
      ? { selection: "objective", objectives: ["score", ...metricKeys(games).map((key) => `-${key}`)] }
      : undefined,
    baselines: { CFR: rules.source("cfr"), "CFR+": rules.source("cfr+"), DCFR: rules.source("dcfr") },
    harness: solverHarness(),
    options: {
      games: games.map(({ name }) => name),
      heldOut: heldOut.map(({ name }) => name),
      iterations,
      floor,
      initial,
      fitness: fitness === "log" ? undefined : fitness,
      threshold,
      cascade: cascade || undefined,
    },
    limits: solverLimits(nodes, iterations),
    recheck: "reopen",
  });
}

function smallGamesFirst(games: readonly TaskGame[], { iterations, floor }: Scoring): Stage[] {
  const small = games.filter(({ nodes }) => nodes < SMALL_NODES);
  if (small.length === 0 || small.length === games.length) return [];
  return [{ evaluate: scoreOn(small, { iterations, floor, fitness: "log" }), within: 1 }];
}
