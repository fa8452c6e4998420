import { z } from "zod";
import { parseOptions } from "../base/options.js";
import type { Evaluator, Stage, Task } from "../evolution/task/task.js";
import { defineTask } from "../evolution/define-task.js";
import type { GameSource } from "../solver/load.js";
import { findRule, isRuleText } from "../solver/rules.js";
import { dice, goofspiel, kuhn, leduc, splitGames, type TaskGame } from "./cfr-games.js";
import { describeGain, gainOn } from "./cfr-research/gain.js";
import { RULE_LIMITS } from "./cfr-research/length.js";
import { type NamedRules, namedRulesSchema, textOf, warnOfWarmStart } from "./cfr-research/named-rules.js";
import { Rivals } from "./cfr-research/rivals.js";
import { gameSuite } from "./cfr-research/suite.js";
import { describeScore, metricKeys, type Scoring, scoreOn } from "./cfr-score.js";
import { solverHarness, solverLimits } from "./rule-program.js";

export interface CfrOptions {
  /**
   * The defaults of the other options: `quick` (default); `paper`, for the search of Li et al. (2026); or `research`,
   * which scores the gain over the published rules on `gameSuite`, at 1000 iterations, with the cascade.
   */
  readonly setting?: "quick" | "paper" | "research";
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
  /** Games that only `run.finalTest` scores. Default: none, except in the research setting. */
  readonly finalTest?: readonly GameSource[];
  /** Iterations per game. Default 200, or 1000 in the paper's setting. */
  readonly iterations?: number;
  /**
   * The score: `log` (default) is the mean of -log10 exploitability; `mean` (the paper's) is minus its mean; `gain` (the
   * research setting's) is the digits of exploitability gained over the best of the `baselines` on each game.
   */
  readonly fitness?: "log" | "mean" | "gain";
  /** An exploitability below this scores no better, so that one solved game cannot dominate. Default 1e-4; 1e-10 with `gain`. */
  readonly floor?: number;
  /** Adds metrics of the work done before exploitability falls this low. Default: none, or 1e-3 in the paper's setting. */
  readonly threshold?: number;
  /**
   * Tries a child on the training games of under 5,000 nodes first, and drops it if it is ten times more exploitable
   * there than its parent (geometric mean, down to `floor`). With `gain`, if it scores 0.2 less. Default: all but `quick`.
   */
  readonly cascade?: boolean;
  /** The rule or rules to start from: built-in names, or source texts. Default `"cfr"`. */
  readonly initial?: string | readonly string[];
  /** The rules that charts show, and that `gain` is measured against. Default: CFR, CFR+ and DCFR; with `gain`, all published. */
  readonly baselines?: NamedRules;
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
  research: {
    games: gameSuite.training,
    heldOut: gameSuite.heldOut,
    finalTest: gameSuite.finalTest,
    iterations: 1000,
    fitness: "gain",
    threshold: undefined,
  },
} as const;

const SMALL_NODES = 5000;
/** Written out, since a rule that is added later must not change the scores of stored runs. */
const RIVALS = "cfr cfr+ lcfr dcfr pcfr+ dpcfr+ hs-pcfr+ aod vad dcfr+ hs-dcfr apcfr+ sapcfr+ wop".split(" ");

const schema = z.strictObject({
  setting: z.enum(["quick", "paper", "research"]).default("quick"),
  games: z.array(z.custom<GameSource>()).min(1).optional(),
  heldOut: z.array(z.custom<GameSource>()).optional(),
  finalTest: z.array(z.custom<GameSource>()).optional(),
  iterations: z.int().positive().optional(),
  fitness: z.enum(["log", "mean", "gain"]).optional(),
  floor: z.number().positive().optional(),
  threshold: z.number().positive().optional(),
  cascade: z.boolean().optional(),
  initial: z
    .union([z.string(), z.array(z.string()).min(1)], { error: "expected a rule's name or text, or a list of them" })
    .default("cfr"),
  baselines: namedRulesSchema.optional(),
});

/** One way to score rules. */
interface Judge {
  /** In words for a model. */
  readonly description: string;
  readonly baselines: Readonly<Record<string, string>>;
  on(games: readonly TaskGame[]): Evaluator;
  /** A quick test on the small games. */
  stage(games: readonly TaskGame[]): Stage;
}

function byExploitability(scoring: Scoring): Judge {
  const { iterations, floor } = scoring;
  return {
    description: describeScore(scoring),
    baselines: { CFR: "cfr", "CFR+": "cfr+", DCFR: "dcfr" },
    on: (games) => scoreOn(games, scoring),
    stage: (games) => ({ evaluate: scoreOn(games, { iterations, floor, fitness: "log" }), within: 1 }),
  };
}

function byGain(iterations: number, floor: number, rivals: Readonly<Record<string, string>>): Judge {
  const scoring = { iterations, floor, rivals: new Rivals(rivals) };
  return {
    description: describeGain(scoring),
    baselines: { "AOD-CFR": "aod", "VAD-CFR": "vad" },
    on: (games) => gainOn(games, scoring),
    stage: (games) => ({ evaluate: gainOn(games, scoring, [0]), within: 0.2 }),
  };
}

/** The task of improving a CFR rule. */
export function cfr(options: CfrOptions = {}): Task {
  const given = parseOptions(schema, options, "tasks.cfr");
  const setting = SETTINGS[given.setting];
  const { iterations = setting.iterations, fitness = setting.fitness, threshold = setting.threshold } = given;
  const { cascade = given.setting !== "quick", floor = fitness === "gain" ? 1e-10 : 1e-4 } = given;
  const byRivals = fitness === "gain";
  if (byRivals && given.threshold) throw new Error('tasks.cfr: threshold does not apply to the fitness "gain".');
  const judge = byRivals
    ? byGain(iterations, floor, given.baselines ?? namedRulesSchema.parse(RIVALS))
    : byExploitability({ iterations, fitness, floor, threshold });
  const { games, heldOut, finalTest, nodes } = splitGames("tasks.cfr", given, setting);
  const small = games.filter(({ nodes }) => nodes < SMALL_NODES);
  const stages = small.length > 0 && small.length < games.length ? [judge.stage(small)] : [];
  const initial = [given.initial].flat().map((rule) => (isRuleText(rule) ? rule : findRule(rule).name));
  warnOfWarmStart([...initial, ...Object.values(given.baselines ?? {})], iterations);
  const names = (list: readonly TaskGame[]): string[] => list.map(({ name }) => name);
  const baselines = Object.entries(given.baselines ?? judge.baselines).map(([label, rule]) => [label, textOf(rule)]);

  return defineTask({
    name: "cfr",
    goal:
      "Improve this variant of counterfactual regret minimisation (CFR), which solves imperfect-information games " +
      `with two or more players. After ${iterations} iterations with alternating updates, the average policy should ` +
      `be as close to a Nash equilibrium as possible. The score is ${judge.description} ` +
      "over several games, and the rule should also do well on games that it is not scored on. Each of the three " +
      "updates may keep state in variables declared inside the block. They run millions of times, so they should " +
      `not allocate.${byRivals ? RULE_LIMITS : ""}`,
    initial: initial.map(textOf),
    evaluate: judge.on(games),
    heldOut: heldOut.length > 0 ? judge.on(heldOut) : undefined,
    finalTest: finalTest.length > 0 ? judge.on(finalTest) : undefined,
    cascade: cascade ? stages : undefined,
    // The paper draws one of these scores at random, and then a parent that does well on it.
    search:
      given.setting === "paper" && !byRivals
        ? { selection: "objective", objectives: ["score", ...metricKeys(games).map((key) => `-${key}`)] }
        : undefined,
    baselines: Object.fromEntries(baselines),
    harness: solverHarness(),
    options: {
      games: names(games),
      heldOut: names(heldOut),
      finalTest: finalTest.length > 0 ? names(finalTest) : undefined,
      iterations,
      floor,
      initial,
      fitness: fitness === "log" ? undefined : fitness,
      threshold: byRivals ? undefined : threshold,
      cascade: cascade || undefined,
      baselines: byRivals ? given.baselines : undefined,
    },
    limits: solverLimits(nodes, iterations),
    recheck: "reopen",
  });
}
