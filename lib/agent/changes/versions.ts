// What a path holds, as a short text: `folder`, `rebuilt`, `link <target>` or `file <mode> <inode> <size> <ctime>`.
// Nothing is the empty text. The last three words of a file's are the stamp by which a backup knows it.
import { lstatSync, readdirSync, readFileSync, readlinkSync, type Stats } from "node:fs";
import { join, relative } from "node:path";
import { attempt } from "../../base/values.js";
import { isRebuilt } from "../workspace/rebuilt.js";

const MAX_ENTRIES = 400_000;
/** A larger file is neither compared nor merged, and stands in no patch. */
export const MAX_READ_MB = 64;

/** A version, with the file that has its content if that was saved, or with the content itself. */
export interface Held {
  readonly version: string;
  readonly file?: string;
  readonly bytes?: Buffer;
}

export const isFile = (version: string): boolean => version.startsWith("file ");
export const isLink = (version: string): boolean => version.startsWith("link ");
export const modeOf = (version: string): number => parseInt(version.split(" ")[1], 8);
export const sizeOf = (version: string): number => Number(version.split(" ")[3]);
export const stampOf = (version: string): string => version.split(" ").slice(2).join(" ");

/** `known` is its last version: a folder does not become `rebuilt`, or one file could hide all that is in it. */
export function versionAt(place: string, known = ""): string {
  const stats: Stats | undefined = attempt(() => lstatSync(place));
  if (stats?.isFile()) return `file ${(stats.mode & 0o777).toString(8)} ${stats.ino} ${stats.size} ${stats.ctimeMs}`;
  if (stats?.isSymbolicLink()) return attempt(() => `link ${readlinkSync(place)}`) ?? "";
  if (!stats?.isDirectory()) return "";
  return known !== "folder" && !place.includes("/.git/") && isRebuilt(place) ? "rebuilt" : "folder";
}

/** All that is in `roots` but not in `apart`, by its path from `base`. Undefined if there is too much. */
export function versionsIn(
  base: string,
  roots: readonly string[],
  apart: readonly string[],
  known: ReadonlyMap<string, string>,
): Map<string, string> | undefined {
  const found = new Map<string, string>();
  const queue = roots.map((root) => [root, relative(base, root)]);
  for (const [place, path] of queue) {
    if (apart.includes(place) || found.has(path)) continue;
    const version = versionAt(place, roots.includes(place) ? "folder" : known.get(path));
    if (version) found.set(path, version);
    if (version !== "folder") continue;
    for (const name of attempt(() => readdirSync(place)) ?? [])
      queue.push([join(place, name), path ? `${path}/${name}` : name]);
    if (queue.length > MAX_ENTRIES) return undefined;
  }
  return found;
}

/** A file's content or a link's target. Undefined if it was not saved, or is too large. */
export function bytesOf({ version, file, bytes }: Held): Buffer | undefined {
  if (bytes) return bytes;
  if (!isFile(version)) return Buffer.from(isLink(version) ? version.slice("link ".length) : "");
  return file && sizeOf(version) <= MAX_READ_MB * 2 ** 20 ? attempt(() => readFileSync(file)) : undefined;
}

export function isSame(a: Held, b: Held): boolean {
  if (a.version === b.version && !a.bytes && !b.bytes) return true;
  if (!isFile(a.version) || !isFile(b.version) || modeOf(a.version) !== modeOf(b.version)) return false;
  const [first, second] = [bytesOf(a), bytesOf(b)];
  return Boolean(first && second && first.equals(second));
}
