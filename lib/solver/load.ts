import { statSync } from "node:fs";
import { findGame } from "./catalogue.js";
import { compileGame } from "./tree/compile.js";
import { gambitPath, readGambit } from "./formats/gambit.js";
import type { Game, GameDefinition } from "./tree/game.js";
import { inThread } from "./thread.js";

/** An OpenSpiel game string, the path of a Gambit `.efg` or `.nfg` file, or the rules of a game. */
export type GameSource = string | GameDefinition;

/** A smaller game compiles in less time than a thread takes to start. */
const THREAD_FROM_NODES = 12_000;
const THREAD_FROM_BYTES = 500_000;
const MAX_CACHED = 16;

/** By game string, the least recently used first. */
const cache = new Map<string, Promise<Game>>();

/** A compiled game. Callers share the built-in ones, so they must not change its arrays. */
export async function loadGame(source: GameSource): Promise<Game> {
  if (typeof source !== "string") return compileGame(source);
  const path = gambitPath(source);
  if (path) {
    const bytes = statSync(path, { throwIfNoEntry: false })?.size ?? 0;
    return bytes < THREAD_FROM_BYTES ? compileGame(readGambit(path)) : inThread("compile", path);
  }
  const definition = findGame(source);
  const { name, estimatedNodes = Infinity } = definition;
  const game =
    cache.get(name) ??
    (estimatedNodes < THREAD_FROM_NODES ? Promise.resolve(compileGame(definition)) : inThread("compile", name));
  cache.delete(name);
  cache.set(name, game);
  if (cache.size > MAX_CACHED) cache.delete([...cache.keys()][0]);
  game.catch(() => cache.delete(name));
  return game;
}
