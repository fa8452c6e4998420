import { existsSync, realpathSync } from "node:fs";
import { isAbsolute, join, relative, resolve, sep } from "node:path";
import { writeWhole } from "../../base/files.js";
import { readTextFile } from "../../base/text-file.js";
import type { Files } from "../../sandbox/program.js";
import type { Candidate } from "../program/candidate.js";
import type { History } from "../history/history.js";

const FOLDER = "checkout";
const MAX_MEGABYTES = 4;

/** Writes a candidate's files to `checkout/<id>/` in the run's folder. Files that are there already keep their edits. */
export function checkOut(history: History, { id, files, status }: Candidate): string {
  if (!(history.entryPath in files)) throw new Error(`Candidate ${id} has no program to edit (${status}).`);
  for (const [name, text] of Object.entries(files)) {
    const path = join(history.path, FOLDER, id, name);
    if (!existsSync(path)) writeWhole(path, text);
  }
  const path = join(history.path, FOLDER, id, history.entryPath);
  return isAbsolute(history.dir) ? path : relative(".", path);
}

/** The parent and the edited files of the checkout that `path` is in. With `parent`, `path` may be any file. */
export function readCheckout(history: History, path: string, parent?: string): { parent: string; files: Files } {
  const [folder, id] = relative(history.path, existsSync(path) ? realpathSync(path) : resolve(path)).split(sep);
  if (folder === FOLDER && id) {
    const names = Object.keys(history.candidate(id).files);
    const files = names.map((name) => [name, readTextFile(join(history.path, FOLDER, id, name), MAX_MEGABYTES)]);
    return { parent: parent ?? id, files: Object.fromEntries(files) };
  }
  if (parent === undefined) {
    throw new Error(`${path} is not a checkout of this run. Say which candidate it changes: submit(path, { parent }).`);
  }
  return { parent, files: { [history.entryPath]: readTextFile(path, MAX_MEGABYTES) } };
}
