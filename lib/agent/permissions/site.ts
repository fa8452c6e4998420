// What a command sees around the workspace: the repository, and for a copy the place of the original.
import { existsSync } from "node:fs";
import { join, relative } from "node:path";
import { isWithin } from "../../base/files.js";
import { osIsolation } from "../../sandbox/backends/levels.js";
import { liesIn, realOf } from "../../sandbox/personal/git.js";
import { attempt } from "../../base/values.js";
import { mountOf, pinned, type Profile } from "../../sandbox/profile.js";
import type { Access } from "./access.js";

/** Whether commands can be shown a copy at the path of its original. */
export const canMove = (isolation: Profile["isolation"]): boolean =>
  attempt(() => osIsolation(isolation)) === "bubblewrap";

/** The same profile, with what belongs to the caller's workspace if it shows that. */
export function onSite({ site, workspace, mounts: own }: Access, profile: Profile): Profile {
  const shown = site && site.workspace === workspace && profile.mounts.findLast(({ path }) => path === workspace);
  if (!shown) return profile;
  const { original, top, git, links } = site;
  // What the user has mounted stays as they gave it.
  const repository = site.mounts
    .filter(({ path }) => !mountOf(own, path))
    .map(({ path, write }) => ({ path, write: write && shown.write }));
  const around = [...(top && repository.length > 0 ? [top] : []), ...repository.slice(0, 1).map(({ path }) => path)];
  const base = {
    ...{ ...profile, git, links },
    // A subfolder and its repository are separate mounts, and git stops looking at the edge of one.
    env: { ...(top && top !== (original ?? workspace) && { GIT_DISCOVERY_ACROSS_FILESYSTEM: "1" }), ...profile.env },
    personal: [...new Set([...(profile.personal ?? []), ...around])],
    mounts: [...repository, ...profile.mounts],
  };
  const whole = original === undefined ? base : asCopy(base, own, workspace, original, site.editables);
  return { ...whole, mounts: pinned(whole.mounts) };
}

function asCopy(
  profile: Profile,
  own: Access["mounts"],
  copy: string,
  original: string,
  editables: () => string[] = () => [],
): Profile {
  const outside = profile.mounts.filter(({ path }) => !isWithin(original, path));
  const personal = [...profile.personal!, original];
  if (!canMove(profile.isolation)) {
    const PYTHONPATH = [...editables(), profile.env?.PYTHONPATH].filter(Boolean).join(":");
    return { ...profile, personal, mounts: [...outside, { path: original }], env: { ...profile.env, PYTHONPATH } };
  }
  // What is lent needs its place in the copy, which is then pinned, so that no link can take it.
  const placeOf = (path: string): string => join(copy, relative(original, path));
  const isPlain = (path: string): boolean => existsSync(path) && realOf(path) === path;
  const lent = own.filter(({ path }) => liesIn([original], path) && isPlain(placeOf(path)));
  const mounts = [...outside, ...lent.map(({ path }) => ({ path: placeOf(path) })), ...lent];
  const hasPlace = (path: string): boolean => !liesIn([original], path) || Boolean(mountOf(lent, path));
  const masked = profile.masked && { ...profile.masked, paths: profile.masked.paths.filter(hasPlace) };
  return { ...profile, personal, masked, mounts, moved: { from: copy, to: original } };
}

/** Where a path that a member names really is: in its copy, or among what is lent to it. */
export function inCopy({ site, workspace, mounts }: Access, path: string): string {
  if (!site?.original || site.workspace !== workspace) return path;
  const { original } = site;
  const root = [workspace, original].find((folder) => isWithin(folder, path));
  if (!root) return path;
  const lent = join(original, relative(root, path));
  const isLent = mounts.some((mount) => liesIn([original], mount.path) && isWithin(mount.path, lent));
  return isLent ? lent : join(workspace, relative(root, path));
}
