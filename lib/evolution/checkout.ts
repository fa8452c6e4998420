import { existsSync, mkdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname, join, relative, resolve, sep } from "node:path";
import type { Files } from "../sandbox/program.js";
import type { Candidate } from "./candidate.js";
import type { History } from "./history/history.js";
import { MAX_PROGRAM_SIZE } from "./source.js";

const FOLDER = "checkout";

/** Writes a candidate's files to `checkout/<id>/` in the run's folder. Files that are there already keep their edits. */
export function checkOut(history: History, { id, files, status }: Candidate): string {
  if (!(history.entryPath in files)) throw new Error(`Candidate ${id} has no program to edit (${status}).`);
  for (const [name, text] of Object.entries(files)) {
    const path = join(history.path, FOLDER, id, name);
    mkdirSync(dirname(path), { recursive: true });
    if (!existsSync(path)) writeFileSync(path, text);
  }
  return join(history.dir, FOLDER, id, history.entryPath);
}

/** The parent and the edited files of the checkout that `path` is in. With `parent`, `path` may be any file. */
export function readCheckout(history: History, path: string, parent?: string): { parent: string; files: Files } {
  const [folder, id] = relative(history.path, resolve(path)).split(sep);
  if (folder === FOLDER && id) {
    const names = Object.keys(history.candidate(id).files);
    const files = names.map((name) => [name, readText(join(history.path, FOLDER, id, name))]);
    return { parent: parent ?? id, files: Object.fromEntries(files) };
  }
  if (parent === undefined) {
    throw new Error(`${path} is not a checkout of this run. Say which candidate it changes: submit(path, { parent }).`);
  }
  return { parent, files: { [history.entryPath]: readText(path) } };
}

/** Reads UTF-8, or UTF-16 with a byte order mark, as Windows tools may save it. */
function readText(path: string): string {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats?.isFile()) throw new Error(`There is no file ${path}.`);
  if (stats.size > 4 * MAX_PROGRAM_SIZE)
    throw new Error(`${path} is too large: the limit is ${MAX_PROGRAM_SIZE} characters.`);
  const bytes = readFileSync(path);
  const encoding = { fffe: "utf-16le", feff: "utf-16be" }[bytes.toString("hex", 0, 2)] ?? "utf-8";
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    throw new Error(`${path} is not valid ${encoding.toUpperCase()} text. Save it as UTF-8.`);
  }
}
