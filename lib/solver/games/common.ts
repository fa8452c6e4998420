/** 0, 1, …, n - 1. */
export function range(n: number): number[] {
  return Array.from({ length: n }, (_, k) => k);
}

export function factorial(n: number): number {
  return n <= 1 ? 1 : n * factorial(n - 1);
}

/** A chance node whose outcomes are equally likely. */
export function evenChance<State>(outcomes: readonly State[]): { chance: [number, State][] } {
  return { chance: outcomes.map((next) => [1 / outcomes.length, next]) };
}

/** Names for a poker deck's ranks, lowest first: J Q K for three, and up to the ace for more. */
export function rankNames(count: number): string[] {
  return count <= 3 ? [..."JQK"] : [..."23456789TJQKA".slice(-count)];
}

/** Each player's net gain when the strongest hands split the pot. A player who is out has strength -1. */
export function splitPot(paid: readonly number[], strengths: readonly number[]): number[] {
  const best = Math.max(...strengths);
  const winners = strengths.filter((strength) => strength === best).length;
  const pot = paid.reduce((sum, chips) => sum + chips);
  return paid.map((chips, player) => (strengths[player] === best ? pot / winners : 0) - chips);
}

/** Those with the most points share +1, and the others -1. If all are level, all get 0. */
export function shareWin(points: readonly number[]): number[] {
  const top = Math.max(...points);
  const winners = points.filter((own) => own === top).length;
  const losers = points.length - winners;
  return points.map((own) => (losers === 0 ? 0 : own === top ? 1 / winners : -1 / losers));
}

/** The number of ways to choose k of n. */
export function binomial(n: number, k: number): number {
  return range(k).reduce((ways, i) => (ways * (n - i)) / (i + 1), 1);
}
