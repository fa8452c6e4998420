import { loadDiff } from "../../base/diff.js";
import type { Candidate } from "../../evolution/program/candidate.js";
import type { Files } from "../../sandbox/program.js";
import { heading, listing } from "./html.js";
import { isCandidate } from "./table.js";
import { clip, count, escape, printable } from "./text.js";
import { Html, stack } from "./view.js";

export interface DiffOptions {
  /** Unchanged lines to show around each change. Default 3. */
  readonly context?: number;
  /** The most lines to show of each file. Default 1,000. */
  readonly limit?: number;
}

const TINTS: Record<string, string> = { "+": "46,160,67", "-": "248,81,73", "@": "128,128,128" };

/** Comparing takes time in the square of the number of changes, so past this many a text counts as replaced. */
const MAX_CHANGES = 1000;
const MAX_LINE = 2000;

/** What changed between two programs, each a candidate or a string of code, with the changed words marked. */
export function diff(
  before: string | Candidate,
  after: string | Candidate,
  { context = 3, limit = 1000 }: DiffOptions = {},
): Html {
  if (![before, after].every((side) => typeof side === "string" || isCandidate(side))) {
    throw new Error("plot.diff needs two programs, each a candidate or a string of code.");
  }
  const [old, now]: Files[] =
    isCandidate(before) && isCandidate(after)
      ? [before.files, after.files]
      : [before, after].map((side) => ({ code: typeof side === "string" ? side : side.code }));
  const paths = [...new Set([...Object.keys(old), ...Object.keys(now)])];
  const views = paths.flatMap((path) => {
    const all = changedLines(old[path] ?? "", now[path] ?? "", context);
    if (all.length === 0) return [];
    const lines = all.slice(0, limit).map((line) => clip(line, MAX_LINE));
    if (all.length > limit) lines.push(`@@ ${count(all.length - limit, "more line")} @@`);
    return [...(paths.length > 1 ? [heading(path)] : []), new Html(listing(colour(lines)), lines.join("\n"))];
  });
  return views.length > 0 ? stack(...views) : new Html("<p>No change.</p>", "No change.");
}

/** A patch as git writes it, without the data of binary files. */
export function patchView(patch: string, limit = 1000): Html {
  const files = patch
    .split(/^(?=diff --git )/m)
    .map((file) => file.replace(/^index .*\nGIT binary patch\n[^]*/m, "binary\n"));
  const all = files.flatMap((file) => {
    const [head, ...hunks] = printable(file.replace(/\r\n/g, "\n")).split(/^(?=@@ )/m);
    return [
      ...head.split("\n").filter((line) => !/^(---|\+\+\+|$)/.test(line)),
      ...hunks.join("").split("\n").slice(0, -1),
    ];
  });
  const lines = all.slice(0, limit).map((line) => clip(line, MAX_LINE) || " ");
  if (all.length > limit) lines.push(`@@ ${count(all.length - limit, "more line")} @@`);
  return new Html(listing(colour(lines)), lines.join("\n"));
}

/** The lines of a unified diff. */
function changedLines(before: string, after: string, context: number): string[] {
  const [old, now] = [before, after].map(
    (text) => text && printable(text.replace(/\r\n/g, "\n")).replace(/\n?$/, "\n"),
  );
  const patch = loadDiff().structuredPatch("", "", old, now, "", "", { context, maxEditLength: MAX_CHANGES });
  const signed = (sign: string, text: string): string[] =>
    text
      .split("\n")
      .slice(0, -1)
      .map((line) => sign + line);
  if (!patch) return [...signed("-", old), ...signed("+", now)];
  return patch.hunks.flatMap((hunk) => [
    `@@ -${hunk.oldStart},${hunk.oldLines} +${hunk.newStart},${hunk.newLines} @@`,
    ...hunk.lines,
  ]);
}

function colour(lines: readonly string[]): string {
  const html = lines.map(escape);
  const signs = lines.map((line) => line[0]).join("");
  for (const { index, 1: removed, 2: added } of signs.matchAll(/(-+)(\+*)/g)) {
    if (removed.length !== added.length) continue;
    for (let i = index; i < index + removed.length; i++) {
      const j = i + removed.length;
      [html[i], html[j]] = markWords(lines[i], lines[j]);
    }
  }
  return html
    .map((line, i) => {
      const tint = TINTS[signs[i]] ? `;background-color:rgba(${TINTS[signs[i]]},0.14)` : "";
      return `<span style="display:inline-block;width:100%${tint}">${line}</span>`;
    })
    .join("\n");
}

/** A removed line and the line that replaces it, with the words that differ in a stronger tint. */
function markWords(removed: string, added: string): [string, string] {
  const parts = loadDiff().diffWordsWithSpace(removed.slice(1), added.slice(1), { maxEditLength: 100 });
  if (!parts) return [escape(removed), escape(added)];
  const side = (sign: string, own: "added" | "removed"): string =>
    parts.reduce((html, part) => {
      if (!part.added && !part.removed) return html + escape(part.value);
      if (!part[own]) return html;
      return `${html}<span style="background-color:rgba(${TINTS[sign]},0.35)">${escape(part.value)}</span>`;
    }, sign);
  return [side("-", "removed"), side("+", "added")];
}
