import { z } from "zod";
import { parseOptions } from "../evolution/options.js";
import { defineTask, type Evaluator, type Task } from "../evolution/task.js";
import { type BuiltInGame, findGame } from "../solver/catalogue.js";
import { loadGame } from "../solver/load.js";
import { findRule, isRuleText, rules } from "../solver/rules.js";
import { solverHarness, solverLimits, traceProgram } from "./rule-program.js";

export interface CfrOptions {
  /** The training games, as OpenSpiel game strings. Default: 3-player Kuhn, Leduc, Goofspiel 4 and Liar's Dice 4. */
  readonly games?: readonly string[];
  /**
   * Games that never steer selection; `[]` for none. Default: those of 4-player Kuhn, Goofspiel 5 and Liar's Dice 5
   * that are not training games.
   */
  readonly heldOut?: readonly string[];
  /** Iterations per game. Default 200. */
  readonly iterations?: number;
  /** An exploitability below this scores no better, so that one solved game cannot dominate. Default 1e-6. */
  readonly floor?: number;
  /** The rule or rules to start from: built-in names, or source texts. Default `"cfr"`. */
  readonly initial?: string | readonly string[];
}

const goofspiel = (cards: number): string => `goofspiel(imp_info=True,num_cards=${cards},points_order=descending)`;
const TRAINING = ["kuhn_poker(players=3)", "leduc_poker(players=2)", goofspiel(4), "liars_dice(dice_sides=4)"];
const HELD_OUT = ["kuhn_poker(players=4)", goofspiel(5), "liars_dice(dice_sides=5)"];

const schema = z.strictObject({
  games: z.array(z.string()).min(1).default(TRAINING),
  heldOut: z.array(z.string()).optional(),
  iterations: z.int().positive().default(200),
  floor: z.number().positive().default(1e-6),
  initial: z
    .union([z.string(), z.array(z.string()).min(1)], { error: "expected a rule's name or text, or a list of them" })
    .default("cfr"),
});

/** The task of improving a CFR rule. The score is the mean, over the games, of -log10 of the exploitability. */
export function cfr(options: CfrOptions = {}): Task {
  const { iterations, floor, ...given } = parseOptions(schema, options, "tasks.cfr");
  const games = given.games.map(findGame);
  const isNew = (game: BuiltInGame): boolean => games.every(({ name }) => name !== game.name);
  const heldOut = given.heldOut?.map(findGame) ?? HELD_OUT.map(findGame).filter(isNew);
  const names = [...games, ...heldOut].map((game) => game.name);
  const repeated = names.find((name, k) => names.indexOf(name) !== k);
  if (repeated) throw new Error(`tasks.cfr: ${repeated} is listed twice among the training and held-out games.`);
  const nodes = [...games, ...heldOut].reduce((sum, game) => sum + (game.estimatedNodes ?? 0), 0);
  const initial = [given.initial].flat().map((rule) => (isRuleText(rule) ? rule : findRule(rule).name));

  return defineTask({
    name: "cfr",
    goal:
      "Improve this variant of counterfactual regret minimisation (CFR), which solves imperfect-information games " +
      `with two or more players. After ${iterations} iterations with alternating updates, the average policy should ` +
      `be as close to a Nash equilibrium as possible. The score is the mean of -log10(max(exploitability, ${floor})) ` +
      "over several games, and the rule should also do well on games that it is not scored on. Each of the three " +
      "updates may keep state in variables declared inside the block. They run millions of times, so they should " +
      "not allocate.",
    initial: initial.map((rule) => (isRuleText(rule) ? rule : rules.source(rule))),
    evaluate: scoreOn(games, iterations, floor),
    heldOut: heldOut.length > 0 ? scoreOn(heldOut, iterations, floor) : undefined,
    baselines: { CFR: rules.source("cfr"), "CFR+": rules.source("cfr+"), DCFR: rules.source("dcfr") },
    harness: solverHarness(),
    options: { games: names.slice(0, games.length), heldOut: names.slice(games.length), iterations, floor, initial },
    limits: solverLimits(nodes, iterations),
    recheck: "reopen",
  });
}

function scoreOn(games: readonly BuiltInGame[], iterations: number, floor: number): Evaluator {
  const keys = games.map(({ label }, k) => {
    const earlier = games.slice(0, k).filter((game) => game.label === label).length;
    return earlier === 0 ? label : `${label}_${earlier + 1}`;
  });
  return async (program) => {
    const metrics: Record<string, number> = {};
    for (const [k, { name }] of games.entries()) {
      const { form } = await loadGame(name);
      metrics[keys[k]] = (await traceProgram(program, form, { iterations }, [iterations])).exploitability;
    }
    const results = Object.entries(metrics);
    const score = results.reduce((sum, [, value]) => sum - Math.log10(Math.max(value, floor)), 0) / results.length;
    const shown = results.map(([key, value]) => `${key} ${value.toExponential(2)}${value <= floor ? " (solved)" : ""}`);
    return { score, metrics, feedback: `Exploitability after ${iterations} iterations: ${shown.join(", ")}.` };
  };
}
