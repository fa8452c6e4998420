import { Random } from "../../base/random.js";
import type { GameDefinition } from "../tree/game.js";
import { afterFold, bettingMoves, isCalled, type Round, toMove } from "./betting.js";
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

interface State extends Round {
  readonly held: readonly Hand[];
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

  function bets(stake: number): [string, number][] {
    const sizes: [string, number][] = [];
    // To call and then add the size of the pot triples the stake.
    if (3 * stake < allIn) sizes.push(["pot", 3 * stake]);
    if (stake < allIn) sizes.push(["all-in", allIn]);
    return sizes;
  }

  const raises = Math.ceil(Math.log(allIn / (pot / 2)) / Math.log(3));
  return {
    name: `river_holdem(board=${names(board)},hands=${hands},pot=${pot},stack=${stack},seed=${seed})`,
    players: 2,
    estimatedNodes: 0.9 * hands ** 2 * (12 * raises - 3),
    root: { held: [], paid: [pot / 2, pot / 2], moves: [] },
    expand(state) {
      const { held, moves } = state;
      if (held.length === 0) return evenChance(deals().map((deal) => ({ ...state, held: deal })));
      if (isCalled(state)) return { payoffs: splitPot(state.paid, [held[0].strength, held[1].strength]) };
      const player = toMove(state);
      return (
        afterFold(state) ?? {
          player,
          infoset: [held[player].name, ...moves].join(" "),
          moves: bettingMoves(state, bets),
        }
      );
    },
  };
}

function names(cards: readonly number[]): string {
  return cards.map((card) => CARD_NAMES[card]).join("");
}
