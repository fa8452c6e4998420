import { randomUUID } from "node:crypto";
import { mkdirSync, renameSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, isAbsolute, join, relative, sep } from "node:path";

/** Whether `path` is `folder` or lies in it, going by their names. */
export function isWithin(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way.split(sep)[0] !== ".." && !isAbsolute(way);
}

/** Whether a relative path leads down from its folder, with no empty, `.` or `..` part. */
export function leadsDown(path: string): boolean {
  return path.split("/").every((part) => !/^\.{0,2}$|\0/.test(part));
}

/** A folder in the user's cache, for what is downloaded. It may not exist yet. */
export function cacheFolder(name: string): string {
  return join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "evosage", name);
}

/** Writes a file and its folders. It is renamed once it is whole, so no reader sees half of it, even after a kill. */
export function writeWhole(path: string, content: string | Uint8Array): void {
  const draft = `${path}.${randomUUID()}.part`;
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(draft, content);
  renameSync(draft, path);
}
