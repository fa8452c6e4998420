import { type Listing, readListings } from "../../../models/fences.js";
import { withoutReasoning } from "../../../models/reply-text.js";
import type { Files } from "../../../sandbox/program.js";
import { checkEdit, cleanText } from "../../program/blocks.js";
import { MAX_PROGRAM_SIZE, sizeOf } from "../../program/source.js";
import { pieces } from "./edits.js";
import { squeeze } from "./match.js";
import { newFile, type Rejection } from "./reply.js";

/** The labels of fences that show a command, data or output beside a program. */
const ASIDE = /^(bash|sh|shell|console|json|ya?ml|te?xt|plaintext|md|markdown|output|diff|latex|math)$/i;
const COMMENT = /^\s*(\/\/|#(?!\s*(include|define|pragma)\b)|--\s|\/?\*|$)/;

/**
 * Applies a reply that gives new code in fences: for each file, the whole of it or each of its blocks in order, with or
 * without the marker lines. Only what lies between the markers is taken.
 */
export function applyRewrite(parent: Files, entry: string, reply: string): { files: Files; prose: string } | Rejection {
  const paths = Object.keys(parent);
  const { listings, prose, open } = readListings(withFence(withoutReasoning(cleanText(reply))), paths);
  if (open) return { fault: "unterminated", reason: "A code fence is not closed." };
  if (listings.length === 0) return { fault: "no-edit", reason: "The reply holds no fenced code." };
  // The only file of a program may be called anything, and so may code that has the markers.
  const added = listings.find(({ stranger, code }) => stranger && !/EVOLVE.BLOCK.START/i.test(code))?.stranger;
  if (added && (paths.length > 1 || listings.some(({ stranger }) => stranger !== added))) return newFile(added, paths);
  const marked = paths.filter((path) => pieces(parent[path]).length > 1);
  const fallback = marked.length === 1 ? marked[0] : entry;

  const files = { ...parent };
  for (const path of new Set(listings.map((listing) => listing.path ?? fallback))) {
    const codes = codesFor(
      path,
      listings.filter((listing) => (listing.path ?? fallback) === path),
    );
    const text = fill(parent[path], codes, /\.py$/i.test(path));
    if (typeof text !== "string") return { ...text, reason: `${path}: ${text.reason}` };
    files[path] = text;
  }
  const fault = checkEdit(parent, files);
  if (fault) return { fault: "outside", reason: `The rewrite is not allowed: ${fault}.` };
  if (sizeOf(files) > MAX_PROGRAM_SIZE) return { fault: "too-large", reason: "The program would be too long." };
  if (paths.every((path) => files[path] === parent[path])) {
    return { fault: "no-change", reason: "The code is the same as the current program's." };
  }
  return { files, prose };
}

function codesFor(path: string, listings: readonly Listing[]): string[] {
  const proper = listings.filter(({ label, code }) => !ASIDE.test(label) || /EVOLVE.BLOCK.START/i.test(code));
  return (proper.length > 0 && !ASIDE.test(path.replace(/^.*\./, "")) ? proper : listings).map(({ code }) => code);
}

/** A file with its blocks replaced. `indents` says that its language reads indentation. */
function fill(text: string, codes: readonly string[], indents: boolean): string | Rejection {
  const old = pieces(text);
  let cut: string[][];
  try {
    cut = codes.map(pieces);
  } catch (error) {
    return { fault: "outside", reason: `its markers are broken (${(error as Error).message}).` };
  }
  // Where some listings have markers, the others are examples or explanation.
  const withMarkers = cut.filter((parts) => parts.length > 1);
  const given = withMarkers.length > 0 ? withMarkers.flatMap((parts) => parts.filter((_, i) => i % 2 === 1)) : codes;
  const expected = Math.max(1, (old.length - 1) / 2);
  const blocks = expected === 1 ? withoutQuotes(given, [text, old[1] ?? text]) : given;
  if (blocks.length !== expected) {
    return {
      fault: "ambiguous",
      reason: `expected the code of ${expected} block(s), but the reply has ${blocks.length}. Code that holds a fence needs a longer one round it.`,
    };
  }
  if (old.length === 1) return blocks[0];
  // Dropping a change outside the markers in silence would score a program that the model did not write.
  const fixed = squeeze(old.filter((_, i) => i % 2 === 0).join(""));
  const outside = withMarkers
    .flatMap((parts) => parts.filter((_, i) => i % 2 === 0))
    .flatMap((part) => part.split("\n"));
  const stray = outside.find((line) => !COMMENT.test(line) && !fixed.includes(squeeze(line)));
  if (stray)
    return { fault: "outside", reason: `this line is outside the EVOLVE-BLOCK markers: ${stray.trim().slice(0, 200)}` };
  const repeated = withMarkers.length > 0 ? undefined : repeatedLine(old, blocks);
  const inner = repeated === undefined ? blocks : old.length === 3 && between(old[0], blocks[0], old[2]);
  if (!inner) {
    const reason = `it lacks the EVOLVE-BLOCK markers, but has this line from outside them: ${repeated!.slice(0, 200)}`;
    return { fault: "outside", reason };
  }
  const placed = (block: string, present: string): string => (indents ? indentedAs(present, block) : block);
  return old.map((part, i) => (i % 2 === 0 ? part : placed(inner[(i - 1) / 2], part))).join("");
}

/** A statement at the margin of the fixed code, which shows that a listing is more than a block. */
function repeatedLine(old: readonly string[], codes: readonly string[]): string | undefined {
  const linesOf = (texts: readonly string[]): string[] => texts.flatMap((text) => text.split("\n"));
  const [fixed, own] = [0, 1].map((side) => new Set(linesOf(old.filter((_, i) => i % 2 === side)).map(squeeze)));
  const statement = /^(?!(import|from|use|using|template)\b)\p{L}.{5}/u;
  return linesOf(codes).find((line) => statement.test(line) && fixed.has(squeeze(line)) && !own.has(squeeze(line)));
}

/** The block of a whole file that came without markers, if the code before and after it is unchanged. */
function between(head: string, code: string, tail: string): [string] | undefined {
  const lines = code.split("\n");
  const isCode = (line: string): boolean => !COMMENT.test(line) && !/EVOLVE.BLOCK/i.test(line);
  const [before, after] = [head, tail].map((text) => text.split("\n").filter(isCode));
  const rows = lines.flatMap((line, row) => (isCode(line) ? [row] : []));
  const first = rows.length - after.length;
  const standsAt = (part: string[], at: number): boolean =>
    part.every((line, i) => squeeze(line) === squeeze(lines[rows[at + i]]));
  if (first < before.length || !standsAt(before, 0) || !standsAt(after, first)) return undefined;
  const block = lines.slice((rows[before.length - 1] ?? -1) + 1, rows[first]);
  const fixed = new Set([...head.split("\n"), ...tail.split("\n"), ""]);
  const isOwn = (line: string): boolean => isCode(line) || !fixed.has(line);
  return [`${block.slice(block.findIndex(isOwn), block.findLastIndex(isOwn) + 1).join("\n")}\n`];
}

/** A block inside a function is often sent back at the margin, where it would no longer be a part of the function. */
function indentedAs(present: string, code: string): string {
  const [indent, given] = [present, code].map((text) => /^([ \t]*)[^\s#]/m.exec(text)?.[1] ?? "");
  return given ? code : code.replace(/^(?=.*\S)/gm, indent);
}

/** Models often show the present code before the new, or the new code twice. Neither leaves any doubt. */
function withoutQuotes(codes: readonly string[], present: readonly string[]): readonly string[] {
  const distinct = new Map(codes.map((code) => [squeeze(code), code]));
  for (const quote of present) if (distinct.size > 1) distinct.delete(squeeze(quote));
  return [...distinct.values()];
}

/** A reply that begins with a marker is code, though it lacks its fence or the first half of it. */
function withFence(text: string): string {
  if (!/^\s*(\/\/|\/\*|#|--|[%;!]) *EVOLVE-BLOCK-START[ */]*\n/.test(text)) return text;
  return ["```", text.trim(), ...(/^\s*```\s*$/m.test(text) ? [] : ["```"])].join("\n");
}
