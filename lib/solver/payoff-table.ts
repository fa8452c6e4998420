import type { SequenceForm } from "./game.js";

/** Terminal nodes, with one entry each in `chance`, and one per player in `sequences` and `payoffs`. */
export interface Leaves {
  readonly chance: number[];
  readonly sequences: number[];
  readonly payoffs: number[];
}

/** The sparse payoff table of a game. `renumber` turns a player's own sequence number into the game's. */
export function payoffTable(
  leaves: Leaves,
  players: number,
  renumber: (player: number, sequence: number) => number,
): Pick<SequenceForm, "rows" | "sequences" | "payoffs" | "chance"> {
  const { rowOf, rows } = mergeLeaves(leaves, players);
  const sequences = new Int32Array(players * rows);
  const payoffs = new Float64Array(players * rows);
  const chance = new Float64Array(rows);
  rowOf.forEach((row, leaf) => {
    chance[row] += leaves.chance[leaf];
    for (let player = 0; player < players; player++) {
      sequences[player * rows + row] = renumber(player, leaves.sequences[leaf * players + player]);
      payoffs[player * rows + row] += leaves.payoffs[leaf * players + player];
    }
  });
  return { rows, sequences, payoffs, chance };
}

/** Gives leaves with the same sequences the same row. A Map with a million text keys would take several times longer. */
function mergeLeaves({ chance, sequences }: Leaves, players: number): { rowOf: Int32Array; rows: number } {
  const rowOf = new Int32Array(chance.length);
  const slots = new Int32Array(2 * chance.length + 1).fill(-1);
  const same = (a: number, b: number): boolean => {
    for (let p = 0; p < players; p++) if (sequences[a * players + p] !== sequences[b * players + p]) return false;
    return true;
  };
  let rows = 0;
  for (let leaf = 0; leaf < chance.length; leaf++) {
    let hash = 0;
    for (let p = 0; p < players; p++)
      hash = Math.imul(hash ^ (hash >>> 15) ^ sequences[leaf * players + p], 0x9e3779b1);
    let slot = (hash >>> 1) % slots.length;
    while (slots[slot] >= 0 && !same(slots[slot], leaf)) slot = (slot + 1) % slots.length;
    if (slots[slot] < 0) slots[slot] = leaf;
    rowOf[leaf] = slots[slot] === leaf ? rows++ : rowOf[slots[slot]];
  }
  return { rowOf, rows };
}
