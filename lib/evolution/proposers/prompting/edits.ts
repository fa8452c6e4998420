import { withoutReasoning } from "../../../models/reply-text.js";
import type { Files } from "../../../sandbox/program.js";
import { checkEdit, editableBlocks, findBlocks } from "../../program/blocks.js";
import { MAX_PROGRAM_SIZE, sizeOf } from "../../program/source.js";
import { findMatches, MAX_MATCHES, nearestLines, replaceMatch, squeeze, withoutStrayComments } from "./match.js";
import { takeNewFiles } from "./new-files.js";
import { type Edit, parseReply, type Rejection } from "./reply.js";

const HOW_TO_ADD = "To add a file, put its path alone on a line, and after it a block whose SEARCH is empty.";

/** Applies a reply's SEARCH/REPLACE blocks in order, each to the result of the last: all of them, or none. */
export function applyReply(
  parent: Files,
  reply: string,
  addsFiles = false,
): { files: Files; prose: string } | Rejection {
  const { added, rest } = takeNewFiles(addsFiles ? withoutReasoning(reply) : "", parent);
  const adds = Object.keys(added).length > 0;
  let files = { ...parent, ...added };
  const misplaced = adds && checkEdit(parent, files, true);
  if (misplaced) return { fault: "outside", reason: `Its new files cannot be used: ${misplaced}.` };
  const parsed = parseReply(adds ? rest : reply, files);
  if ("fault" in parsed) {
    if (adds && parsed.fault === "no-edit") return { files, prose: rest.replace(/\s+/g, " ").trim() };
    return addsFiles && parsed.fault === "outside" ? { ...parsed, reason: HOW_TO_ADD } : parsed;
  }
  for (const [index, edit] of parsed.edits.entries()) {
    const result = applyEdit(files, edit);
    if ("fault" in result)
      return { ...result, reason: `Block ${index + 1} of ${parsed.edits.length}: ${result.reason}` };
    files = result.files;
    if (sizeOf(files) > MAX_PROGRAM_SIZE) {
      return { fault: "too-large", reason: `The program would have more than ${MAX_PROGRAM_SIZE} characters.` };
    }
  }
  if (Object.keys(files).every((path) => files[path] === parent[path])) {
    return { fault: "no-change", reason: "The blocks make no change to the program." };
  }
  return { files, prose: parsed.prose };
}

function applyEdit(files: Files, edit: Edit): { files: Files } | Rejection {
  const { search, replace } = edit;
  if (!search.trim()) return fillEmptyBlock(files, edit);
  const find = (quote: (path: string) => string) =>
    Object.entries(files).flatMap(([path, text]) => {
      const quoted = quote(path);
      return quoted.trim() ? findMatches(text, quoted).map((match) => ({ path, quoted, ...match })) : [];
    });
  const literal = find(() => search);
  const everywhere =
    literal.length > 0
      ? literal
      : find((path) => withoutStrayComments(search, path, files[path])).filter(({ looseness }) => looseness < 2);
  const inNamedFile = everywhere.filter(({ path }) => path === edit.path);
  const matches = inNamedFile.length > 0 ? inNamedFile : everywhere;
  if (matches.length === 0) return notFound(files, search);
  if (search === replace) return { files };
  if (matches.length >= MAX_MATCHES) return ambiguous(matches.map(({ path }) => path));

  // Only the closest fits count, and among them only those whose change stays within the markers.
  const closest = matches.reduce((least, { looseness }) => Math.min(least, looseness), Infinity);
  const editable = editableBlocks(files);
  const results: { files: Files; place: string }[] = [];
  for (const { path, quoted, ...match } of matches.filter(({ looseness }) => looseness === closest)) {
    if (!editable.get(path)?.some(({ start, end }) => match.start <= end && match.end + 1 >= start)) continue;
    const child = confine(files, path, replaceMatch(files[path], match, quoted, replace));
    if (child) results.push({ files: child, place: path });
    if (results.length > 1) return ambiguous(results.map(({ place }) => place));
  }
  if (results.length === 1) return { files: results[0].files };
  const reason = `it changes ${matches[0].path} outside the EVOLVE-BLOCK markers, or adds, moves or removes a marker.`;
  return { fault: "outside", reason };
}

/**
 * The program with one file's new text, or null if that differs outside the markers by more than whitespace. Only the
 * blocks are taken from it, so context that a model quotes loosely leaves no trace.
 */
function confine(files: Files, path: string, text: string): Files | null {
  let after: string[];
  try {
    after = pieces(text);
  } catch {
    return null;
  }
  const before = pieces(files[path]);
  if (before.length !== after.length) return null;
  const marked = before.length > 1;
  if (marked && before.some((piece, index) => index % 2 === 0 && squeeze(piece) !== squeeze(after[index]))) return null;
  const joined = marked ? before.map((piece, index) => (index % 2 === 0 ? piece : after[index])).join("") : text;
  const child = { ...files, [path]: joined };
  return checkEdit(files, child) === null ? child : null;
}

/** A file cut at its blocks' ends: fixed text at even positions, blocks at odd ones. */
export function pieces(text: string): string[] {
  const cuts = [0, ...findBlocks(text).flatMap(({ start, end }) => [start, end])];
  return cuts.map((cut, index) => text.slice(cut, cuts[index + 1]));
}

/** An empty SEARCH has one sure meaning: the only block that holds nothing yet. */
function fillEmptyBlock(files: Files, { replace }: Edit): { files: Files } | Rejection {
  const empty = [...editableBlocks(files)].flatMap(([path, blocks]) =>
    blocks.filter(({ start, end }) => !files[path].slice(start, end).trim()).map((block) => ({ path, ...block })),
  );
  if (empty.length !== 1) return { fault: "ambiguous", reason: "the SEARCH text is empty. Quote the lines to change." };
  const [{ path, start, end }] = empty;
  const child = confine(files, path, `${files[path].slice(0, start)}${replace}\n${files[path].slice(end)}`);
  return child ? { files: child } : { fault: "outside", reason: "it adds an EVOLVE-BLOCK marker." };
}

function ambiguous(paths: readonly string[]): Rejection {
  const places = [...new Set(paths)].join(" and ");
  const reason = `the SEARCH text is ambiguous: it stands more than once in ${places}. Quote more lines round it.`;
  return { fault: "ambiguous", reason };
}

function notFound(files: Files, search: string): Rejection {
  const [nearest] = Object.entries(files)
    .map(([path, text]) => ({ path, ...nearestLines(text, search) }))
    .sort((a, b) => b.similarity - a.similarity);
  const help =
    nearest.similarity < 0.2 ? "" : ` The nearest lines, in ${nearest.path}, are:\n${nearest.lines.slice(0, 1500)}`;
  return { fault: "not-found", reason: `the SEARCH text was not found in the current program.${help}` };
}
