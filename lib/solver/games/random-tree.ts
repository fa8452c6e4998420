import { Random } from "../../base/random.js";
import type { GameDefinition } from "../tree/game.js";
import { range } from "./common.js";

/** From -1 to 1, in steps of 1/1024 so that sums are exact. */
const payoff = (random: Random): number => (random.int(2049) - 1024) / 1024;

/** A zero-sum matrix game with independent, uniform payoffs. */
export function randomMatrix(options: { rows: number; columns: number; seed: number }): GameDefinition<number[]> {
  const { rows, columns, seed } = options;
  return {
    name: `random_matrix(rows=${rows},columns=${columns},seed=${seed})`,
    players: 2,
    estimatedNodes: rows * columns,
    root: [],
    expand(chosen) {
      if (chosen.length === 2) {
        const gain = payoff(new Random("random_matrix", seed, ...chosen));
        return { payoffs: [gain, -gain] };
      }
      const moves = range(chosen.length === 0 ? rows : columns).map(
        (k) => [`${k}`, [...chosen, k]] as [string, number[]],
      );
      return { player: chosen.length, infoset: "choose", moves };
    },
  };
}

interface Options {
  readonly players: number;
  readonly types: number;
  readonly actions: number;
  readonly depth: number;
  readonly seed: number;
}

interface State {
  readonly types: readonly number[];
  readonly moves: readonly number[];
  /** What each player has been paid so far. */
  readonly payoffs: readonly number[];
}

/**
 * Each player is dealt a private type, and they move in turn. The others see half of the moves, chosen at random. A
 * move passes a random sum between its player and the next, which depends on their types and on all moves so far.
 */
export function randomTree({ players, types, actions, depth, seed }: Options): GameDefinition<State> {
  const draw = (...key: (string | number)[]): Random => new Random("random_tree", seed, ...key);
  const isSeen = range(depth).map((turn) => range(actions).map((move) => draw("seen", turn, move).chance(0.5)));

  function play(state: State, move: number): State {
    const moves = [...state.moves, move];
    const player = state.moves.length % players;
    const next = (player + 1) % players;
    const sum = payoff(draw("sum", state.types[player], state.types[next], ...moves));
    const payoffs = state.payoffs.map((own, p) => own + (p === player ? sum : p === next ? -sum : 0));
    return { ...state, moves, payoffs };
  }

  return {
    name: `random_tree(players=${players},types=${types},actions=${actions},depth=${depth},seed=${seed})`,
    players,
    estimatedNodes: (types ** players * actions ** (depth + 1)) / (actions - 1),
    root: { types: [], moves: [], payoffs: range(players).map(() => 0) },
    expand(state) {
      if (state.types.length < players) {
        const weights = range(types).map((type) => 1 + draw("type", ...state.types, type).int(8));
        const total = weights.reduce((sum, weight) => sum + weight);
        return { chance: weights.map((weight, type) => [weight / total, { ...state, types: [...state.types, type] }]) };
      }
      const { moves } = state;
      if (moves.length === depth) return { payoffs: state.payoffs };
      const player = moves.length % players;
      const seen = moves.map((move, k) => (k % players === player || isSeen[k][move] ? move : "?"));
      return {
        player,
        infoset: [`[${state.types[player]}]`, ...seen].join(" "),
        moves: range(actions).map((move) => [`${move}`, play(state, move)]),
      };
    },
  };
}
