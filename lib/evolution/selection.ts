import type { Member } from "./archive.js";
import type { Random } from "./random.js";

/** How many other programs a proposer is shown. */
const INSPIRATIONS = 3;

/** Picks from a list that is sorted best first, with weight 1 / rank^power. Ranks make the scale of scores irrelevant. */
function byPowerLaw(ranked: readonly Member[], power: number, random: Random): Member {
  return random.weighted(ranked, (_, rank) => (rank + 1) ** -power);
}

/** A parent from an island's elites: mostly one of the best, sometimes any cell. */
export function pickParent(elites: readonly Member[], random: Random): Member {
  return random.chance(0.1) ? random.pick(elites) : byPowerLaw(elites, 2, random);
}

/** Programs to learn from, best first: the island's best other program, then good ones from any island. */
export function pickInspirations(
  parent: Member,
  elites: readonly Member[],
  everywhere: readonly Member[],
  random: Random,
): Member[] {
  const chosen = elites.filter(({ id }) => id !== parent.id).slice(0, 1);
  while (chosen.length < INSPIRATIONS) {
    const rest = everywhere.filter(({ id }) => id !== parent.id && chosen.every((member) => member.id !== id));
    if (rest.length === 0) break;
    chosen.push(byPowerLaw(rest, 1, random));
  }
  return chosen.sort((a, b) => b.score - a.score);
}
