/** A place where a SEARCH text stands, as character offsets. */
export interface Match {
  readonly start: number;
  readonly end: number;
  /** How loosely it fits: 0 for the same lines, 1 for lines that differ in whitespace, 2 for part of a line. */
  readonly looseness: 0 | 1 | 2;
}

/** Searching stops here, so that a text like "}" costs little. */
export const MAX_MATCHES = 1000;

export const squeeze = (text: string): string => text.replace(/\s+/g, "");

/** Text without the blank lines at its ends. */
function trimLines(text: string): string {
  const lines = text.split("\n");
  const filled = (line: string): boolean => line.trim() !== "";
  return lines.slice(lines.findIndex(filled), lines.findLastIndex(filled) + 1).join("\n");
}

/** Every place where `search` stands in `text`, whitespace aside, without cutting through a name or a number. */
export function findMatches(text: string, search: string): Match[] {
  const offsets = Array.from(text.matchAll(/\S/g), (character) => character.index);
  const haystack = squeeze(text);
  const needle = squeeze(search);
  const lines = trimLines(search);
  const matches: Match[] = [];
  for (
    let at = haystack.indexOf(needle);
    at >= 0 && matches.length < MAX_MATCHES;
    at = haystack.indexOf(needle, at + 1)
  ) {
    const start = offsets[at];
    const end = offsets[at + needle.length - 1] + 1;
    if (splitsWord(text, start) || splitsWord(text, end)) continue;
    const lineStart = text.lastIndexOf("\n", start) + 1;
    const newline = text.indexOf("\n", end);
    const lineEnd = newline < 0 ? text.length : newline;
    if (text.slice(lineStart, start).trim() || text.slice(end, lineEnd).trim())
      matches.push({ start, end, looseness: 2 });
    else matches.push({ start: lineStart, end: lineEnd, looseness: text.slice(lineStart, lineEnd) === lines ? 0 : 1 });
  }
  return matches;
}

/** A SEARCH text without the comments that a model added to the lines of this file. */
export function withoutStrayComments(search: string, path: string, text: string): string {
  if (/\.(txt|md)$/i.test(path)) return search;
  const comment = /\.(py|sh|r|jl|rb|ya?ml|toml)$/i.test(path) ? /(^|\s)#.*/ : /(^|\s)\/\/.*/;
  const present = squeeze(text);
  return search
    .split("\n")
    .map((line) => (comment.test(line) && !present.includes(squeeze(line)) ? line.replace(comment, "") : line))
    .join("\n");
}

function splitsWord(text: string, offset: number): boolean {
  const before = text.slice(Math.max(0, offset - 2), offset);
  const after = text.slice(offset, offset + 2);
  return /[\p{L}\d_$]\0[\p{L}\d_$]|\d\0\.\d|\d\.\0\d/u.test(`${before}\0${after}`);
}

/** `text` with one match replaced, in the file's own indentation. */
export function replaceMatch(text: string, match: Match, search: string, replace: string): string {
  const [before, after] = [text.slice(0, match.start), text.slice(match.end)];
  if (match.looseness === 2) return before + replace.trim() + after;
  if (!replace.trim()) return before + after.slice(1);
  return before + reindent(trimLines(replace), search, text.slice(match.start, match.end)) + after;
}

/** Changes each indentation that the model used in its SEARCH to the one that the file has there. */
function reindent(replace: string, search: string, actual: string): string {
  const indentOf = (line: string): string => line.slice(0, line.length - line.trimStart().length);
  const indents = (text: string): string[] =>
    text
      .split("\n")
      .filter((line) => line.trim())
      .map(indentOf);
  const [quoted, real] = [indents(search), indents(actual)];
  if (quoted[0] !== real[0] && indentOf(replace) === real[0]) return replace;
  const pairs = quoted
    .slice(0, quoted.length === real.length ? undefined : 1)
    .map((from, index) => ({ from, to: real[index] }))
    .sort((a, b) => b.from.length - a.from.length);
  return replace
    .split("\n")
    .map((line) => {
      const pair = line.trim() ? pairs.find(({ from }) => line.startsWith(from)) : undefined;
      return pair ? pair.to + line.slice(pair.from.length) : line;
    })
    .join("\n");
}

/** The lines of `text` that share the most tokens with `search`, line for line, and how many they share, from 0 to 1. */
export function nearestLines(text: string, search: string): { lines: string; similarity: number } {
  const tokens = (line: string): Set<string> => new Set(line.match(/\w+|\S/g));
  const filled = (source: string): string[] => source.split("\n").filter((line) => line.trim());
  const lines = filled(text);
  const have = lines.map(tokens);
  const wanted = filled(search).slice(0, 12).map(tokens);
  let best = { lines: "", similarity: 0 };
  for (let start = 0; start < lines.length; start++) {
    const similarity = wanted.reduce((sum, want, row) => sum + overlap(want, have[start + row]), 0) / wanted.length;
    if (similarity > best.similarity)
      best = { lines: lines.slice(start, start + wanted.length).join("\n"), similarity };
  }
  return best;
}

function overlap(a: ReadonlySet<string>, b: ReadonlySet<string> = new Set()): number {
  const [few, many] = a.size < b.size ? [a, b] : [b, a];
  const shared = [...few].filter((token) => many.has(token)).length;
  return shared / (a.size + b.size - shared);
}
