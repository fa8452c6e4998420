import { readTextFile } from "../../../base/text-file.js";

const MAX_MEGABYTES = 32;
const MAX_DEPTH = 20;
/** A string need not end, or in a file that was cut short each of its escaped quotes would begin a new search. */
const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"?|[[\]{}]|-?Infinity|NaN|(?<![\d.eE+-])-?\d{16,400}(?![\d.eE])/g;
/** Marks the numbers that JSON.parse would refuse or round. No text file holds this character unescaped. */
const MARK = "\u0000";

/** Reads JSON as Python writes it: with bare NaN and Infinity, and whole numbers of any length, which become bigints. */
export function readConstruction(path: string): unknown {
  const text = readTextFile(path, MAX_MEGABYTES);
  let [depth, marks] = [0, 0];
  const json = text.replace(TOKEN, (token) => {
    if (token === "]" || token === "}") depth--;
    if ((token === "[" || token === "{") && ++depth > MAX_DEPTH) {
      throw new Error(`${path} is nested deeper than the limit of ${MAX_DEPTH} levels.`);
    }
    if ('"[]{}'.includes(token[0]) || Number.isSafeInteger(Number(token))) return token;
    marks++;
    return JSON.stringify(MARK + token);
  });
  try {
    return marks > 0 ? JSON.parse(json, revive) : JSON.parse(json);
  } catch (error) {
    throw new Error(`${path} is not JSON: ${(error as Error).message.replace(/\s+/g, " ")}`, { cause: error });
  }
}

function revive(_: string, value: unknown): unknown {
  if (typeof value !== "string" || !value.startsWith(MARK)) return value;
  return /^-?\d{1,400}$/.test(value.slice(1)) ? BigInt(value.slice(1)) : Number(value.slice(1));
}
