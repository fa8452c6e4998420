import { existsSync, lstatSync, mkdtempSync, readdirSync, renameSync } from "node:fs";
import { join } from "node:path";
import { flush, makeFolders } from "../../base/files.js";
import { sha256 } from "../../base/hash.js";
import { draftIn, removeTemporary } from "../../base/temporary.js";
import { LITTER, pack, readTree, type Tree, writeTree } from "./file-set.js";
import { attempt } from "../../base/values.js";

/** The library's own files, beside the skills' folders. */
export const OWN = ".evosage";

export const hashTree = (tree: Tree): string => sha256(pack(tree));

/** The folders in a library, and the links, which may lead to folders. */
export function folderNames(dir: string): string[] {
  const entries = readdirSync(dir, { withFileTypes: true });
  return entries.filter((entry) => !entry.isFile() && !LITTER.test(entry.name)).map(({ name }) => name);
}

/**
 * Makes `dir/name` hold `tree`. What was there is removed only if `isKept` says that the library has it and it holds
 * nothing else; otherwise it moves to .evosage/set-aside, since it may be someone's work.
 */
export function shelve(dir: string, name: string, tree: Tree, isKept: (hash: string) => boolean): void {
  const folder = join(dir, name);
  const hash = hashOfFolder(folder);
  if (hash === hashTree(tree)) return;
  const [draft, old, aside] = [draftIn(join(dir, OWN)), draftIn(join(dir, OWN)), join(dir, OWN, "set-aside")];
  writeTree(draft, tree);
  for (const path of ["", ...(readdirSync(draft, { recursive: true }) as string[])]) flush(join(draft, path));
  const existing = lstatSync(folder, { throwIfNoEntry: false });
  if (existing?.isDirectory() && hash !== undefined && isKept(hash) && !hasHidden(folder)) renameSync(folder, old);
  else if (existing) {
    makeFolders(aside);
    renameSync(folder, join(mkdtempSync(join(aside, `${name}-`)), name));
  }
  renameSync(draft, folder);
  flush(dir);
  removeTemporary(old);
}

function hashOfFolder(folder: string): string | undefined {
  return attempt(() => (existsSync(folder) ? hashTree(readTree(folder, "skill")) : undefined));
}

function hasHidden(folder: string): boolean {
  const paths = readdirSync(folder, { recursive: true, encoding: "utf8" });
  return paths.some((path) => /(^|[\\/])\.(?!DS_Store$)/.test(path));
}
