// Truth tables in the format of the IWLS contests.
import { existsSync } from "node:fs";
import { z } from "zod";
import { Random } from "../../base/random.js";
import { readTextFile } from "../../base/text-file.js";
import { MAX_GATES, type Table } from "./programs/aig.js";
import { Diagram } from "./programs/diagram.js";

/** The path of a file, or its text, or its lines. */
export type TableOption = string | readonly string[];

export const tableOption = z.union([z.string().min(1), z.array(z.string())], {
  error: "expected the path of a truth table, or a list of its lines",
});

const MAX_INPUTS = 16;
const MAX_OUTPUTS = 256;
const MAX_MEGABYTES = 34;

export function readTable(given: TableOption): Table {
  if (typeof given !== "string") return parseTable(given.join("\n"), "The table");
  const isText = /\n|^[01]+$/.test(given) && !existsSync(given);
  return isText ? parseTable(given, "The table") : parseTable(readTextFile(given, MAX_MEGABYTES), given);
}

function parseTable(text: string, name: string): Table {
  const lines: string[] = [];
  for (const [index, line] of text
    .split("\n")
    .map((each) => each.trim())
    .entries()) {
    if (line === "") continue;
    const fault = faultIn(line, lines[0]);
    if (fault) throw new Error(`${name}, line ${index + 1}: ${fault}.`);
    if (lines.push(line) > MAX_OUTPUTS)
      throw new Error(`${name} has more lines than the limit of ${MAX_OUTPUTS} outputs.`);
  }
  if (lines.length === 0) throw new Error(`${name} is empty. It needs a line of 0s and 1s for each output.`);
  const table = { inputs: Math.log2(lines[0].length), lines };
  if (!fits(table))
    throw new Error(`${name} is too irregular: a first circuit would pass the limit of ${MAX_GATES} gates.`);
  return table;
}

function faultIn(line: string, first = line): string | undefined {
  const stray = /[^01]/u.exec(line);
  if (stray) return `character ${stray.index + 1} is ${JSON.stringify(stray[0])}, but a table holds only 0 and 1`;
  const [{ length }, inputs] = [line, Math.log2(line.length)];
  if (length !== first.length) return `its length is ${length}, but that of the first line is ${first.length}`;
  if (length < 2 || !Number.isInteger(inputs))
    return `its length is ${length}, but n inputs need 2^n characters (2, 4, 8, …)`;
  if (inputs > MAX_INPUTS) return `its length means ${inputs} inputs, and the limit is ${MAX_INPUTS}`;
}

/** A node of a decision diagram takes at most three gates. A large diagram is searched only from the table's own order. */
function fits(table: Table): boolean {
  try {
    const diagram = new Diagram(table);
    if (3 * diagram.size <= MAX_GATES) return true;
    const random = new Random("table");
    let steps = 500;
    diagram.reorder(1, { next: () => steps-- > 0, progress: 0, random: () => 0, pick: (count) => random.int(count) });
    return 3 * diagram.size <= MAX_GATES;
  } catch (error) {
    if (error instanceof RangeError) return false;
    throw error;
  }
}
