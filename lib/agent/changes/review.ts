// What agents have changed, apart from what a person changed before, between or after.
import { relative, resolve } from "node:path";
import { isWithin } from "../../base/files.js";
import { ancestorsOf } from "../../sandbox/personal/git.js";
import { ignoredIn } from "../workspace/ignored.js";
import { isCache } from "../workspace/rebuilt.js";
import type { Repository } from "../workspace/repository.js";
import { mergeLines } from "./merge.js";
import { patchOf } from "./patch.js";
import type { ChangeRecord, Step } from "./record.js";
import { bytesOf, type Held, isFile, isLink, isSame, modeOf } from "./versions.js";

/** A file that agents have changed. */
export interface FileChange {
  /** Relative to the workspace. */
  readonly path: string;
  readonly change: "added" | "changed" | "deleted";
  readonly agents: readonly string[];
  /** Whether git ignores it, or it is outside the workspace. It is then in no patch. */
  readonly ignored: boolean;
}

export interface Scope {
  readonly record: ChangeRecord;
  readonly repository: Repository | undefined;
  /** The agents' steps that count. */
  readonly steps: readonly Step[];
}

/** By path, a folder before its content. */
export function byPath(steps: readonly Step[]): Map<string, Step[]> {
  const groups = new Map([...new Set(steps.map(({ path }) => path))].sort().map((path) => [path, [] as Step[]]));
  for (const step of steps) groups.get(step.path)!.push(step);
  return groups;
}

export function isInGit({ record, repository }: Scope, path: string): boolean {
  const place = resolve(record.folders.workspace, path);
  return /(^|\/)\.git(\/|$)/i.test(path) || Boolean(repository && isWithin(repository.common, place));
}

/** What a path that holds `present` would hold without these steps. Undefined if later changes are in the way. */
export function without(record: ChangeRecord, steps: readonly Step[], present: Held): Held | undefined {
  const runs: Step[] = [];
  for (const step of steps)
    runs.push(runs.at(-1)?.after === step.before ? { ...step, before: runs.pop()!.before } : step);
  let held = present;
  for (const run of runs.reverse()) {
    const [before, after] = [run.before, run.after].map((version) => record.held(run.path, version));
    if (isSame(held, before) || isSame(before, after)) continue;
    const merged = isSame(held, after) ? before : mergeFiles(after, held, before);
    if (!merged) return undefined;
    held = merged;
  }
  return held;
}

function mergeFiles(...files: [base: Held, theirs: Held, ours: Held]): Held | undefined {
  const [base, theirs, ours] = files;
  const [a, b, c] = files.map((file) => (isFile(file.version) ? bytesOf(file) : undefined));
  const bytes = a && b && c && (a.equals(b) ? c : a.equals(c) ? b : mergeLines(a, b, c));
  return bytes && { version: (modeOf(base.version) === modeOf(theirs.version) ? ours : theirs).version, bytes };
}

/** Caches, folders and git's own files are no changes. */
export function changesIn(scope: Scope): (FileChange & { readonly before: Held; readonly after: Held })[] {
  const { record, steps } = scope;
  const { workspace } = record.folders;
  const own = [...byPath(steps)].filter(([path]) => {
    const place = resolve(workspace, path);
    const way = [place, ...ancestorsOf(place).filter((folder) => folder.startsWith(`${workspace}/`))];
    return !isInGit(scope, path) && !way.some((part) => isCache(part, { byName: true }));
  });
  const isIgnored = own.length > 0 ? ignoredIn(workspace) : undefined;
  return own.flatMap(([path, steps]) => {
    const after = record.held(path, steps.at(-1)!.after);
    const before = without(record, steps, after) ?? record.held(path, steps[0].before);
    const [was, is] = [before, after].map(({ version }) => isFile(version) || isLink(version));
    if ((!was && !is) || isSame(before, after)) return [];
    const agents = [...new Set(steps.flatMap(({ agents }) => agents))];
    const ignored = !isWithin(workspace, resolve(workspace, path)) || isIgnored!(path, false);
    return { path, change: !was ? "added" : !is ? "deleted" : "changed", agents, ignored, before, after } as const;
  });
}

/** Its paths start at the root of the repository, as git's do. */
export function patchFor(scope: Scope): string {
  const { workspace } = scope.record.folders;
  const top = scope.repository?.top ?? workspace;
  return changesIn(scope)
    .filter(({ ignored }) => !ignored)
    .map(({ path, before, after }) => patchOf(relative(top, resolve(workspace, path)), before, after))
    .join("");
}

/** For an answer: the files that these agents changed. One that another agent may have changed has a question mark. */
export function changedBy(scope: Scope, agents: readonly string[]): string[] {
  const steps = scope.steps.filter((step) => step.agents.some((agent) => agents.includes(agent)));
  const certain = new Set(steps.filter((one) => one.agents.every((id) => agents.includes(id))).map(({ path }) => path));
  return changesIn({ ...scope, steps })
    .filter(({ ignored, path }) => !ignored || path.startsWith("../"))
    .map(({ path }) => (certain.has(path) ? path : `${path} (?)`));
}
