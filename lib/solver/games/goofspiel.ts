import type { GameDefinition } from "../tree/game.js";
import { evenChance, factorial, range, shareWin } from "./common.js";

export const POINTS_ORDERS = ["random", "descending", "ascending"] as const;
export const RETURNS_TYPES = ["win_loss", "point_difference", "total_points"] as const;

interface Options {
  readonly players: number;
  readonly cards: number;
  /** Whether players learn only who won each prize, and not the bids. */
  readonly hidden: boolean;
  readonly pointsOrder: (typeof POINTS_ORDERS)[number];
  readonly returnsType: (typeof RETURNS_TYPES)[number];
}

interface State {
  /** The prizes turned up so far. */
  readonly prizes: readonly number[];
  /** Every bid so far, turn by turn and player by player. */
  readonly bids: readonly number[];
}

/** Goofspiel, with each turn's bids made in secret one after another. Unlike OpenSpiel's, players recall open bids. */
export function goofspiel({ players, cards, hidden, pointsOrder, returnsType }: Options): GameDefinition<State> {
  const deck = range(cards).map((k) => k + 1);
  const seats = range(players);
  const without = (used: readonly number[]): number[] => deck.filter((card) => !used.includes(card));
  const ownBids = (bids: readonly number[], player: number): number[] => bids.filter((_, k) => k % players === player);

  /** The sole highest bidder of a turn, or -1 for a tie. */
  function winnerOf(bids: readonly number[], turn: number): number {
    const made = bids.slice(turn * players, (turn + 1) * players);
    const top = Math.max(...made);
    return made.indexOf(top) === made.lastIndexOf(top) ? made.indexOf(top) : -1;
  }

  /** Plays the last turn, in which nobody has a choice, and counts the points. */
  function settle(state: State): number[] {
    const prizes = [...state.prizes, ...without(state.prizes)];
    const bids = [...state.bids, ...seats.flatMap((player) => without(ownBids(state.bids, player)))];
    const points = seats.map(() => 0);
    prizes.forEach((prize, turn) => {
      const winner = winnerOf(bids, turn);
      if (winner >= 0) points[winner] += prize;
    });
    if (returnsType === "total_points") return points;
    const mean = points.reduce((sum, own) => sum + own) / players;
    if (returnsType === "point_difference") return points.map((own) => own - mean);
    return shareWin(points);
  }

  const settings = `num_cards=${cards},players=${players},points_order=${pointsOrder},returns_type=${returnsType}`;
  const fixedPrizes = { random: [], ascending: deck, descending: deck.toReversed() }[pointsOrder];
  return {
    name: `turn_based_simultaneous_game(game=goofspiel(imp_info=${hidden ? "True" : "False"},${settings}))`,
    players,
    estimatedNodes: 1.5 * factorial(cards) ** (pointsOrder === "random" ? players + 1 : players),
    root: { prizes: fixedPrizes, bids: [] },
    expand(state) {
      const { prizes, bids } = state;
      const turn = Math.floor(bids.length / players);
      if (turn === cards - 1) return { payoffs: settle(state) };
      if (prizes.length === turn) {
        return evenChance(without(prizes).map((prize) => ({ prizes: [...prizes, prize], bids })));
      }
      const player = bids.length % players;
      const own = ownBids(bids, player);
      const past = own.map((bid, k) => {
        if (!hidden) return `prize ${prizes[k]} bids ${bids.slice(k * players, (k + 1) * players).join(" ")}, `;
        const winner = winnerOf(bids, k);
        return `prize ${prizes[k]} bid ${bid} ${winner < 0 ? "tied" : `to P${winner}`}, `;
      });
      return {
        player,
        infoset: `${past.join("")}prize ${prizes[turn]}`,
        moves: without(own).map((card) => [`bid ${card}`, { prizes, bids: [...bids, card] }]),
      };
    },
  };
}
