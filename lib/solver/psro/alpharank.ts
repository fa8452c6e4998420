// Multi-population AlphaRank with infinite selection intensity (Omidshafiei et al., 2019), with OpenSpiel's sweep.
import { addMultiple } from "./alpharank/anderson.js";
import { groupCopies } from "./alpharank/copies.js";
import { type Lines, sortLines } from "./alpharank/lines.js";
import { ResponseChain } from "./alpharank/response-chain.js";
import type { MetaGame, MetaSolver } from "./meta-solver.js";

/** The chain has a state for each profile of distinct policies, and a state takes about 200 bytes. */
const MAX_PROFILES = 2_000_000;
/** The noise starts at 1/2. The first two distributions that are compared have it halved 10 and 11 times. */
const FIRST_NOISE = 2 ** -11;
const LAST_NOISE = 2 ** -100;
/** The weights of the last distributions, newest first, in the polynomial through them at half the newest's noise. */
const EXTRAPOLATION = [[1], [3 / 2, -1 / 2], [7 / 4, -7 / 8, 1 / 8], [15 / 8, -35 / 32, 15 / 64, -1 / 64]];

export function createMetaSolver(): MetaSolver {
  return { train };
}

/** Each player takes their marginal of the chain's distribution, and copies share theirs equally. */
function train(game: MetaGame): Float64Array[] {
  const groups = groupCopies(game);
  const states = groups.reduce((product, own) => product * own.length, 1);
  if (states > MAX_PROFILES) {
    const [limit, found] = [MAX_PROFILES, states].map((count) => count.toLocaleString("en"));
    const epoch = game.sizes[0] - 1;
    throw new Error(
      `alpharank is limited to ${limit} profiles of distinct policies, and epoch ${epoch} has ${found}. Run fewer epochs.`,
    );
  }
  const players = groups.map((_, player) => sortLines(game, groups, player));
  const mass = settle(players);
  return players.map(({ size, stride }, player) => {
    const marginal = new Float64Array(size);
    for (let state = 0; state < mass.length; state++) marginal[Math.floor(state / stride) % size] += mass[state];
    const weights = new Float64Array(game.sizes[player]);
    groups[player].forEach((group, k) => group.forEach((policy) => (weights[policy] = marginal[k] / group.length)));
    return weights;
  });
}

/** Halves the noise, which is the chance of a switch for the worse, until no profile's mass changes. */
function settle(players: readonly Lines[]): Float64Array {
  const profiles = countProfiles(players);
  if (profiles.length === 1) return profiles;
  const chain = new ResponseChain(players);
  let last = [chain.stationary(FIRST_NOISE, profiles.slice())];
  for (let noise = FIRST_NOISE / 2; ; noise /= 2) {
    const [before, mass] = [last[0], chain.stationary(noise, extrapolate(last))];
    const settled = mass.every((p, s) => Math.abs(p - before[s]) <= 1e-8 * profiles[s] + 1e-5 * before[s]);
    if (settled || noise === LAST_NOISE) return mass;
    last = [mass, ...last].slice(0, EXTRAPOLATION.length);
  }
}

/** How many profiles each state stands for. */
function countProfiles(players: readonly Lines[]): Float64Array {
  let counts = Float64Array.of(1);
  for (const { copies, stride } of players) {
    const earlier = counts;
    counts = new Float64Array(stride * copies.length);
    copies.forEach((count, group) =>
      addMultiple(counts.subarray(group * stride, (group + 1) * stride), count, earlier),
    );
  }
  return counts;
}

/** A positive guess at the next distribution. After a few halvings it is so close that a sweep or two finish it. */
function extrapolate(last: readonly Float64Array[]): Float64Array {
  const guess = new Float64Array(last[0].length);
  EXTRAPOLATION[last.length - 1].forEach((weight, k) => addMultiple(guess, weight, last[k]));
  for (let s = 0; s < guess.length; s++) guess[s] = Math.max(guess[s], last[0][s] / 16);
  return guess;
}
