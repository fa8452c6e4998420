import { leadsDown } from "../../base/files.js";
import type { Files } from "../../sandbox/program.js";

/** The text between a pair of marker lines, as character offsets. The marker lines are outside it. */
export interface Block {
  readonly start: number;
  readonly end: number;
}

/** A marker is alone on its line, after any comment sign, in any letter case. */
const MARKER = /^[^\w\n"'`]*EVOLVE[-_ ]BLOCK[-_ ](START|END)\b[^\n]*(?:\n|$)/gim;

/** Text as the library keeps it: no byte order mark, and LF line ends. */
export function cleanText(text: string): string {
  return text.replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n");
}

/** The marked blocks of a file, in order. Throws if the markers do not pair up. */
export function findBlocks(text: string): Block[] {
  const blocks: Block[] = [];
  const lineOf = (offset: number): number => text.slice(0, offset).split("\n").length;
  let open: RegExpExecArray | undefined;
  for (const marker of text.matchAll(MARKER)) {
    if (marker[1].toUpperCase() === "START") {
      if (open) throw new Error(`line ${lineOf(marker.index)}: EVOLVE-BLOCK-START inside another block`);
      open = marker;
    } else {
      if (!open) throw new Error(`line ${lineOf(marker.index)}: EVOLVE-BLOCK-END without a START`);
      blocks.push({ start: open.index + open[0].length, end: marker.index });
      open = undefined;
    }
  }
  if (open) throw new Error(`line ${lineOf(open.index)}: EVOLVE-BLOCK-START without an END`);
  return blocks;
}

/** The blocks that a proposer may change, by file. A program with no marker at all is editable throughout. */
export function editableBlocks(files: Files): Map<string, Block[]> {
  const marked = Object.entries(files)
    .map(([path, text]): [string, Block[]] => [path, findBlocks(text)])
    .filter(([, blocks]) => blocks.length > 0);
  if (marked.length > 0) return new Map(marked);
  return new Map(Object.entries(files).map(([path, text]) => [path, [{ start: 0, end: text.length }]]));
}

/** Why `child` is not a change of `parent` within its marked blocks, or null if it is one. */
export function checkEdit(parent: Files, child: Files, addsFiles = false): string | null {
  const paths = Object.keys(parent).sort();
  const added = Object.keys(child).filter((path) => !Object.hasOwn(parent, path));
  if (paths.some((path) => !Object.hasOwn(child, path)) || (added.length > 0 && !addsFiles)) {
    return "the set of files changed";
  }
  const isTaken = (path: string): boolean =>
    Object.keys(child).some((other) => other.startsWith(`${path}/`) || path.startsWith(`${other}/`));
  const misplaced = added.find((path) => !leadsDown(path) || path.includes("\\") || isTaken(path));
  if (misplaced !== undefined) return `no file can be added at "${misplaced}"`;
  if (added.some((path) => child[path].search(MARKER) >= 0)) return "markers were added";
  if (paths.every((path) => findBlocks(parent[path]).length === 0)) {
    return paths.some((path) => child[path].search(MARKER) >= 0) ? "markers were added" : null;
  }
  for (const path of paths) {
    try {
      if (skeleton(parent[path]) !== skeleton(child[path])) return `${path} changed outside its EVOLVE-BLOCK markers`;
    } catch (error) {
      return `${path}, ${(error as Error).message}`;
    }
  }
  return null;
}

/** A file with its blocks emptied. */
function skeleton(text: string): string {
  return findBlocks(text).reduceRight((rest, { start, end }) => rest.slice(0, start) + rest.slice(end), text);
}
