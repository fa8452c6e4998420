import { Random } from "../../base/random.js";
import type { GameDefinition } from "../tree/game.js";
import { evenChance, range, splitPot } from "./common.js";
import { CARD_NAMES, handStrength } from "./poker-hands.js";

interface Options {
  /** Five cards. */
  readonly board: readonly number[];
  /** The size of each player's range. */
  readonly hands: number;
  readonly pot: number;
  /** What each player has left to bet. */
  readonly stack: number;
  readonly seed: number;
}

interface Hand {
  readonly cards: readonly number[];
  readonly name: string;
  readonly strength: number;
}

interface State {
  readonly held: readonly Hand[];
  /** Each player's part of the pot. */
  readonly paid: readonly number[];
  readonly moves: readonly string[];
}

/** The last betting round of heads-up no-limit hold'em, between two ranges. A bet is the size of the pot, or all in. */
export function river({ board, hands, pot, stack, seed }: Options): GameDefinition<State> {
  const deck = range(52).filter((card) => !board.includes(card));
  const allIn = pot / 2 + stack;

  function drawRange(player: number): Hand[] {
    const random = new Random("river_holdem", seed, player);
    const pairs = deck.flatMap((high) => deck.filter((low) => low < high).map((low) => [high, low]));
    return range(hands).map(() => {
      const [cards] = pairs.splice(random.int(pairs.length), 1);
      return { cards, name: names(cards), strength: handStrength([...cards, ...board]) };
    });
  }

  function deals(): Hand[][] {
    const [first, second] = [drawRange(0), drawRange(1)];
    return first.flatMap((a) => second.filter((b) => !b.cards.some((c) => a.cards.includes(c))).map((b) => [a, b]));
  }

  const raises = Math.ceil(Math.log(allIn / (pot / 2)) / Math.log(3));
  return {
    name: `river_holdem(board=${names(board)},hands=${hands},pot=${pot},stack=${stack},seed=${seed})`,
    players: 2,
    estimatedNodes: 0.9 * hands ** 2 * (12 * raises - 3),
    root: { held: [], paid: [pot / 2, pot / 2], moves: [] },
    expand({ held, paid, moves }) {
      if (held.length === 0) return evenChance(deals().map((deal) => ({ held: deal, paid, moves })));
      const player = moves.length % 2;
      const last = moves.at(-1);
      if (last === "fold") return { payoffs: splitPot(paid, player === 0 ? [0, -1] : [-1, 0]) };
      if (last === "call" || (last === "check" && moves.length === 2)) {
        return { payoffs: splitPot(paid, [held[0].strength, held[1].strength]) };
      }
      const stake = paid[1 - player];
      const facing = stake > paid[player];
      const totals: [string, number][] = facing ? [["fold", paid[player]]] : [];
      totals.push([facing ? "call" : "check", stake]);
      // To call and then add the size of the pot triples the stake.
      if (3 * stake < allIn) totals.push(["pot", 3 * stake]);
      if (stake < allIn) totals.push(["all-in", allIn]);
      return {
        player,
        infoset: [held[player].name, ...moves].join(" "),
        moves: totals.map(([move, total]) => [move, { held, paid: paid.with(player, total), moves: [...moves, move] }]),
      };
    },
  };
}

function names(cards: readonly number[]): string {
  return cards.map((card) => CARD_NAMES[card]).join("");
}
