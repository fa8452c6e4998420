// One round of betting between two players, of whom player 0 moves first.
import { splitPot } from "./common.js";

export interface Round {
  /** Each player's part of the pot. */
  readonly paid: readonly number[];
  readonly moves: readonly string[];
}

/** A move, and what its player has paid in all after it. */
type Bet = readonly [move: string, total: number];

export const toMove = ({ moves }: Round): number => moves.length % 2;

/** The payoffs if the last move was a fold. */
export function afterFold(round: Round): { payoffs: number[] } | undefined {
  if (round.moves.at(-1) === "fold") return { payoffs: splitPot(round.paid, toMove(round) === 0 ? [0, -1] : [-1, 0]) };
}

export function isCalled({ moves }: Round): boolean {
  return moves.at(-1) === "call" || (moves.at(-1) === "check" && moves.length === 2);
}

/** To fold, to check or call, and then the raises that the game allows over the other player's stake. */
export function bettingMoves<State extends Round>(state: State, raises: (stake: number) => Bet[]): [string, State][] {
  const { paid, moves } = state;
  const player = toMove(state);
  const stake = paid[1 - player];
  const fold: Bet = ["fold", paid[player]];
  const passive: Bet[] = stake > paid[player] ? [fold, ["call", stake]] : [["check", stake]];
  return [...passive, ...raises(stake)].map(([move, total]) => [
    move,
    { ...state, paid: paid.with(player, total), moves: [...moves, move] },
  ]);
}
