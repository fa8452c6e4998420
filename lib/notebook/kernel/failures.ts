// What a failed cell says: the message, the user's own lines and the way out.
import { pathToFileURL } from "node:url";
import { inspect } from "node:util";
import { packagePath } from "../../base/package.js";
import type { Diagnostic } from "./tslab.js";

/** A cell's failure, as Jupyter's protocol has it. */
export interface Failure {
  readonly ename: string;
  readonly evalue: string;
  readonly traceback: string[];
}

/** A line of a cell. Cells are numbered as Jupyter's prompts are, and lines from 1. */
export interface Place {
  readonly cell: number;
  readonly line: number;
  readonly text: string;
}

/** Finds the user's line for a line of a cell's compiled code. */
export type Locate = (cell: number, line: number) => Place | undefined;

/** TypeScript's codes for a name that it cannot find. Some come with advice to install the types of another tool. */
const UNKNOWN_NAME = [2304, 2552, 2581, 2582, 2583, 2584, 2592, 2593, 18004];
const MAX_PLACES = 4;
/** A frame names its file by a path or by a URL. */
const OURS = [packagePath("dist"), pathToFileURL(packagePath("dist")).pathname];

const quote = ({ cell, line, text }: Place): string => `Cell [${cell}], line ${line}: ${text.trim()}`;

export function compileFailure(diagnostics: readonly Diagnostic[], source: string): Failure {
  const unknown = diagnostics.filter(({ code, fileName }) => UNKNOWN_NAME.includes(code) && !fileName);
  const nameIn = ({ messageText }: Diagnostic): string => /'(.*?)'/.exec(messageText)![1];
  const lines = source.split(/\r?\n/);
  const excerpt = ({ start, end, fileName }: Diagnostic): string[] => {
    const text = fileName ? undefined : lines[start.line];
    if (text === undefined) return [];
    const width = (end.line === start.line ? end.character : text.length) - start.character;
    return [`    ${text}`, `    ${text.slice(0, start.character).replace(/\S/g, " ")}${"^".repeat(width || 1)}`];
  };
  // Other errors mostly follow from a name that is missing.
  if (unknown.length > 0) {
    const names = [...new Set(unknown.map(nameIn))];
    const evalue = `${names.join(", ")} ${names.length > 1 ? "are" : "is"} not defined`;
    const guess = /Did you mean '.*'\?/.exec(unknown[0].messageText) ?? [];
    const advice = "Run the cells above first (Run → Run All Above Selected Cell): a restart forgets every variable.";
    const traceback = [`ReferenceError: ${evalue}`, ...excerpt(unknown[0]), ...guess, advice];
    return { ename: "ReferenceError", evalue, traceback };
  }
  const say = ({ fileName, start, messageText }: Diagnostic): string =>
    `${fileName ? `${fileName} ` : ""}${start.line + 1}:${start.character + 1} - ${messageText}`;
  // The causes of an error follow it, at the same place.
  const parts = diagnostics.flatMap((each, i) => [
    say(each),
    ...(diagnostics[i + 1]?.start === each.start ? [] : excerpt(each)),
  ]);
  const isPromise = diagnostics.some(({ messageText }) => /type 'Promise</.test(messageText));
  return {
    ename: "TypeScriptError",
    evalue: diagnostics.map(say).join("\n"),
    traceback: [
      "The cell does not compile, so none of it ran:",
      ...parts,
      ...(isPromise ? ["Is an await missing?"] : []),
    ],
  };
}

export function interruption(place: Place | undefined): Failure {
  const advice = "Variables and finished work are kept; run the cell again to go on.";
  return { ename: "Interrupted", evalue: "", traceback: [`Interrupted. ${advice}`, ...(place ? [quote(place)] : [])] };
}

/** `waiting` is where the cell waited, for an error that was made too far from it to know. */
export function thrownFailure(error: unknown, locate: Locate, waiting?: Place): Failure {
  const { name = "Error", message = inspect(error), stack = "" } = Object(error) as Partial<Error>;
  // The compiler's names for earlier cells' variables and for imports.
  const evalue = /^(Type|Reference)Error$/.test(name)
    ? String(message)
        .replace(/\(0 , ([\w.]+)\)/g, "$1")
        .replace(/\b(exports|\w+_\d+)\.(?=\w)/g, "")
    : String(message);
  const frames =
    String(stack)
      .split(String(message) || "\n")
      .slice(1)
      .join("\n")
      .match(/^ +at .*/gm) ?? [];
  const places = frames.flatMap((frame) => placeOf(frame, locate) ?? []);
  if (waiting && !frames.some((frame) => frame.includes(`cell-${waiting.cell}:`))) places.push(quote(waiting));
  const causes = causesOf(error).filter((cause) => !evalue.includes(cause));
  const lines = [...causes.map((cause) => `Cause: ${cause}`), ...[...new Set(places)].slice(0, MAX_PLACES)];
  return { ename: String(name), evalue, traceback: [`${name}: ${evalue}`, ...lines] };
}

/** A frame of a stack, if it lies in a cell or in a file of the user's. */
function placeOf(frame: string, locate: Locate): string | undefined {
  const [, cell, line] = /\bcell-(\d+):(\d+):\d+\)?$/.exec(frame) ?? [];
  const place = cell ? locate(Number(cell), Number(line)) : undefined;
  if (place) return quote(place);
  const file = /(?:file:\/\/|[ (])(\/.*):\d+:\d+\)?$/.exec(frame)?.[1];
  const isOwn = file && !file.includes("/node_modules/") && !OURS.some((folder) => file.startsWith(folder));
  return isOwn ? frame.trim() : undefined;
}

function causesOf(error: unknown, depth = 0): string[] {
  const { cause } = Object(error) as Error;
  if (!(cause instanceof Error) || depth === 3) return [];
  return [cause.message.split("\n")[0], ...causesOf(cause, depth + 1)];
}
