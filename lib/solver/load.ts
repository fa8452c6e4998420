import { findGame } from "./catalogue.js";
import { compileGame } from "./compile.js";
import type { Game } from "./game.js";
import { inThread } from "./thread.js";

/** A smaller game compiles in less time than a thread takes to start. */
const THREAD_FROM_NODES = 12_000;
const MAX_CACHED = 16;

/** By game string, the least recently used first. */
const cache = new Map<string, Promise<Game>>();

/** The compiled game that an OpenSpiel game string names. Callers share it, so they must not change its arrays. */
export async function loadGame(text: string): Promise<Game> {
  const definition = findGame(text);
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
