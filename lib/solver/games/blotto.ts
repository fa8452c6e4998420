import type { GameDefinition } from "../tree/game.js";
import { binomial, range, shareWin } from "./common.js";

interface Options {
  readonly players: number;
  readonly coins: number;
  readonly fields: number;
}

/** Each player's coins on each field. */
type State = readonly (readonly number[])[];

/** Every way to put `coins` on `fields`, in dictionary order. */
function divisions(coins: number, fields: number): number[][] {
  if (fields === 1) return [[coins]];
  return range(coins + 1).flatMap((first) => divisions(coins - first, fields - 1).map((rest) => [first, ...rest]));
}

/** Colonel Blotto: all divide their coins in secret. The sole highest stake takes a field, and the most fields win. */
export function blotto({ players, coins, fields }: Options): GameDefinition<State> {
  let choices: number[][] | undefined;
  return {
    name: `turn_based_simultaneous_game(game=blotto(coins=${coins},fields=${fields},players=${players}))`,
    players,
    estimatedNodes: binomial(coins + fields - 1, fields - 1) ** players,
    root: [],
    expand(state) {
      if (state.length < players) {
        choices ??= divisions(coins, fields);
        const moves = choices.map((choice) => [choice.join(" "), [...state, choice]] as const);
        return { player: state.length, infoset: "divide", moves };
      }
      const taken = state.map((own, player) =>
        own.filter((stake, field) => state.every((other, p) => p === player || other[field] < stake)),
      );
      return { payoffs: shareWin(taken.map(({ length }) => length)) };
    },
  };
}
