import * as fs from "node:fs";
import { homedir } from "node:os";
import { dirname, isAbsolute, join, relative, sep } from "node:path";
import { draftIn } from "./temporary.js";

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

/**
 * Writes a file and its folders, from one piece or many. It is renamed once it is on the disk, so neither a reader, a
 * kill nor a power cut finds half of it. A file that is there keeps its permissions, and a link is followed.
 */
export function writeWhole(path: string, content: string | Uint8Array | readonly string[]): void {
  const old = fs.statSync(path, { throwIfNoEntry: false });
  const write = (target: string, flags: string): void => {
    const file = fs.openSync(target, flags, old && old.mode & 0o777);
    try {
      for (const piece of Array.isArray(content) ? content : [content]) fs.writeFileSync(file, piece);
      if (target !== path) fs.fsyncSync(file);
    } finally {
      fs.closeSync(file);
    }
  };
  // A pipe or a device cannot be replaced.
  if (old && !old.isFile()) return write(path, "w");
  if (old) fs.accessSync(path, fs.constants.W_OK);
  const target = old ? fs.realpathSync(path) : path;
  makeFolders(dirname(target));
  const draft = draftIn(dirname(target));
  try {
    write(draft, "wx");
    fs.renameSync(draft, target);
  } finally {
    fs.rmSync(draft, { force: true });
  }
  flush(dirname(target));
}

/** Makes a folder and those above it, to last. Node's recursive `mkdir` reports a read-only or full disk as a missing file. */
export function makeFolders(path: string): void {
  if (fs.existsSync(path)) return;
  makeFolders(dirname(path));
  try {
    fs.mkdirSync(path);
  } catch (error) {
    if (!fs.existsSync(path)) throw error;
  }
  flush(dirname(path));
}

/** Waits until a file's bytes, or the names in a folder, are on the disk. */
export function flush(path: string): void {
  let file: number | undefined;
  try {
    fs.fsyncSync((file = fs.openSync(path, "r")));
  } catch (error) {
    // Some file systems cannot flush a folder, and some folders may not be read.
    if (!["EINVAL", "ENOTSUP", "EPERM", "EACCES"].includes((error as NodeJS.ErrnoException).code!)) throw error;
  } finally {
    if (file !== undefined) fs.closeSync(file);
  }
}
