// Takes agents' changes back, and leaves a person's.
import * as fs from "node:fs";
import { basename, dirname, join, relative, resolve } from "node:path";
import { flush, isWithin } from "../../base/files.js";
import { draftIn } from "../../base/temporary.js";
import { realOf } from "../../sandbox/personal/git.js";
import { attempt } from "../../base/values.js";
import type { Backups } from "../workspace/backups.js";
import { ignoredIn } from "../workspace/ignored.js";
import { isCache } from "../workspace/rebuilt.js";
import { askGit } from "../workspace/repository.js";
import type { Step } from "./record.js";
import { byPath, changesIn, isInGit, type Scope, without } from "./review.js";
import { type Held, isFile, isLink, isSame, modeOf, versionAt } from "./versions.js";

/** Paths are relative to the workspace. */
export interface Undone {
  /** The files that are now without the agents' changes. */
  readonly undone: readonly string[];
  /** What was left as it is, and why. */
  readonly kept: readonly { readonly path: string; readonly reason: string }[];
}

/** A path with what it holds, and what it should hold or why it cannot. */
interface Plan {
  readonly place: string;
  readonly steps: readonly Step[];
  readonly present: Held;
  readonly wanted: Held | string;
}

const OVERLAP = "You have changed the same part since.";
const UNSURE = "It changed while only a background job ran, or after a kill, so the change may be yours.";
const UNSAVED = "No backup holds it.";
const GIT_MOVED = "You have used git since, so the agent's commits and what it staged stay.";

/** The folders are saved first, so that `restore` can take this back in turn. */
export async function undo(scope: Scope, backups: Backups): Promise<Undone> {
  const { record, repository } = scope;
  const { workspace, roots } = record.folders;
  if (scope.steps.length === 0) return { undone: [], kept: [] };
  await backups.save(roots);
  record.catchUp();
  const [listed, isIgnored] = [changesIn(scope).map(({ path }) => path), ignoredIn(workspace)];
  const plans = [...byPath(scope.steps)].map(([path, steps]): Plan => {
    const place = resolve(workspace, path);
    const present = { version: versionAt(place, steps.at(-1)!.after), file: place };
    const isOwn = steps.every(({ sure }) => sure) || isIgnored(path, !isFile(present.version)) || isCache(place);
    const wanted = isOwn ? (without(record, steps, present) ?? sameIndex(scope, steps, present) ?? OVERLAP) : UNSURE;
    if (typeof wanted === "string" || isSame(wanted, present)) return { place, steps, present, wanted };
    const isLost = wanted.version === "rebuilt" || (isFile(wanted.version) && !wanted.file && !wanted.bytes);
    const isReachable = roots.some((root) => isWithin(root, place));
    return { place, steps, present, wanted: isLost || !isReachable ? UNSAVED : wanted };
  });

  // Half of a commit is worse than all of it, and a later commit may stand on it.
  const inGit = plans.filter(({ steps }) => isInGit(scope, steps[0].path));
  const since = Math.min(...inGit.map(({ steps }) => steps[0].id));
  const isRef = (path: string): boolean => isInGit(scope, path) && /\/(HEAD|packed-refs|refs\/heads\/.*)$/.test(path);
  const isBlocked =
    inGit.some(({ wanted }) => typeof wanted === "string" || wanted.bytes) ||
    record.steps.some(({ id, agents, path }) => id > since && agents.length === 0 && isRef(path));
  const due = isBlocked ? plans.filter((plan) => !inGit.includes(plan)) : plans;
  if (repository && !isBlocked && inGit.length > 0) await backups.putBackObjects(repository.common);

  const reasons = carryOut(due);
  const done = due.filter(({ place }) => !reasons.has(place));
  record.forget(done.flatMap(({ steps }) => steps));
  record.catchUp();
  const kept = [...reasons].map(([place, reason]) => ({ path: relative(workspace, place), reason }));
  const hasCommitted = inGit.some(({ steps }) => steps.some(({ path }) => !path.endsWith("/index")));
  return {
    undone: listed.filter((path) => !reasons.has(resolve(workspace, path))),
    kept: [...kept, ...(isBlocked && hasCommitted ? [{ path: ".git", reason: GIT_MOVED }] : [])],
  };
}

/** `git status` rewrites the index, so an index counts as unchanged if it lists the same files. */
function sameIndex(scope: Scope, steps: readonly Step[], present: Held): Held | undefined {
  const [{ path, before }, { record, repository }] = [steps[0], scope];
  if (!repository || present.file !== join(repository.gitDir, "index")) return undefined;
  const listing = (version: string | Held): string => {
    const { file } = typeof version === "string" ? record.held(path, version) : version;
    return file ? askGit(repository.top, ["ls-files", "-z", "--stage"], { GIT_INDEX_FILE: file }).join("\0") : "";
  };
  const next = [...steps.slice(1).map((step) => step.before), present];
  const isUntouched = steps.every(({ after }, i) => after === next[i] || listing(after) === listing(next[i]));
  return isUntouched ? record.held(path, before) : undefined;
}

/** Returns why some could not be. A file is replaced in one step, and never through a link. */
function carryOut(plans: readonly Plan[]): Map<string, string> {
  const reasons = new Map(plans.flatMap(({ place, wanted }) => (typeof wanted === "string" ? [[place, wanted]] : [])));
  const due = plans.flatMap(({ wanted, ...plan }) =>
    typeof wanted === "string" || isSame(wanted, plan.present) ? [] : { ...plan, wanted },
  );
  const isPlain = (place: string): boolean => realOf(dirname(place)) === dirname(place);
  for (const { place, present, wanted } of due.toReversed()) {
    if (!present.version || (isFile(present.version) && isFile(wanted.version)) || !isPlain(place)) continue;
    // A folder stays if it still holds something of a person's.
    if (present.version === "folder") attempt(() => fs.rmdirSync(place));
    else fs.rmSync(place, { recursive: present.version === "rebuilt", force: true });
  }
  for (const { place, wanted } of due.filter(({ wanted }) => wanted.version)) {
    try {
      if (!isPlain(place)) throw new Error(`the way to ${basename(place)} is through a link`);
      fs.mkdirSync(wanted.version === "folder" ? place : dirname(place), { recursive: true });
      if (isLink(wanted.version)) fs.symlinkSync(wanted.version.slice("link ".length), place);
      if (isFile(wanted.version)) replace(place, wanted);
    } catch (error) {
      reasons.set(place, `It could not be put back: ${(error as Error).message}.`);
    }
  }
  return reasons;
}

function replace(place: string, { version, file, bytes }: Held): void {
  const draft = draftIn(dirname(place));
  try {
    if (bytes) fs.writeFileSync(draft, bytes, { flag: "wx" });
    else fs.copyFileSync(file!, draft, fs.constants.COPYFILE_EXCL | fs.constants.COPYFILE_FICLONE);
    flush(draft);
    fs.chmodSync(draft, modeOf(version));
    fs.renameSync(draft, place);
  } finally {
    fs.rmSync(draft, { force: true });
  }
}
