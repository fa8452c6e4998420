import { basename } from "node:path";
import { readTextFile } from "../../base/text-file.js";
import { parseEfg } from "./efg.js";
import type { GameDefinition } from "../tree/game.js";
import { parseNfg } from "./nfg.js";

const MAX_MB = 32;

/** OpenSpiel's string for a game that it read from a file. */
const WRAPPED = /^\s*(?:turn_based_simultaneous_game\(game=)?[en]fg_game\(filename=(.+\.[en]fg)\){1,2}\s*$/i;

/** The Gambit file that a text names, if it names one. */
export function gambitPath(text: string): string | undefined {
  return /\.[en]fg$/i.test(text) ? text : WRAPPED.exec(text)?.[1];
}

/** The game in a Gambit file, named after the file. */
export function readGambit(path: string): GameDefinition {
  const parse = /\.nfg$/i.test(path) ? parseNfg : parseEfg;
  return parse(readTextFile(path, MAX_MB), basename(path));
}
