// A mount can keep a file as it is, but cannot keep one from being made. What would give git a new command to run is
// therefore set aside, under a name that git ignores.
import * as fs from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { ancestorsOf, gitConfig, gitControls, hooksIn, liesIn, pointedTo, readConfig, realOf, textOf } from "./git.js";
import type { GitControls } from "./git.js";
import { attempt } from "../../base/values.js";

/** The controls of some folders before a change, as plain data. */
export interface Baseline {
  readonly folders: readonly string[];
  readonly states: Readonly<Record<string, string>>;
}

/** What `git init`, `git clone` and a name for commits need. */
const HARMLESS_KEY = new RegExp(
  "^(core\\.(repositoryformatversion|filemode|bare|logallrefupdates|ignorecase|precomposeunicode|symlinks|autocrlf)" +
    "|user\\.(name|email)|extensions\\.(objectformat|refstorage)|init\\.defaultbranch|commit\\.gpgsign" +
    "|remote\\..+\\.(url|fetch)|branch\\..+\\.(remote|merge)|submodule\\..+\\.(url|active))$",
);
/** Git writes these as it works, and `--continue` runs what they say. */
const PLANS: Record<string, RegExp> = {
  "rebase-merge/git-rebase-todo": /^\s*(x|exec)\s.*/gm,
  "rebase-merge/strategy": /.*\/.*/g,
  "sequencer/opts": /strategy[^]*\/.*/gi,
};

/**
 * What exists in the baseline must be kept from change. A nested repository with nothing that runs is left out, so that
 * it can be removed like any other folder, and is checked as if it were new. So is what `others` would not accept.
 */
export function baselineOf(folders: readonly string[], others: readonly Baseline[] = []): Baseline {
  const controls = gitControls(folders);
  const isNested = (path: string): boolean => !folders.some((folder) => `${path}/`.startsWith(`${folder}/.git/`));
  const isChecked = (path: string): boolean =>
    controls.own.includes(path) &&
    ((isNested(path) && !isLink(path) && isHarmless(path, controls)) ||
      others.some(({ folders, states }) => liesIn(folders, path) && states[path] !== stateOf(path)));
  const paths = [...controls.own, ...controls.named, ...plansOf(controls)].filter((path) => !isChecked(path));
  return { folders, states: Object.fromEntries(paths.map((path) => [path, stateOf(path)])) };
}

/** The real paths that have to be read-only for `disarm` to be enough. */
export function keptBy({ states }: Baseline): string[] {
  return Object.keys(states)
    .filter((path) => !planOf(path) && fs.existsSync(path))
    .map(realOf);
}

/** Sets aside the controls that have appeared or been swapped since `baseline`, and returns their new paths. */
export function disarm({ folders, states }: Baseline, { isRunning = false } = {}): string[] {
  const controls = gitControls(folders);
  const isInside = (path: string): boolean => liesIn(folders, path);
  // A pointer that is set aside comes first, since what it led to is then no control.
  const isPointer = (path: string): boolean => /\/(\.git|commondir)$/.test(path);
  const isNew = (path: string): boolean => stateOf(path) !== "" && stateOf(path) !== states[path];
  const setAside = (paths: readonly string[]): string[] =>
    [...new Set(paths)].filter(isInside).flatMap((path) => {
      if (!isNew(path)) return [];
      const link = [...ancestorsOf(path).reverse(), path].filter(isInside).find(isLink);
      return !link && isHarmless(path, controls) ? [] : (attempt(() => disable(link ?? path)) ?? []);
    });
  const pointers = setAside(controls.own.filter(isPointer));
  const configs = setAside(controls.gitDirs.flatMap((dir) => [join(dir, "config"), join(dir, "config.worktree")]));
  const rest = pointers.length + configs.length > 0 ? gitControls(folders) : controls;
  const paths = [...rest.own, ...Object.keys(states), ...plansOf(rest)].filter((path) => !(isRunning && planOf(path)));
  return [...pointers, ...configs, ...setAside(paths)];
}

const isLink = (path: string): boolean => Boolean(attempt(() => fs.lstatSync(path).isSymbolicLink()));

const planOf = (path: string): RegExp | undefined => PLANS[path.split("/").slice(-2).join("/")];

const plansOf = ({ gitDirs }: GitControls): string[] =>
  gitDirs.flatMap((gitDir) => Object.keys(PLANS).map((name) => join(gitDir, name)));

/** Empty if there is nothing. The content of what exists is kept by a mount, so only the user can have changed it. */
function stateOf(path: string): string {
  const commands = planOf(path);
  if (commands && !isLink(path) && (attempt(() => fs.statSync(path).size) ?? 0) < 2 ** 20) {
    return textOf(path).match(commands)?.join("\n") ?? "";
  }
  if (!attempt(() => fs.lstatSync(path))) return "";
  return `${realOf(path)} ${attempt(() => fs.readlinkSync(path)) ?? ""}`;
}

function isHarmless(path: string, { gitDirs }: GitControls): boolean {
  const stats = attempt(() => fs.lstatSync(path));
  const name = basename(path);
  if (stats?.isDirectory()) return gitDirs.includes(path) ? name === ".git" : hooksIn(path).length === 0;
  // Under its other name, a file could be changed later.
  if (stats?.nlink !== 1) return false;
  if (name === "commondir") return /^\.\.\/\.\.\n?$/.test(textOf(path)) && gitDirs.includes(pointedTo(path));
  // Git resolves a link before `..`, so only a way that climbs first means what it seems to.
  if (name === ".git") return !/[^./ ]\.*\/+\.\./.test(textOf(path)) && gitDirs.includes(pointedTo(path));
  return name === "config" && gitDirs.includes(dirname(path)) && harmfulKeys(path)?.length === 0;
}

function harmfulKeys(config: string): string[] | undefined {
  // A submodule's work tree is harmless, if it points back.
  const isOwnTree = (key: string, value: string): boolean =>
    key === "core.worktree" && pointedTo(join(resolve(dirname(config), value), ".git")) === dirname(config);
  return readConfig(config)?.flatMap(([key, value]) => (HARMLESS_KEY.test(key) || isOwnTree(key, value) ? [] : key));
}

/** A config keeps its harmless settings, so that its repository still works. */
function disable(path: string): string {
  const harmful = basename(path) === "config" && !isLink(path) ? harmfulKeys(path) : undefined;
  const text = textOf(path);
  let aside = `${path}.disabled`;
  while (attempt(() => fs.lstatSync(aside))) aside += "~";
  attempt(() => fs.chmodSync(dirname(path), fs.statSync(dirname(path)).mode | 0o700));
  fs.renameSync(path, aside);
  if (harmful && harmful.length < 100) {
    const draft = `${aside}.part`;
    fs.writeFileSync(draft, text, { flag: "wx" });
    for (const key of new Set(harmful)) gitConfig([draft, "--unset-all", key]);
    const isClean = readConfig(draft)?.every(([key]) => !harmful.includes(key));
    if (isClean) fs.renameSync(draft, path);
    else fs.rmSync(draft);
  }
  return aside;
}
