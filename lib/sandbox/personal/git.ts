// The files from which git takes commands to run, after gitrepository-layout(5), githooks(5) and git-config(1).
import { spawnSync } from "node:child_process";
import { existsSync, lstatSync, readdirSync, readFileSync, realpathSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join, relative, resolve } from "node:path";
import { isWithin } from "../../base/files.js";
import { makesGitDir, survey } from "./survey.js";
import { attempt } from "../../base/values.js";

/** Paths, which need not exist. */
export interface GitControls {
  readonly gitDirs: readonly string[];
  /** Those that git reads by itself. */
  readonly own: readonly string[];
  /** Those that a setting or a hook of the user's names. */
  readonly named: readonly string[];
}

const IN_GIT_DIR = ["config", "config.worktree", "commondir", "hooks"];
/** The hooks that these programs install run what these files say. */
const HOOK_MANAGERS = [
  ...[".pre-commit-config.yaml", "lefthook.yml", ".lefthook.yml", "lefthook-local.yml", ".lefthook", ".overcommit.yml"],
  ...[".huskyrc", ".lintstagedrc", ".lintstagedrc.json", "lint-staged.config.js"],
];
const COMMAND_KEY =
  /^(alias|pager)\.|\.(clean|smudge|process|textconv|\w*command|driver|cmd|external|fsmonitor|editor|pager|helper|program|askpass|difffilter)$/;
/** A word in the place of a command or of an interpreter's script, also after `$(git rev-parse --show-toplevel)/`. */
const SCRIPT =
  /(?<=^|[;&|!(]|(?:^|[\s;&|(])(?:\.|sh|bash|node|python3?|ruby|perl|exec|source|if|then|do) ) *"?(?:\$(?:\([^()\n]*\)|\{?\w+\}?)"?\/)?([\w./-]+)(?![\w./=-])/gm;

/** What can make git run a command for the repositories in and around these real folders. */
export function gitControls(folders: readonly string[]): GitControls {
  const found = folders.map((folder) => survey(folder, true));
  const around = folders.flatMap(ancestorsOf).filter((folder) => existsSync(join(folder, ".git")));
  const workTrees = new Set([...found.flatMap(({ workTrees }) => workTrees), ...around]);
  const gitDirs = new Set(found.flatMap(({ gitDirs }) => gitDirs));
  const [own, named]: string[][] = [[], []];
  for (const top of new Set([...workTrees, ...gitDirs])) {
    const dotGit = join(top, ".git");
    if (workTrees.has(top) && !attempt(() => lstatSync(dotGit).isDirectory())) own.push(dotGit);
    const gitDir = workTrees.has(top) ? pointedTo(dotGit) : top;
    const common = pointedTo(join(gitDir, "commondir"), gitDir);
    own.push(...[gitDir, common].flatMap((folder) => IN_GIT_DIR.map((name) => join(folder, name))));
    const configs = new Set([...userConfigs(), join(common, "config"), join(gitDir, "config.worktree")]);
    const [hookFolders, commands] = [[join(common, "hooks")], [] as string[]];
    for (const config of configs) {
      for (const [key, value] of readConfig(config) ?? []) {
        if (/^include(if\..*)?\.path$/s.test(key)) configs.add(pathFrom(dirname(config), value));
        if (key === "core.hookspath" && value) hookFolders.push(pathFrom(top, value));
        if (key === "init.templatedir" && value) named.push(pathFrom(top, value));
        if (COMMAND_KEY.test(key)) commands.push(value);
      }
    }
    // Husky's hooks are in .husky/_, and run the scripts beside that folder.
    const homes = hookFolders.map((folder) => (basename(folder) === "_" ? dirname(folder) : folder));
    const hooks = [...new Set([...hookFolders, ...homes])].flatMap(hooksIn);
    const scripts = [...commands, ...hooks.map(textOf)].flatMap((text) => [...text.matchAll(SCRIPT)]);
    const paths = scripts.map(([, word]) => word).filter((word) => /\w[./]\w|^\.\/\w/.test(word));
    (workTrees.has(top) ? own : named).push(...homes);
    named.push(...configs, ...hooks);
    named.push(...[...paths, ...(hooks.length ? HOOK_MANAGERS : [])].map((path) => resolve(top, path)));
  }
  return { gitDirs: [...gitDirs], own: [...new Set(own)], named: [...new Set(named)] };
}

/** Whether writing this real path, in one of these folders, could change what git runs. All of `.git` counts. */
export function isGitProtected(folders: readonly string[], path: string): boolean {
  const root = folders.find((folder) => isWithin(folder, path));
  if (!root) return false;
  if (/(^|\/)\.git(\/|$)/i.test(relative(root, path))) return true;
  const completesGitDir = (part: string): boolean =>
    isWithin(root, dirname(part)) &&
    makesGitDir([basename(part), ...(attempt(() => readdirSync(dirname(part))) ?? [])]);
  if ([path, ...ancestorsOf(path)].some(completesGitDir)) return true;
  return protectedPaths(folders).some((control) => isWithin(control.toLowerCase(), path.toLowerCase()));
}

/** Where the controls in these folders really are, or would be. */
export function protectedPaths(folders: readonly string[]): string[] {
  const { own, named } = gitControls(folders);
  return [...new Set([...own, ...named].map(realOf))].filter((path) => liesIn(folders, path));
}

export function liesIn(folders: readonly string[], path: string): boolean {
  return folders.some((folder) => folder !== path && isWithin(folder, path));
}

export function realOf(path: string): string {
  return attempt(() => realpathSync.native(path)) ?? join(realOf(dirname(path)), basename(path));
}

/** Nearest first. */
export function ancestorsOf(path: string): string[] {
  return path === dirname(path) ? [] : [dirname(path), ...ancestorsOf(dirname(path))];
}

/** The folder that a `.git` or `commondir` file names, or `otherwise` if there is no such file. */
export function pointedTo(file: string, otherwise = file): string {
  const target = textOf(file).replace(/^gitdir: |[\r\n]+$/g, "");
  return target ? resolve(dirname(file), target) : otherwise;
}

/** Empty unless it is a plain file of up to 1 MB. */
export function textOf(file: string): string {
  const stats = attempt(() => statSync(file));
  return (stats?.isFile() && stats.size < 2 ** 20 && attempt(() => readFileSync(file, "utf8"))) || "";
}

const parsed = new Map<string, [string, string][] | undefined>();

/** The settings of one file, without those that it includes, as git reads them. Undefined if it cannot. */
export function readConfig(file: string): [key: string, value: string][] | undefined {
  const input = textOf(file);
  if (input && !parsed.has(input)) {
    const { status, stdout } = gitConfig(["-", "--list", "--null"], input);
    const entries = status === 0 ? stdout.split("\0").slice(0, -1) : undefined;
    parsed.set(
      input,
      entries?.map((entry) => entry.split("\n")).map(([key, ...value]) => [key, value.join("\n")]),
    );
  }
  return parsed.get(input);
}

/** `git config --file`, away from any repository. */
export function gitConfig(words: readonly string[], input?: string): { status: number | null; stdout: string } {
  const options = { input, cwd: "/", env: { PATH: process.env.PATH }, encoding: "utf8", timeout: 60_000 } as const;
  return spawnSync("git", ["config", "--no-includes", "--file", ...words], options);
}

function userConfigs(): string[] {
  const { GIT_CONFIG_GLOBAL, GIT_CONFIG_SYSTEM = "/etc/gitconfig", XDG_CONFIG_HOME } = process.env;
  const usual = [join(homedir(), ".gitconfig"), join(XDG_CONFIG_HOME || join(homedir(), ".config"), "git/config")];
  return [GIT_CONFIG_SYSTEM, ...(GIT_CONFIG_GLOBAL ? [GIT_CONFIG_GLOBAL] : usual)].map((path) => resolve(path));
}

const pathFrom = (folder: string, path: string): string => resolve(folder, path.replace(/^~(?=\/)/, homedir()));

export function hooksIn(folder: string): string[] {
  const names = attempt(() => readdirSync(folder)) ?? [];
  return names.filter((name) => !name.endsWith(".sample")).map((name) => join(folder, name));
}
