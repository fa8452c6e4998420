import type { Files } from "../../sandbox/program.js";
import { checkEdit, cleanText } from "../blocks.js";
import { MAX_PROGRAM_SIZE, sizeOf } from "../source.js";
import { pieces } from "./edits.js";
import { squeeze } from "./match.js";
import { pathIn, type Rejection, withoutThinking } from "./reply.js";

interface Listing {
  /** The file last named before it. */
  readonly path?: string;
  readonly code: string;
}

/**
 * Applies a reply that gives new code in fences: for each file, the whole of it or each of its blocks in order, with or
 * without the marker lines. Only what lies between the markers is taken.
 */
export function applyRewrite(parent: Files, entry: string, reply: string): { files: Files; prose: string } | Rejection {
  const { listings, prose, open } = readListings(reply, Object.keys(parent));
  if (open) return { fault: "unterminated", reason: "A code fence is not closed." };
  if (listings.length === 0) return { fault: "no-edit", reason: "The reply holds no fenced code." };
  const marked = Object.keys(parent).filter((path) => pieces(parent[path]).length > 1);
  const fallback = marked.length === 1 ? marked[0] : entry;

  const files = { ...parent };
  for (const path of new Set(listings.map((listing) => listing.path ?? fallback))) {
    const codes = listings.filter((listing) => (listing.path ?? fallback) === path).map(({ code }) => code);
    const text = fill(parent[path], codes, /\.py$/i.test(path));
    if (typeof text !== "string") return { ...text, reason: `${path}: ${text.reason}` };
    files[path] = text;
  }
  const fault = checkEdit(parent, files);
  if (fault) return { fault: "outside", reason: `The rewrite is not allowed: ${fault}.` };
  if (sizeOf(files) > MAX_PROGRAM_SIZE) return { fault: "too-large", reason: "The program would be too long." };
  if (Object.keys(parent).every((path) => files[path] === parent[path])) {
    return { fault: "no-change", reason: "The code is the same as the current program's." };
  }
  return { files, prose };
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
      reason: `expected the code of ${expected} block(s), but the reply has ${blocks.length}.`,
    };
  }
  if (old.length === 1) return blocks[0];
  // Dropping a change outside the markers in silence would score a program that the model did not write.
  const fixed = squeeze(old.filter((_, i) => i % 2 === 0).join(""));
  const outside = withMarkers
    .flatMap((parts) => parts.filter((_, i) => i % 2 === 0))
    .flatMap((part) => part.split("\n"));
  const stray = outside.find(
    (line) => !/^\s*(\/\/|#(?!\s*(include|define|pragma)\b)|--\s|\/?\*|$)/.test(line) && !fixed.includes(squeeze(line)),
  );
  if (stray)
    return { fault: "outside", reason: `this line is outside the EVOLVE-BLOCK markers: ${stray.trim().slice(0, 200)}` };
  const placed = (block: string, present: string): string => (indents ? indentedAs(present, block) : block);
  return old.map((part, i) => (i % 2 === 0 ? part : placed(blocks[(i - 1) / 2], part))).join("");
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

function readListings(reply: string, paths: readonly string[]): { listings: Listing[]; prose: string; open: boolean } {
  const listings: Listing[] = [];
  const prose: string[] = [];
  let path: string | undefined;
  let fence: { sign: string; lines: string[] } | undefined;
  for (const line of withFence(withoutThinking(cleanText(reply))).split("\n")) {
    const sign = /^\s*(`{3,}|~{3,})[^`]*$/.exec(line)?.[1];
    if (!fence) {
      const named = pathIn(line.replace(/,? block \d+/i, ""), paths);
      path = named ?? path;
      if (sign) fence = { sign, lines: [] };
      else if (!named) prose.push(line);
    } else if (sign?.startsWith(fence.sign) && line.trim() === sign) {
      listings.push({ path, code: fence.lines.map((each) => `${each}\n`).join("") });
      fence = undefined;
    } else fence.lines.push(line);
  }
  return { listings, prose: prose.join(" ").replace(/\s+/g, " ").trim(), open: fence !== undefined };
}
