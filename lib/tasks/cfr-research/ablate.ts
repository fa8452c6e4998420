import { interruptible } from "../../base/interrupt.js";
import { parseOptions } from "../../base/options.js";
import { toFiles } from "../../evolution/program/source.js";
import type { Part } from "../../evolution/steering/simplify/prune.js";
import { ProgramError } from "../../sandbox/program.js";
import { range } from "../../solver/games/common.js";
import { splitGames } from "../cfr-games.js";
import { measuring } from "./measure.js";
import { ruleSchema, type RuleSource, textOf, warnOfWarmStart } from "./named-rules.js";
import { geometricMean, type Spread, spreadOf, type TrialOptions, trialSchema } from "./trial.js";

export interface RuleAblation {
  /** The whole rule's exploitability: the geometric mean over the games. */
  readonly whole: Spread;
  /**
   * The most valuable first. `worth` is in digits: at 1, the rule is ten times as exploitable without the part. It is
   * `clear` if the result lies outside the whole rule's spread.
   */
  readonly parts: readonly (Part & { readonly clear: boolean })[];
}

/** Solves the games once without each part of a rule's editable block, and `roundings` times with the whole rule. */
export async function ablateRule(rule: RuleSource, options: TrialOptions = {}): Promise<RuleAblation> {
  const files = toFiles(textOf(parseOptions(ruleSchema, rule, "ablateRule")), "main.ts", "The rule");
  const { iterations, floor, roundings, ...given } = parseOptions(trialSchema, options, "ablateRule");
  const { games } = splitGames("ablateRule", given, { games: [], heldOut: [] });
  const plan = { games, stops: [iterations] };
  warnOfWarmStart([files["main.ts"]], iterations);
  // The parser is loaded on first use, to keep importing the package quick.
  const { applyCuts, findCuts, placeOf } = await import("../../evolution/steering/simplify/cuts.js");

  return interruptible((signal) =>
    measuring(signal, async (measureText) => {
      const mean = async (text: string, rounding = 0): Promise<number> =>
        geometricMean((await measureText(text, plan, rounding)).flat(), floor);
      const means = await Promise.all(range(roundings).map((rounding) => mean(files["main.ts"], rounding)));
      const whole = spreadOf(means);
      const parts = await Promise.all(
        findCuts(files).map(async (cut) => {
          try {
            const left = await mean(applyCuts(files, [cut])["main.ts"]);
            const clear = left < whole.low || left > whole.high;
            return { ...placeOf(files, cut), worth: Math.log10(left / means[0]), without: "ok", clear };
          } catch (error) {
            if (!(error instanceof ProgramError)) throw error;
            return { ...placeOf(files, cut), worth: null, without: error.status, clear: true };
          }
        }),
      );
      const rank = ({ worth }: Part): number => worth ?? -Number.MAX_VALUE;
      return { whole, parts: parts.toSorted((a, b) => rank(b) - rank(a)) };
    }),
  );
}
