import { createHash } from "node:crypto";
import { findGame } from "../solver/catalogue.js";
import { compileGame } from "../solver/tree/compile.js";
import { gambitPath, readGambit } from "../solver/formats/gambit.js";
import type { Game } from "../solver/tree/game.js";
import { type GameSource, loadGame } from "../solver/load.js";

/** A game that a task scores on. */
export interface TaskGame {
  /** What stands for the game in the task's identity. */
  readonly name: string;
  /** The name of its metric. */
  readonly label: string;
  /** Roughly. */
  readonly nodes: number;
  load(): Promise<Game>;
}

export const kuhn = (players: number): string => `kuhn_poker(players=${players})`;
export const leduc = (players: number): string => `leduc_poker(players=${players})`;
export const goofspiel = (cards: number): string =>
  `goofspiel(imp_info=True,num_cards=${cards},points_order=descending)`;
export const dice = (sides: number): string => `liars_dice(dice_sides=${sides})`;

interface GameLists {
  readonly games: readonly GameSource[];
  readonly heldOut: readonly GameSource[];
  readonly finalTest?: readonly GameSource[];
}

/** A task's lists of games, and their nodes in all. A default list leaves out any game that is trained on or given. */
export function splitGames(
  caller: string,
  given: Partial<GameLists>,
  defaults: GameLists,
): { games: TaskGame[]; heldOut: TaskGame[]; finalTest: TaskGame[]; nodes: number } {
  const games = (given.games ?? defaults.games).map(taskGame);
  const [ownHeldOut, ownFinalTest] = [given.heldOut, given.finalTest].map((list) => list?.map(taskGame));
  const named = [...games, ...(ownHeldOut ?? []), ...(ownFinalTest ?? [])];
  const isNew = (game: TaskGame): boolean => named.every(({ name }) => name !== game.name);
  const heldOut = ownHeldOut ?? defaults.heldOut.map(taskGame).filter(isNew);
  const finalTest = ownFinalTest ?? (defaults.finalTest ?? []).map(taskGame).filter(isNew);
  const all = [...games, ...heldOut, ...finalTest];
  const repeated = all.map(({ name }) => name).find((name, k, names) => names.indexOf(name) !== k);
  if (repeated) throw new Error(`${caller}: ${repeated} is listed twice.`);
  return { games, heldOut, finalTest, nodes: all.reduce((sum, game) => sum + game.nodes, 0) };
}

/** A user's game is compiled at once and known by its contents, so that a run notices when it has been changed. */
function taskGame(source: GameSource): TaskGame {
  if (typeof source === "string" && !gambitPath(source)) {
    const { name, label, estimatedNodes = 0 } = findGame(source);
    // Kept here, since a task may have more games than the solver's cache holds.
    let game: Game | undefined;
    return { name, label, nodes: estimatedNodes, load: async () => (game ??= await loadGame(name)) };
  }
  const game = typeof source === "string" ? compileGame(readGambit(gambitPath(source)!)) : compileGame(source);
  const { tree, firstAction, treeNumbers } = game.form;
  const hash = createHash("sha256").update(tree).update(firstAction).update(treeNumbers).digest("hex");
  const label = game.name.replace(/\.[en]fg$/i, "").replace(/\W+/g, "_");
  return { name: `${game.name} ${hash.slice(0, 16)}`, label, nodes: game.nodes, load: async () => game };
}
