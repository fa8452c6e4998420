import type { MetaGame } from "../meta-solver.js";
import { tie } from "./lines.js";

/** Rounding can set two copies' payoffs this far apart, as a share of the largest. A missed copy only costs time. */
const ROUNDING = 1e-14;

/**
 * Each player's policies, in groups of copies: policies that give every player the same payoffs. They are compared
 * against an irregular mixture of all policies, in which a difference in any profile shows, unless it is lost in the
 * rounding of a far larger payoff.
 */
export function groupCopies(game: MetaGame): number[][][] {
  const probe = game.sizes.map(irregularMixture);
  return game.sizes.map((size, player) => {
    const own = game.payoffs(player, probe).slice();
    const groups: { readonly payoffs: number[]; readonly policies: number[] }[] = [];
    for (let policy = 0; policy < size; policy++) {
      const mixtures = probe.with(player, new Float64Array(size).fill(1, policy, policy + 1));
      const payoffs = probe.flatMap((_, p) => (p === player ? own[policy] : Array.from(game.payoffs(p, mixtures))));
      const tolerance = ROUNDING * Math.max(...payoffs.map(Math.abs));
      // One huge payoff, such as a penalty, makes that tolerance too wide for the rest. So they must also tie.
      const alike = (x: number, y: number): boolean =>
        Math.abs(x - y) <= tolerance && tie(Math.min(x, y), Math.max(x, y));
      const same = groups.find((group) => group.payoffs.every((x, k) => alike(x, payoffs[k])));
      if (same) same.policies.push(policy);
      else groups.push({ payoffs, policies: [policy] });
    }
    return groups.map(({ policies }) => policies);
  });
}

/** No sum of whole multiples of these sines is zero, so differences of payoffs do not cancel. */
function irregularMixture(size: number, player: number): Float64Array {
  const weights = Float64Array.from({ length: size }, (_, k) => 1.5 + Math.sin((k + 1) ** 2 * Math.sqrt(player + 2)));
  const total = weights.reduce((a, b) => a + b);
  return weights.map((weight) => weight / total);
}
