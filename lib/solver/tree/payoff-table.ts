import type { SequenceForm } from "./game.js";
import { numberTuples } from "./tuples.js";

/** Terminal nodes, with one entry each in `chance`, and one per player in `sequences` and `payoffs`. */
export interface Leaves {
  readonly chance: Float64Array;
  readonly sequences: Int32Array;
  readonly payoffs: Float64Array;
}

/** The sparse payoff table of a game. `renumber` turns a player's own sequence number into the game's. */
export function payoffTable(
  leaves: Leaves,
  players: number,
  renumber: (player: number, sequence: number) => number,
): Pick<SequenceForm, "rows" | "sequences" | "payoffs" | "chance"> {
  const sequenceAt = (leaf: number, player: number): number => leaves.sequences[leaf * players + player];
  const { of: rowOf, distinct: rows } = numberTuples(leaves.chance.length, players, sequenceAt);
  const sequences = new Int32Array(players * rows);
  const payoffs = new Float64Array(players * rows);
  const chance = new Float64Array(rows);
  rowOf.forEach((row, leaf) => {
    chance[row] += leaves.chance[leaf];
    for (let player = 0; player < players; player++) {
      sequences[player * rows + row] = renumber(player, sequenceAt(leaf, player));
      payoffs[player * rows + row] += leaves.payoffs[leaf * players + player];
    }
  });
  return { rows, sequences, payoffs, chance };
}
