import type { Files } from "../../../sandbox/program.js";
import { cleanText } from "../../program/blocks.js";

/** A line that holds only a path, as in "New file: `src/a.py`". */
const HEADING =
  /^[#*\s]*(?:(?:create |add )?(?:a )?(?:new )?file:?[*\s]+)?[`*]*(?:\.\/)?([\w./-]*\w\.\w+)[`*:\s]*(?:\(new(?: file)?\)[*:\s]*)?$/i;
const FENCE = /^(`{3,}|~{3,})[\w+#-]*\s*$/;
const [OPEN, DIVIDER, CLOSE] = [/^\s*<{3,}\s*SEARCH\b/i, /^\s*={3,}\s*$/, /^\s*>{3,}\s*REPLACE\b/i];

/**
 * Takes the new files out of a reply. Each is a path that the program lacks, on a line of its own, and then either a
 * block with an empty SEARCH or a code fence.
 */
export function takeNewFiles(reply: string, files: Files): { added: Files; rest: string } {
  const lines = cleanText(reply).split("\n");
  const added = new Map<string, string>();
  const rest: string[] = [];
  let inBlock = false;
  for (let at = 0; at < lines.length; at++) {
    inBlock = OPEN.test(lines[at]) || (inBlock && !CLOSE.test(lines[at]));
    const path = inBlock || lines[at].length > 300 ? undefined : HEADING.exec(lines[at])?.[1];
    const body = path && !Object.hasOwn(files, path) && bodyAfter(lines, at);
    if (body) {
      added.set(path, body.lines.map((line) => `${line}\n`).join(""));
      at = body.end;
    } else rest.push(lines[at]);
  }
  return { added: Object.fromEntries(added), rest: rest.join("\n") };
}

function bodyAfter(lines: readonly string[], heading: number): { lines: string[]; end: number } | undefined {
  const next = (after: number, test = (line: string) => line.trim() !== ""): number =>
    lines.findIndex((line, index) => index > after && test(line));
  const first = next(heading);
  const fence = FENCE.exec(lines[first] ?? "")?.[1];
  const opening = fence ? next(first) : first;
  if (OPEN.test(lines[opening] ?? "")) {
    const [divider, close] = [next(opening), next(opening, (line) => CLOSE.test(line))];
    if (close < 0 || !DIVIDER.test(lines[divider])) return undefined;
    const isWrapped = fence !== undefined && lines[next(close)]?.trim() === fence;
    return { lines: lines.slice(divider + 1, close), end: isWrapped ? next(close) : close };
  }
  const end = fence ? next(first, (line) => line.trimEnd() === fence) : -1;
  return end < 0 ? undefined : { lines: lines.slice(first + 1, end), end };
}
