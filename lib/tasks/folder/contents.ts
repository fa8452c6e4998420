import * as fs from "node:fs";
import { basename, join } from "node:path";
import { temporaryFolder } from "../../base/temporary.js";
import { isWithin } from "../../base/files.js";
import { sha256 } from "../../base/hash.js";
import { HISTORY_FILE } from "../../evolution/history/format.js";
import { digest } from "../../evolution/program/source.js";

const MAX_FILES = 10_000;
const MAX_MEGABYTES = 1024;
const MAX_DEPTH = 20;

/** No part of a task: hidden files, which often hold keys; caches; what people read and write beside it; results. */
const LEFT_OUT = /^(\..*|__pycache__|node_modules|openevolve_output|readme(\.\w+)?|.*\.(ipynb|pyc|log)|.*~)$/i;
/** A folder that holds one of these is an environment, a cache of builds, or the record of a run. */
const SIGNS = ["pyvenv.cfg", "conda-meta", "CACHEDIR.TAG", HISTORY_FILE, "gen_0"];

function isApart(folder: string): boolean {
  const isOutput = /^(best|checkpoint_\d+)$/.test(basename(folder));
  return [...SIGNS, ...(isOutput ? ["best_program_info.json"] : [])].some((sign) => fs.existsSync(join(folder, sign)));
}

/** A file of a task's folder. */
export interface Item {
  /** Relative, with forward slashes. */
  readonly path: string;
  /** Where it really is. */
  readonly source: string;
  /** Of its bytes. A link to one of the user's mounts has none. */
  readonly hash?: string;
  /** What a copy holds in place of its bytes. */
  readonly text?: string;
}

export interface Contents {
  readonly items: readonly Item[];
  /** An evaluator may write to one that holds no file, such as `logs`. They are no part of the task's identity. */
  readonly folders: readonly string[];
}

/** What makes up the task in a folder, in order. */
export function listContents(dir: string, ignore: readonly string[], mounts: readonly string[]): Contents {
  const items: Item[] = [];
  const folders: string[] = [];
  let bytes = 0;
  const refuse = (limit: string): never => {
    throw new Error(`${dir} holds more than ${limit}. Leave data out with ignore, and show it with mounts.`);
  };
  const visit = (folder: string, prefix: string, depth: number): void => {
    if (depth > MAX_DEPTH) refuse(`${MAX_DEPTH} levels of folders`);
    if (folders.push(prefix) > MAX_FILES) refuse(`${MAX_FILES} folders`);
    for (const name of fs.readdirSync(folder).sort()) {
      const path = prefix + name;
      if (LEFT_OUT.test(name) || !fs.existsSync(join(folder, name))) continue;
      const source = fs.realpathSync(join(folder, name));
      const stats = fs.statSync(source);
      if (mounts.some((mount) => isWithin(mount, source) && !isWithin(mount, dir))) items.push({ path, source });
      else if (ignore.some((pattern) => matches(pattern, path))) continue;
      else if (!isWithin(dir, source)) {
        throw new Error(`${join(dir, path)} is a link out of the folder. Name its target in mounts, or it in ignore.`);
      } else if (stats.isDirectory()) {
        if (!isWithin(source, folder) && !isApart(source)) visit(source, `${path}/`, depth + 1);
      } else if (stats.isFile() && !name.startsWith(HISTORY_FILE) && !name.startsWith("writer.lock")) {
        if ((bytes += stats.size) > MAX_MEGABYTES * 2 ** 20) refuse(`${MAX_MEGABYTES} MB`);
        if (items.push({ path, source, hash: "" }) > MAX_FILES) refuse(`${MAX_FILES} files`);
      }
    }
  };
  visit(dir, "", 0);
  const hashed = items.map((item) => (item.hash === undefined ? item : { ...item, hash: hashOf(item.source) }));
  return { items: hashed, folders };
}

/** In a pattern, `*` stands for any part of one name. */
function matches(pattern: string, path: string): boolean {
  const parts = pattern.replace(/^\.\/|\/$/g, "").split("*");
  return new RegExp(`^${parts.map((part) => part.replace(/[^\w/]/g, "\\$&")).join("[^/]*")}$`).test(path);
}

function hashOf(path: string): string {
  return sha256(fs.readFileSync(path)).slice(0, 16);
}

const snapshots = new Map<string, string>();

/** A copy of the files, kept until the process ends, so that an edit during a run cannot change its evaluator. */
export function snapshot({ items, folders }: Contents): string {
  const key = digest([folders, items.map(({ path, hash, source, text }) => [path, text ?? hash ?? source])]);
  if (snapshots.has(key) && fs.existsSync(snapshots.get(key)!)) return snapshots.get(key)!;
  const copy = temporaryFolder("folder");
  snapshots.set(key, copy);
  for (const folder of folders) fs.mkdirSync(join(copy, folder), { recursive: true });
  for (const { path, source, hash, text } of items) {
    const target = join(copy, path);
    if (hash === undefined) fs.symlinkSync(source, target);
    else if (text !== undefined) fs.writeFileSync(target, text);
    else {
      fs.copyFileSync(source, target, fs.constants.COPYFILE_FICLONE);
      fs.chmodSync(target, fs.statSync(source).mode | 0o600);
    }
  }
  return copy;
}
