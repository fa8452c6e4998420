import { sha256 } from "../../base/hash.js";
import type { Files } from "../../sandbox/program.js";
import { cleanText, findBlocks } from "./blocks.js";

/** A program: the text of its one file, or a record of path to text. */
export type Code = string | Files;

/** The most text that one program may hold, in characters over all its files. */
export const MAX_PROGRAM_SIZE = 1_000_000;

/** Clean files from what a user gave. `what` names the program in errors. */
export function toFiles(code: Code, entry: string, what: string): Files {
  const given = typeof code === "string" ? { [entry]: code } : code;
  const entries = given !== null && typeof given === "object" ? Object.entries(given) : [];
  if (entries.length === 0 || entries.some(([, text]) => typeof text !== "string")) {
    throw new Error(`${what} must be a string of code, or a record of path to code.`);
  }
  if (!Object.hasOwn(given, entry)) throw new Error(`${what} lacks the entry file ${entry}.`);
  const files = Object.fromEntries(entries.map(([path, text]) => [path, cleanText(text)]));
  if (sizeOf(files) > MAX_PROGRAM_SIZE) {
    throw new Error(`${what} has ${sizeOf(files)} characters; the limit is ${MAX_PROGRAM_SIZE}.`);
  }
  for (const [path, text] of Object.entries(files)) {
    if (path.split("/").some((part) => ["", ".", ".."].includes(part) || part.includes("\\"))) {
      throw new Error(`${what} has the path "${path}"; use plain relative paths such as "lib/util.ts".`);
    }
    try {
      findBlocks(text);
    } catch (error) {
      throw new Error(`${what}, ${path}, ${(error as Error).message}.`, { cause: error });
    }
  }
  return files;
}

export function sizeOf(files: Files): number {
  return Object.values(files).reduce((sum, text) => sum + text.length, 0);
}

/** Equal for exactly the same paths and texts, in any order. */
export function hashFiles(files: Files): string {
  return digest(Object.entries(files).sort(([a], [b]) => (a < b ? -1 : 1)));
}

/** A 128-bit hash of a JSON value, in hexadecimal. */
export function digest(value: unknown): string {
  return sha256(JSON.stringify(value)).slice(0, 32);
}
