// The git repository that a workspace belongs to, which may lie outside it: a linked work tree's, or a subfolder's.
import { spawnSync } from "node:child_process";
import { existsSync, lstatSync, readdirSync, readlinkSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, relative, resolve } from "node:path";
import { isWithin } from "../../base/files.js";
import { ancestorsOf, pointedTo, readConfig, realOf, textOf } from "../../sandbox/personal/git.js";
import { attempt } from "../../base/values.js";
import type { Mount } from "../../sandbox/profile.js";
import { isRebuilt } from "./rebuilt.js";

/** Each costs every command a mount. */
const MAX_BESIDE = 500;
/** The user's settings that decide who commits, and what counts as a change. None of them runs anything. */
const CARRIED = "^(user\\.(name|email)|core\\.(autocrlf|eol|excludesfile)|init\\.defaultbranch)$";
const OF_A_WORK_TREE = ["HEAD", "index", "logs/HEAD", "ORIG_HEAD", "COMMIT_EDITMSG"];

/** Real paths. */
export interface Repository {
  /** The root of the work tree. */
  readonly top: string;
  /** With the work tree's HEAD and index. */
  readonly gitDir: string;
  /** With the objects and the branches. */
  readonly common: string;
}

/** What a command needs to see of a repository, besides the workspace. */
export interface Beside {
  readonly mounts: readonly Mount[];
  readonly links: Readonly<Record<string, string>>;
}

/** Only for commands that read, and that start no hook, filter or monitor. Empty if git fails, or is not installed. */
export function askGit(cwd: string, words: readonly string[], more: NodeJS.ProcessEnv = {}): string[] {
  const env = Object.entries(process.env).filter(([name]) => !/^GIT_(?!CONFIG)/.test(name));
  const options = { cwd, env: { ...Object.fromEntries(env), ...more }, maxBuffer: 2 ** 28, timeout: 60_000 };
  const { status, stdout } = spawnSync("git", ["-c", "core.fsmonitor=false", ...words], options);
  return status === 0 ? stdout.toString().split("\0").slice(0, -1) : [];
}

/** A folder of which the repository around it tracks nothing has none. Nor does one below a home that git tracks. */
export function repositoryOf(workspace: string): Repository | undefined {
  const top = [workspace, ...ancestorsOf(workspace)].find((folder) => existsSync(join(folder, ".git")));
  if (!top) return undefined;
  const dotGit = join(top, ".git");
  const gitDir = realOf(pointedTo(dotGit));
  const common = realOf(pointedTo(join(gitDir, "commondir"), gitDir));
  // A `.git` can name any folder of this machine, so that folder must name it back.
  const workTree = readConfig(join(gitDir, "config"))?.find(([key]) => key === "core.worktree")?.[1];
  const isOwn =
    common === gitDir
      ? gitDir === dotGit || (workTree !== undefined && realOf(resolve(gitDir, workTree)) === top)
      : dirname(dirname(gitDir)) === common && realOf(pointedTo(join(gitDir, "gitdir"))) === dotGit;
  const isPart = (): boolean => !isWithin(top, realOf(homedir())) && askGit(workspace, ["ls-files", "-z"]).length > 0;
  return isOwn && (top === workspace || isPart()) ? { top, gitDir, common } : undefined;
}

/** The user's own settings for git in this folder, and the text of their list of files to ignore. */
export function gitSettingsAt(workspace: string): { settings: Record<string, string>; ignored: string } {
  const found = askGit(workspace, ["config", "-z", "--get-regexp", CARRIED]).map((entry) => entry.split("\n"));
  const { GIT_AUTHOR_NAME, GIT_AUTHOR_EMAIL, XDG_CONFIG_HOME } = process.env;
  const usual = join(XDG_CONFIG_HOME || join(homedir(), ".config"), "git/ignore");
  const { "core.excludesfile": list = usual, ...settings } = Object.fromEntries(found.filter(([, value]) => value));
  if (GIT_AUTHOR_NAME) settings["user.name"] = GIT_AUTHOR_NAME;
  if (GIT_AUTHOR_EMAIL) settings["user.email"] = GIT_AUTHOR_EMAIL;
  return { settings, ignored: textOf(resolve(workspace, list.replace(/^~(?=\/)/, homedir()))) };
}

/** Returns what git needs now to work in this workspace, or undefined if that is too much. */
export function besideOf(repository: Repository, workspace: string): () => Beside | undefined {
  const { top, gitDir, common } = repository;
  const untracked = top === workspace ? [] : askGit(top, ["ls-files", "-z", "--others", "--directory"]);
  const hidden = untracked.map((path) => resolve(top, path)).filter((path) => !isRebuilt(path));
  let known: { stamp?: number; paths: string[] } | undefined;
  return () => {
    const stamp = statSync(join(gitDir, "index"), { throwIfNoEntry: false })?.ctimeMs;
    if (!known || known.stamp !== stamp)
      known = { stamp, paths: top === workspace ? [] : trackedBeside(top, workspace, hidden) };
    if (known.paths.length > MAX_BESIDE) return undefined;
    if (isWithin(workspace, common)) return { mounts: [], links: {} };
    // The other work trees are not shown, so git would take them for gone, and prune them.
    const others = (attempt(() => readdirSync(join(common, "worktrees"))) ?? []).map((name) => `worktrees/${name}`);
    const theirs = [...others, ...(gitDir === common ? [] : ["HEAD", "index"])].map((name) => join(common, name));
    const pointer = top === workspace ? [] : [join(top, ".git")];
    const paths = [...known.paths, ...pointer, ...theirs].filter((path) => path !== gitDir);
    const links = paths.filter((path) => attempt(() => lstatSync(path).isSymbolicLink()));
    const plain = paths.filter((path) => existsSync(path) && realOf(path) === path);
    return {
      mounts: [{ path: common, write: true }, ...plain.map((path) => ({ path }))],
      links: Object.fromEntries(links.map((path) => [path, readlinkSync(path)])),
    };
  };
}

/** The files and folders in which git keeps the state of the other work trees, and the branches that they are on. */
export function ofOtherWorkTrees({ gitDir, common }: Repository, counts: (gitDir: string) => boolean): string[] {
  const branchOf = (dir: string): string | undefined => /^ref: (.+)/.exec(textOf(join(dir, "HEAD")))?.[1];
  const linked = (attempt(() => readdirSync(join(common, "worktrees"))) ?? []).map((name) => `worktrees/${name}`);
  const others = [common, ...linked.map((name) => join(common, name))].filter((dir) => dir !== gitDir && counts(dir));
  const branches = others.map(branchOf).filter((branch) => branch && branch !== branchOf(gitDir));
  return [
    ...others.flatMap((dir) => (dir === common ? OF_A_WORK_TREE.map((name) => join(dir, name)) : dir)),
    ...branches.flatMap((branch) => [join(common, branch!), join(common, "logs", branch!)]),
  ];
}

/** The fewest paths that show the tracked files outside the workspace, which git would take for deleted, and no other. */
function trackedBeside(top: string, workspace: string, untracked: readonly string[]): string[] {
  const [hidden, mixed] = [new Set([workspace, ...untracked]), new Set([workspace, ...untracked].flatMap(ancestorsOf))];
  const words = ["ls-files", "-z", "--", `:(exclude,literal)${relative(top, workspace)}`];
  const paths = askGit(top, words).flatMap((name) => {
    const way = [...ancestorsOf(join(top, name)).reverse(), join(top, name)];
    const outermost = way.find((path) => !mixed.has(path));
    return outermost && !hidden.has(outermost) ? outermost : [];
  });
  return [...new Set(paths)];
}
