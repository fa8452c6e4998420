import { Random } from "../../base/random.js";
import type { GameDefinition } from "../tree/game.js";
import { afterFold, bettingMoves, isCalled, type Round, toMove } from "./betting.js";
import { evenChance, range, splitPot } from "./common.js";

interface State extends Round {
  /** Each player's hand, and then the public card. */
  readonly dealt: readonly number[];
  /** The moves of the round before. */
  readonly past: readonly string[];
}

/**
 * Two rounds of betting, with a public card between them. The seed draws the ante, two sizes of bet for each round, and
 * how much each card changes the strength of each hand. Only the first bet of the last round may be raised.
 */
export function randomPoker(options: { hands: number; cards: number; seed: number }): GameDefinition<State> {
  const { hands, cards, seed } = options;
  const random = new Random("random_poker", seed);
  const ante = 1 + random.int(20);
  const bets = [1, 2].map((round) => [1 + random.int(round * ante), round * ante + 1 + random.int(3 * round * ante)]);
  const strength = range(hands).map((hand) => range(cards).map(() => hand + random.int(hands)));
  return {
    name: `random_poker(hands=${hands},cards=${cards},seed=${seed})`,
    players: 2,
    estimatedNodes: hands ** 2 * (15 + 195 * cards),
    root: { dealt: [], paid: [ante, ante], past: [], moves: [] },
    expand(state) {
      const { dealt, paid, past, moves } = state;
      const deal = (count: number): State[] =>
        range(count).map((k) => ({ dealt: [...dealt, k], paid, past: moves, moves: [] }));
      if (dealt.length < 2) return evenChance(deal(hands));
      const round = dealt.length - 2;
      if (isCalled(state)) {
        if (round === 0) return evenChance(deal(cards));
        return { payoffs: splitPot(paid, [strength[dealt[0]][dealt[2]], strength[dealt[1]][dealt[2]]]) };
      }
      const player = toMove(state);
      const sizes = moves.filter((move) => move !== "check").length <= round ? bets[round] : [];
      return (
        afterFold(state) ?? {
          player,
          infoset: [`[${dealt[player]}]`, ...past, ...dealt.slice(2).map((card) => `/${card}`), ...moves].join(" "),
          moves: bettingMoves(state, (stake) => sizes.map((bet) => [`bet${bet}`, stake + bet])),
        }
      );
    },
  };
}
