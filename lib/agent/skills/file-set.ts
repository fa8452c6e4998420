import { lstatSync, mkdirSync, opendirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { readTextFile } from "../../base/text-file.js";

/** The files of a folder, by relative path with forward slashes. */
export type Tree = ReadonlyMap<string, Buffer>;

const MAX_TREE_MB = 16;
const MAX_ENTRIES = 2000;
const MAX_DEPTH = 12;
const MAX_TEXT_MB = 4;

/** What editors, interpreters and operating systems leave in a folder. */
export const LITTER = /^(\..*|__pycache__|__MACOSX|node_modules|Thumbs\.db|desktop\.ini)$/i;

/** The files of a skill that are parsed or run, and so must have the same text however they were saved. */
const SOURCE = /^(skill\.md|tool\.json|examples\.json|scripts\/.*\.(ts|js|py|sh))$/i;

/** Reads a folder, and refuses links. For a `skill`, litter is left out and source files become UTF-8 with LF. */
export function readTree(root: string, kind: "skill" | "state"): Tree {
  const tree = new Map<string, Buffer>();
  let [entries, bytes] = [0, 0];
  const visit = (folder: string, depth: number): void => {
    if (depth > MAX_DEPTH) throw new Error(`${folder} is more than ${MAX_DEPTH} folders deep.`);
    const listing = opendirSync(join(root, folder));
    try {
      for (let entry; (entry = listing.readSync());) {
        if (kind === "skill" && LITTER.test(entry.name)) continue;
        if (++entries > MAX_ENTRIES) throw new Error(`The ${kind} has more than ${MAX_ENTRIES} files and folders.`);
        const path = folder + entry.name;
        const full = join(root, path);
        const stats = lstatSync(full);
        if (stats.isDirectory()) visit(`${path}/`, depth + 1);
        else if (!stats.isFile()) throw new Error(`${path} is a link or a special file. Put a plain file there.`);
        else if ((bytes += stats.size) > MAX_TREE_MB * 2 ** 20)
          throw new Error(`The ${kind} is over ${MAX_TREE_MB} MB.`);
        else if (kind === "skill" && SOURCE.test(path)) tree.set(path, Buffer.from(readTextFile(full, MAX_TEXT_MB)));
        else tree.set(path, readFileSync(full));
      }
    } finally {
      listing.closeSync();
    }
  };
  visit("", 0);
  return tree;
}

/** A tree of texts, as `readTree` would find a skill with these files. */
export function treeOf(files: Readonly<Record<string, string>>): Tree {
  const clean = (text: string): string => text.replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n");
  return new Map(
    Object.entries(files).map(([path, text]) => [path, Buffer.from(SOURCE.test(path) ? clean(text) : text)]),
  );
}

/** Whether a path names something below a folder, on every system. */
export function isPlainPath(path: string): boolean {
  const parts = path.split("/");
  return parts.length <= MAX_DEPTH && parts.every((part) => /^[^\\:\0]{1,200}$/.test(part) && !/^\.\.?$/.test(part));
}

/** Writes into a folder that is new or empty. */
export function writeTree(root: string, tree: Tree): void {
  mkdirSync(root, { recursive: true });
  for (const [path, content] of tree) {
    // A library may come from someone else, so even stored paths are checked.
    if (path.split(/[\\/]/).includes("..")) throw new Error(`The path ${path} leaves its folder.`);
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), content, { mode: path.startsWith("scripts/") ? 0o755 : 0o644 });
  }
}

/** The stored form: JSON pairs of path and base64, in order of path. */
export function pack(tree: Tree): string {
  return JSON.stringify([...tree.keys()].sort().map((path) => [path, tree.get(path)!.toString("base64")]));
}

export function unpack(packed: string): Tree {
  return new Map((JSON.parse(packed) as [string, string][]).map(([path, text]) => [path, Buffer.from(text, "base64")]));
}
