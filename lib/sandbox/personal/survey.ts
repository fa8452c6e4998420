// Finds the repositories and the secret files in a folder. It runs around every command, so it reads only the folders
// that have changed.
import { chmodSync, lstatSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { isSecretFile } from "../../base/secrets.js";
import { attempt } from "../../base/values.js";

export interface Survey {
  /** Folders that git would take for a repository's own: `.git`, a submodule's, a linked work tree's, a bare one. */
  readonly gitDirs: string[];
  /** Folders that have a `.git`, of whatever kind. */
  readonly workTrees: string[];
  /** Files and links. Installed packages are passed over, since their keys are for tests. */
  readonly secrets: string[];
}

interface Listing {
  readonly stamp: string;
  readonly folders: string[];
  readonly secrets: string[];
  readonly isGitDir: boolean;
  readonly isWorkTree: boolean;
}

const PACKAGES = /\/(node_modules|site-packages)(\/|$)/;
/** A folder that changed so lately can change again within the same tick of its clock. */
const RECENT_MS = 3000;
const MAX_REMEMBERED = 200_000;

const listings = new Map<string, Listing>();

/** Git's own test, by what a folder holds. Some file systems ignore letter case. */
export function makesGitDir(names: readonly string[]): boolean {
  const has = (wanted: string): boolean => names.some((name) => name.toLowerCase() === wanted);
  return has("head") && (has("commondir") || (has("objects") && has("refs")));
}

/** Follows no link. With `unlock`, a folder of the user's that git could enter but nobody can list is opened first. */
export function survey(root: string, unlock = false): Survey {
  const found: Survey = { gitDirs: [], workTrees: [], secrets: [] };
  const folders = [root];
  for (const folder of folders) {
    const listing = attempt(() => list(folder, unlock));
    if (!listing) continue;
    if (listing.isGitDir) found.gitDirs.push(folder);
    if (listing.isWorkTree) found.workTrees.push(folder);
    for (const path of listing.secrets) found.secrets.push(path);
    for (const path of listing.folders) folders.push(path);
  }
  return found;
}

function list(folder: string, unlock: boolean): Listing {
  const { ino, ctimeMs, mode } = lstatSync(folder);
  const stamp = `${ino} ${ctimeMs}`;
  if (listings.get(folder)?.stamp === stamp) return listings.get(folder)!;
  if (unlock && !(mode & 0o400)) attempt(() => chmodSync(folder, mode | 0o400));
  const entries = readdirSync(folder, { withFileTypes: true });
  const names = entries.map(({ name }) => name);
  const pathsOf = (isFolder: boolean): string[] =>
    entries.filter((entry) => entry.isDirectory() === isFolder).map(({ name }) => join(folder, name));
  const listing = {
    stamp,
    folders: pathsOf(true),
    secrets: PACKAGES.test(folder) || folder.includes("/.git/") ? [] : pathsOf(false).filter(isSecretFile),
    isGitDir: /\/\.git$/i.test(folder) || makesGitDir(names),
    isWorkTree: names.some((name) => name.toLowerCase() === ".git"),
  };
  if (listings.size > MAX_REMEMBERED) listings.clear();
  if (Date.now() - ctimeMs > RECENT_MS) listings.set(folder, listing);
  return listing;
}
