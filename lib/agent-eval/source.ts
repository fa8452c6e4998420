// Files that a task takes from a folder or from a commit. A repository's history never comes along: it may hold the fix.
import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { basename, dirname, join } from "node:path";
import { sha256 } from "../base/hash.js";
import { isSecretFile } from "../base/secrets.js";
import { removeTemporary, temporaryFolder } from "../base/temporary.js";

const [MAX_FILES, MAX_MEGABYTES] = [100_000, 1024];
const LEFT_OUT = [".git", "__pycache__", ".pytest_cache"];

export interface Source {
  /** In a file of tasks, it is relative to that file. */
  readonly folder: string;
  /** A commit, branch or tag of the repository that holds `folder`. Default: the files as they are now. */
  readonly commit?: string;
  /** Only these files and folders. Default: all. */
  readonly paths?: readonly string[];
}

function git(args: readonly string[], cwd: string, env: NodeJS.ProcessEnv = {}): string {
  const options = { cwd, env: { ...process.env, ...env }, stdio: "pipe", encoding: "utf8" } as const;
  return execFileSync("git", args, { ...options, maxBuffer: Infinity }).trim();
}

/** The id of git's tree for the folder at the commit. */
function treeOf({ folder, commit }: Source): string {
  try {
    return git(["rev-parse", "--verify", "--end-of-options", `${commit}:./`], folder);
  } catch (error) {
    const { stderr, message } = error as Error & { stderr?: string };
    throw new Error(`Cannot read the commit ${commit} of ${folder}: ${(stderr || message).trim()}`, { cause: error });
  }
}

/** Text that changes whenever the files do. Throws if they are not there. */
export function fingerprint(source: Source): string {
  const { folder, commit, paths = ["."] } = source;
  if (!fs.statSync(folder, { throwIfNoEntry: false })?.isDirectory()) throw new Error(`There is no folder ${folder}.`);
  if (commit !== undefined) return JSON.stringify([treeOf(source), paths]);
  const rows: string[] = [];
  let bytes = 0;
  const visit = (path: string): void => {
    const place = join(folder, path);
    const stats = fs.lstatSync(place, { throwIfNoEntry: false });
    if (!stats) throw new Error(`${folder} has no ${path}.`);
    if ((bytes += stats.size) > MAX_MEGABYTES * 2 ** 20 || rows.length > MAX_FILES) {
      throw new Error(`${folder} is over the limit of ${MAX_FILES} files or ${MAX_MEGABYTES} MB. Give paths.`);
    }
    if (stats.isFile()) rows.push(`${path} ${stats.mode & 0o100} ${sha256(fs.readFileSync(place))}`);
    if (stats.isSymbolicLink()) rows.push(`${path} ${fs.readlinkSync(place)}`);
    if (!stats.isDirectory()) return;
    for (const name of fs.readdirSync(place).sort()) if (!LEFT_OUT.includes(name)) visit(join(path, name));
  };
  paths.forEach(visit);
  return sha256(rows.join("\n"));
}

/** Puts the files in `target`, each path in place of what is there. */
export function copySource(source: Source, target: string): void {
  if (source.commit === undefined) return copyPaths(source, source.folder, target);
  const scratch = temporaryFolder("commit");
  try {
    const files = join(scratch, "files");
    fs.mkdirSync(files);
    // An index of our own leaves the repository as it is. `git archive` would drop what is marked export-ignore.
    const GIT_DIR = git(["rev-parse", "--absolute-git-dir"], source.folder);
    const env = { GIT_DIR, GIT_WORK_TREE: files, GIT_INDEX_FILE: join(scratch, "index") };
    git(["read-tree", "--no-sparse-checkout", treeOf(source)], files, env);
    git(["-c", "core.autocrlf=false", "checkout-index", "--all"], files, env);
    copyPaths(source, files, target);
  } finally {
    removeTemporary(scratch);
  }
}

function copyPaths({ folder, commit, paths }: Source, root: string, target: string): void {
  for (const path of paths ?? fs.readdirSync(root)) {
    if (!fs.lstatSync(join(root, path), { throwIfNoEntry: false })) {
      throw new Error(`${folder} has no ${path}${commit ? ` at ${commit}` : ""}.`);
    }
    // Compiled modules would give hidden tests away, and a key must not enter the workspace's repository.
    const filter = (from: string): boolean =>
      !LEFT_OUT.includes(basename(from)) && (commit !== undefined || !isSecretFile(from));
    if (!filter(join(root, path))) continue;
    clearWay(target, path);
    fs.cpSync(join(root, path), join(target, path), { recursive: true, verbatimSymlinks: true, filter });
  }
}

/** Leaves nothing at `path`, and real folders above it, so that no write follows a link that an agent made. */
export function clearWay(root: string, path: string): void {
  const above = dirname(path);
  if (above !== "." && !isRealFolder(root, above)) {
    clearWay(root, above);
    fs.mkdirSync(join(root, above));
  }
  fs.rmSync(join(root, path), { recursive: true, force: true });
}

const isRealFolder = (root: string, path: string): boolean =>
  path === "." ||
  (isRealFolder(root, dirname(path)) &&
    Boolean(fs.lstatSync(join(root, path), { throwIfNoEntry: false })?.isDirectory()));
