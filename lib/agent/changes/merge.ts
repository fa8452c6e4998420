import { loadDiff } from "../../base/diff.js";

/** Comparing takes time in the square of the number of changed lines. */
export const MAX_EDITS = 4000;

/** The lines of the base from `start` up to `end` become `lines`. */
interface Edit {
  readonly start: number;
  end: number;
  readonly lines: string[];
}

/** Both sets of changes to a text, byte for byte. Undefined if they touch the same lines, or one is not text. */
export function mergeLines(base: Buffer, one: Buffer, other: Buffer): Buffer | undefined {
  if ([base, one, other].some((bytes) => bytes.includes(0))) return undefined;
  const [lines, ...sides] = [base, one, other].map((bytes) => bytes.toString("latin1").match(/[^\n]*\n|[^\n]+/g) ?? []);
  const [first, second] = sides.map((side) => editsOf(lines, side));
  if (!first || !second) return undefined;
  const parts: string[] = [];
  let last: Edit | undefined;
  for (const edit of [...first, ...second].sort((a, b) => a.start - b.start || a.end - b.end)) {
    const isSamePlace = last?.start === edit.start && last.end === edit.end;
    if (isSamePlace && last!.lines.join("") === edit.lines.join("")) continue;
    if (isSamePlace || edit.start < (last?.end ?? 0)) return undefined;
    parts.push(lines.slice(last?.end, edit.start).join(""), edit.lines.join(""));
    last = edit;
  }
  const pieces = [...parts, lines.slice(last?.end).join("")].filter(Boolean);
  // A last line that has no end must stay the last.
  if (pieces.slice(0, -1).some((piece) => !piece.endsWith("\n"))) return undefined;
  return Buffer.from(pieces.join(""), "latin1");
}

function editsOf(base: string[], side: string[]): Edit[] | undefined {
  const parts = loadDiff().diffArrays(base, side, { maxEditLength: MAX_EDITS });
  if (!parts) return undefined;
  const edits: Edit[] = [];
  let row = 0;
  for (const { added, removed, value } of parts) {
    if ((added || removed) && edits.at(-1)?.end !== row) edits.push({ start: row, end: row, lines: [] });
    if (added) edits.at(-1)!.lines.push(...value);
    else row += value.length;
    if (removed) edits.at(-1)!.end = row;
  }
  return edits;
}
