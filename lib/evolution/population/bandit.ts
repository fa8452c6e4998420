import type { Arm } from "../history/settings.js";
import type { Member } from "./archive.js";
import type { Random } from "../../base/random.js";

/** A record of recent proposals. `reward` counts 1 for a new best on an island, and less for beating the parent. */
export interface Yield {
  readonly tries: number;
  readonly reward: number;
  readonly usd: number;
}

export const NO_YIELD: Yield = { tries: 0, reward: 0, usd: 0 };

/** The arm that only changes the constants of programs which a model or a person wrote. */
export const TUNER = "tuner";

/** What an evaluation is taken to be worth in dollars, so that even a free proposer has a cost. */
const EVALUATION_USD = 0.002;

/** The share of choices made uniformly, so that an arm that was unlucky is tried again. */
const EXPLORATION = 0.1;

/** Thompson sampling on reward per cost. Dollars count by their square root, as a strong model's gains are larger. */
export function pickByYield<T>(options: readonly T[], yieldOf: (option: T) => Yield, random: Random): T {
  if (random.chance(EXPLORATION)) return random.pick(options);
  const draws = options.map((option) => {
    const { tries, reward, usd } = yieldOf(option);
    const rate = (reward + 0.5) / (tries + 2);
    const spread = Math.sqrt((rate * (1 - rate)) / (tries + 3));
    return (rate + spread * random.normal()) / Math.sqrt(1 + usd / Math.max(tries, 1) / EVALUATION_USD);
  });
  return options[draws.indexOf(Math.max(...draws))];
}

/** The name of the proposer for a parent that has this rank (from 0) among all elites. */
export function pickArm(
  arms: readonly Arm[],
  yields: ReadonlyMap<string, Yield>,
  parent: Member,
  rank: number,
  random: Random,
): string {
  if (arms.length === 1) return arms[0].name;
  const isWritten = parent.proposer === TUNER || !["initial", "mutator"].includes(parent.origin);
  const fit = arms.filter(({ name, top }) => rank < (top ?? Infinity) && (name !== TUNER || isWritten));
  const options = fit.length > 0 ? fit : arms;
  if (options[0].weight !== null) return random.weighted(options, ({ weight }) => weight!).name;
  return pickByYield(options, ({ name }) => yields.get(name) ?? NO_YIELD, random).name;
}
