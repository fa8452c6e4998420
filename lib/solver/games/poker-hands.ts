import { range } from "./common.js";

const RANKS = "23456789TJQKA";
const SUITS = "cdhs";

/** Card c has the rank ⌊c / 4⌋, from 0 for a two, and the suit c mod 4. */
export const CARD_NAMES = range(52).map((card) => RANKS[card >> 2] + SUITS[card & 3]);

/** The top rank of the best straight among these ranks, or -1. An ace also counts below the two. */
function straightTop(ranks: readonly number[]): number {
  return range(13).findLastIndex((top) => top >= 3 && range(5).every((k) => ranks.includes((top - k + 13) % 13)));
}

/** A number that orders hands of five to seven cards by their best five, as a showdown does. */
export function handStrength(cards: readonly number[]): number {
  const descending = (some: readonly number[]): number[] => some.map((card) => card >> 2).sort((a, b) => b - a);
  const ranks = descending(cards);
  const flush = range(4)
    .map((suit) => descending(cards.filter((card) => (card & 3) === suit)))
    .find(({ length }) => length >= 5);
  const count = (rank: number): number => ranks.filter((other) => other === rank).length;
  const [most, next] = [...new Set(ranks)].sort((a, b) => count(b) - count(a) || b - a);
  const kickers = (used: readonly number[], many: number): number[] =>
    ranks.filter((rank) => !used.includes(rank)).slice(0, many);

  function classify(): number[] {
    if (flush && straightTop(flush) >= 0) return [8, straightTop(flush)];
    if (count(most) === 4) return [7, most, ...kickers([most], 1)];
    if (count(most) === 3 && count(next) >= 2) return [6, most, next];
    if (flush) return [5, ...flush.slice(0, 5)];
    if (straightTop(ranks) >= 0) return [4, straightTop(ranks)];
    if (count(most) === 3) return [3, most, ...kickers([most], 2)];
    if (count(next) === 2) return [2, most, next, ...kickers([most, next], 1)];
    if (count(most) === 2) return [1, most, ...kickers([most], 3)];
    return [0, ...kickers([], 5)];
  }
  return classify().reduce((sum, digit, place) => sum + digit * 13 ** (5 - place), 0);
}
