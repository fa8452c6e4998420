import type { GameDefinition } from "../tree/game.js";
import { evenChance, factorial, range, rankNames, splitPot } from "./common.js";

interface State {
  readonly cards: readonly number[];
  readonly moves: readonly string[];
}

/** Kuhn poker: one card each from a deck of `players + 1`, an ante of 1, and at most one bet of 1. */
export function kuhn({ players }: { players: number }): GameDefinition<State> {
  const deck = range(players + 1);
  const names = rankNames(deck.length);
  return {
    name: `kuhn_poker(players=${players})`,
    players,
    estimatedNodes: factorial(players + 1) * (players * 2 ** players + 1),
    root: { cards: [], moves: [] },
    expand({ cards, moves }) {
      if (cards.length < players) {
        const left = deck.filter((card) => !cards.includes(card));
        return evenChance(left.map((card) => ({ cards: [...cards, card], moves })));
      }
      const opener = moves.indexOf("bet");
      if (moves.length === players + Math.max(opener, 0)) {
        const paid = cards.map((_, p) => (moves[p] === "bet" || moves[p + players] === "bet" ? 2 : 1));
        const strengths = cards.map((card, p) => (opener < 0 || paid[p] === 2 ? card : -1));
        return { payoffs: splitPot(paid, strengths) };
      }
      const player = moves.length % players;
      return {
        player,
        infoset: [names[cards[player]], ...moves].join(" "),
        moves: ["pass", "bet"].map((move) => [move, { cards, moves: [...moves, move] }]),
      };
    },
  };
}
