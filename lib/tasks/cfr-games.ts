import { createHash } from "node:crypto";
import { findGame } from "../solver/catalogue.js";
import { compileGame } from "../solver/compile.js";
import { isEfgPath, readEfg } from "../solver/efg.js";
import type { Game } from "../solver/game.js";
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

/** A user's game is compiled at once and known by its contents, so that a run notices when it has been changed. */
export function taskGame(source: GameSource): TaskGame {
  if (typeof source === "string" && !isEfgPath(source)) {
    const { name, label, estimatedNodes = 0 } = findGame(source);
    return { name, label, nodes: estimatedNodes, load: () => loadGame(name) };
  }
  const game = typeof source === "string" ? compileGame(readEfg(source)) : compileGame(source);
  const { tree, firstAction, treeNumbers } = game.form;
  const hash = createHash("sha256").update(tree).update(firstAction).update(treeNumbers).digest("hex");
  const label = game.name.replace(/\.efg$/i, "").replace(/\W+/g, "_");
  return { name: `${game.name} ${hash.slice(0, 16)}`, label, nodes: game.nodes, load: async () => game };
}
