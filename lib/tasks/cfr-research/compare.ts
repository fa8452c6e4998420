import { interruptible } from "../../base/interrupt.js";
import { parseOptions } from "../../base/options.js";
import { ProgramError } from "../../sandbox/program.js";
import { range } from "../../solver/games/common.js";
import { type CurvePoint, logSpaced } from "../../solver/trace.js";
import { splitGames } from "../cfr-games.js";
import { metricKeys } from "../cfr-score.js";
import { type Curves, measuring } from "./measure.js";
import { type NamedRules, namedRulesSchema, textOf, warnOfWarmStart } from "./named-rules.js";
import { geometricMean, type Spread, spreadOf, type TrialOptions, trialSchema } from "./trial.js";

/** A rule's exploitability over all the games: the geometric mean, with its spread over the roundings. */
export interface Standing extends Spread {
  readonly rule: string;
  /** `median` as a multiple of the first rule's. */
  readonly ratio: number;
  /** Against the first rule, for which it is null. `unclear` if their spreads overlap. */
  readonly verdict: "better" | "worse" | "unclear" | null;
  /** The mean over the games, from 1 for the best. Rules whose spreads overlap on a game share their ranks. */
  readonly rank: number;
  /** The games on which it beats every other rule under every rounding. */
  readonly wins: number;
}

/** A rule's exploitability on one game, no lower than the floor. */
export interface GameResult extends Spread {
  /** A short name, such as `kuhn3`. */
  readonly game: string;
  readonly rule: string;
  /** Of the game with its payoffs unchanged, and with no floor. */
  readonly curve: readonly CurvePoint[];
}

export interface RuleComparison {
  readonly iterations: number;
  readonly floor: number;
  readonly roundings: number;
  /** In the order given. */
  readonly standings: readonly Standing[];
  /** For each game and rule. `plot.multiples` draws them. */
  readonly results: readonly GameResult[];
}

const beats = (a: Spread, b: Spread): boolean => a.high < b.low;

/** Solves each game with each rule, in the sandbox and on every core, and ranks the rules. */
export async function compareRules(rules: NamedRules, options: TrialOptions = {}): Promise<RuleComparison> {
  const named = Object.entries(parseOptions(namedRulesSchema, rules, "compareRules"));
  const { iterations, floor, roundings, ...given } = parseOptions(trialSchema, options, "compareRules");
  const [names, texts] = [named.map(([name]) => name), named.map(([, rule]) => textOf(rule))];
  const { games } = splitGames("compareRules", given, { games: [], heldOut: [] });
  warnOfWarmStart(texts, iterations);
  const stops = logSpaced(iterations);
  const planOf = (rounding: number) => ({ games, stops: rounding === 0 ? stops : [iterations] });

  const measured: Curves[][] = await interruptible((signal) =>
    measuring(signal, (measureText) =>
      Promise.all(
        texts.map((text, k) =>
          Promise.all(range(roundings).map((rounding) => measureText(text, planOf(rounding), rounding))).catch(
            (error) => {
              if (!(error instanceof ProgramError)) throw error;
              throw new ProgramError(
                error.status,
                `compareRules: ${names[k]} failed (${error.status}): ${error.message}`,
              );
            },
          ),
        ),
      ),
    ),
  );
  const finals = measured.map((each) => each.map((curves) => curves.map((curve) => Math.max(curve.at(-1)!, floor))));
  const byGame = metricKeys(games).map((game, g) =>
    names.map((rule, k): GameResult => {
      const curve = stops.map((iteration, stop) => ({ iteration, exploitability: measured[k][0][g][stop] }));
      return { game, rule, ...spreadOf(finals[k].map((values) => values[g])), curve };
    }),
  );
  const means = finals.map((each) => spreadOf(each.map((values) => geometricMean(values, floor))));
  const standings = names.map((rule, k): Standing => {
    const duels = byGame.map((all) => ({
      won: all.filter((other) => beats(all[k], other)).length,
      lost: all.filter((other) => beats(other, all[k])).length,
    }));
    const [own, first] = [means[k], means[0]];
    return {
      rule,
      ...own,
      ratio: own.median / first.median,
      verdict: k === 0 ? null : beats(own, first) ? "better" : beats(first, own) ? "worse" : "unclear",
      rank: duels.reduce((sum, { won, lost }) => sum + (names.length + 1 + lost - won) / 2, 0) / games.length,
      wins: duels.filter(({ won }) => won === names.length - 1).length,
    };
  });
  return { iterations, floor, roundings, standings, results: byGame.flat() };
}
