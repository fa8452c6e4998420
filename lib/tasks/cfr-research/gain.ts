import type { Evaluator } from "../../evolution/task/task.js";
import type { TaskGame } from "../cfr-games.js";
import { metricKeys } from "../cfr-score.js";
import { checkLength } from "./length.js";
import { type Curves, measure, measuring } from "./measure.js";
import { type Rivals, ROUNDINGS } from "./rivals.js";

export interface GainScoring {
  readonly iterations: number;
  readonly floor: number;
  readonly rivals: Rivals;
}

/** The share of the iterations after which a solve is measured. The last `HORIZONS` count, and the others are shown. */
const SHARES = [0.03, 0.1, 0.25, 0.5, 1];
const HORIZONS = 3;

const stopsOf = (iterations: number): number[] => SHARES.map((share) => Math.ceil(share * iterations));
const mean = (values: readonly number[]): number => values.reduce((sum, value) => sum + value, 0) / values.length;

/** A large gain counts for less and less, so that one game cannot carry a rule. A loss counts in full. */
const softened = (gain: number): number => (gain > 0 ? Math.asinh(gain) : gain);

/** The score, in words for a model. */
export function describeGain({ iterations, floor }: GainScoring): string {
  return (
    `the mean gain, log10(best baseline's exploitability / yours) with both floored at ${floor}, after ` +
    `${stopsOf(iterations).slice(-HORIZONS).join(", ")} iterations of one solve (a gain g counts as asinh(g), a loss in ` +
    "full; each game is solved twice with its last bits changed, and the smaller gain counts),"
  );
}

/** An evaluator of how far the program's rule is ahead of the best rival on each game. */
export function gainOn(
  games: readonly TaskGame[],
  { iterations, floor, rivals }: GainScoring,
  roundings: readonly number[] = ROUNDINGS,
): Evaluator {
  const keys = metricKeys(games);
  const plan = { games, stops: stopsOf(iterations) };
  const digits = (value: number): number => Math.log10(Math.max(value, floor));
  const short = (value: number): string => value.toExponential(0);
  return async (program, { signal }) => {
    await checkLength(program.files);
    const leads = await rivals.leads(plan, signal);
    const own: Curves[] = [await measure(program, plan, 0)];
    // In the same context, a rule could remember its first answers and give them again.
    for (const k of roundings.slice(1)) own[k] = await measuring(signal, (afresh) => afresh(program.files, plan, k));
    const gains = games.map((_, game) =>
      plan.stops
        .map((_, stop) =>
          Math.min(...roundings.map((k) => digits(leads[game][k][stop].exploitability) - digits(own[k][game][stop]))),
        )
        .slice(-HORIZONS),
    );
    const lines = await Promise.all(
      games.map(async (game, k) => {
        const { players, form } = await game.load();
        const best = leads[k][0];
        return (
          `${keys[k]} (${players}p, ${form.parent.length} sets, ${form.size} actions): ${own[0][k].map(short).join(" ")} | ` +
          `${best.map(({ exploitability }) => short(exploitability)).join(" ")} ${best.at(-1)!.rule} | ${mean(gains[k]).toFixed(2)}`
        );
      }),
    );
    const head = `Exploitability after ${plan.stops.join(", ")} iterations: yours | the best baseline's, and the last leader | gain`;
    return {
      score: mean(gains.flat().map(softened)),
      metrics: {
        finalGain: mean(gains.map((each) => each.at(-1)!)),
        worstGain: Math.min(...gains.map(mean)),
        ...Object.fromEntries(keys.map((key, k) => [key, mean(gains[k])])),
      },
      feedback: [head, ...lines].join("\n"),
    };
  };
}
