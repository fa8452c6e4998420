// The working tree as git sees it, copied once, so that the user can go on working while a search runs.
import { spawnSync } from "node:child_process";
import * as fs from "node:fs";
import { basename, dirname, join } from "node:path";
import { isSecretFile } from "../../base/secrets.js";
import { temporaryFolder } from "../../base/temporary.js";
import { HISTORY_FILE } from "../../evolution/history/format.js";

export interface Snapshot {
  /** The real path of the user's folder, which is only read. */
  readonly root: string;
  /** That folder within its repository: empty, or with a slash at its end. */
  readonly prefix: string;
  /** The folder that holds the copy. */
  readonly folder: string;
  /** Files and links, in order. */
  readonly paths: readonly string[];
  readonly tracked: ReadonlySet<string>;
}

const [MAX_FILES, MAX_MB] = [50_000, 1024];

export function takeSnapshot(dir: string): Snapshot {
  if (!fs.statSync(dir, { throwIfNoEntry: false })?.isDirectory()) throw new Error(`There is no folder ${dir}.`);
  const root = fs.realpathSync(dir);
  const prefix = git(root, "rev-parse", "--show-prefix").replace(/\n$/, "");
  const tracked = new Set(list(root, "--cached"));
  const untracked = withoutProducts(list(root, "--others", "--exclude-standard"));
  // A library's lock file is often ignored, and without it cargo would choose other versions.
  const paths = [...new Set([...tracked, ...untracked, "Cargo.lock"])].sort().filter((path) => {
    const stats = fs.lstatSync(join(root, path), { throwIfNoEntry: false });
    // Tests often have keys of their own, which are committed.
    const isSecret = isSecretFile(path) && !(tracked.has(path) && /(^|\/)(tests?|testdata|fixtures)\//.test(path));
    return (stats?.isFile() || stats?.isSymbolicLink()) && !isSecret;
  });
  const megabytes = paths.reduce((sum, path) => sum + fs.lstatSync(join(root, path)).size / 2 ** 20, 0);
  if (paths.length > MAX_FILES || megabytes > MAX_MB) {
    throw new Error(
      `${dir} has ${paths.length} files of ${Math.ceil(megabytes)} MB; the limits are ${MAX_FILES} and ${MAX_MB} MB. ` +
        "Name a folder within it, or let git ignore large data and give that as `mounts`.",
    );
  }
  const folder = temporaryFolder("snapshot");
  for (const path of paths) copyEntry(join(root, path), join(folder, path));
  return { root, prefix, folder, paths, tracked };
}

/** Copies a file with its permissions, or a link as it is. */
export function copyEntry(from: string, to: string): void {
  fs.mkdirSync(dirname(to), { recursive: true });
  if (fs.lstatSync(from).isSymbolicLink()) fs.symlinkSync(fs.readlinkSync(from), to);
  else fs.copyFileSync(from, to, fs.constants.COPYFILE_FICLONE);
}

/** Git lists a submodule or a repository within as one entry, and its files are wanted. */
function list(root: string, ...flags: string[]): string[] {
  const entries = git(root, "ls-files", "-z", ...flags).split("\0");
  return entries.filter(Boolean).flatMap((path) => {
    const inner = join(root, path);
    if (!fs.lstatSync(inner, { throwIfNoEntry: false })?.isDirectory()) return [path];
    if (!fs.existsSync(join(inner, ".git"))) return [];
    return list(inner, "--cached", "--others", "--exclude-standard").map((name) => join(path, name));
  });
}

/** Leaves out installed packages, build products and runs of evosage, which git would ignore if it had been told to. */
function withoutProducts(paths: readonly string[]): string[] {
  const isSign = (path: string): boolean => ["pyvenv.cfg", "CACHEDIR.TAG", HISTORY_FILE].includes(basename(path));
  const folders = paths.filter(isSign).map((path) => `${dirname(path)}/`);
  return paths.filter(
    (path) =>
      !/(^|\/)(node_modules|__pycache__|\.ipynb_checkpoints)(\/|$)/.test(path) &&
      !folders.some((folder) => path.startsWith(folder)),
  );
}

export function isIgnored(root: string, path: string): boolean {
  return (
    spawnSync("git", ["-c", "core.fsmonitor=false", "check-ignore", "-q", "--", `./${path}`], { cwd: root }).status ===
    0
  );
}

function git(cwd: string, ...args: string[]): string {
  const options = { cwd, encoding: "utf8", maxBuffer: 2 ** 28, env: { ...process.env, LC_ALL: "C" } } as const;
  const { status, stdout, stderr, error } = spawnSync("git", ["-c", "core.fsmonitor=false", ...args], options);
  if (status === 0) return stdout;
  if (error) throw new Error(`tasks.fromRepository needs git, which did not run: ${error.message}.`);
  if (/not a git repository/.test(stderr)) throw new Error(`${cwd} is not in a git repository. Run git init there.`);
  throw new Error(`git cannot read ${cwd}: ${stderr.trim()}`);
}

/** A file's bytes, or where a link leads. */
export function entryBytes(path: string): Buffer {
  return fs.lstatSync(path).isSymbolicLink() ? fs.readlinkSync(path, "buffer") : fs.readFileSync(path);
}
