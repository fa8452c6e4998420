// What a command has written. The free space is quick to read, but everyone moves it, so it only says when to count.
import { lstatSync, readdirSync, statfsSync, type Stats, statSync } from "node:fs";
import { join } from "node:path";
import { attempt } from "../../base/values.js";

/** The folders that a command may write, by file system, as they were at its start. */
export interface Disks {
  readonly since: number;
  readonly disks: readonly { readonly folders: readonly string[]; readonly space: Space }[];
}

/** In megabytes. */
interface Space {
  readonly free: number;
  /** With `ENTRY_MB` for each file that may still be made, so that empty files move it too. */
  readonly room: number;
  /** What is left to the user. */
  readonly reserve: number;
}

const MB = 2 ** 20;
const ENTRY_MB = 4096 / MB;
/** Even on a disk that is nearly full, a command may write this much, and so can still tidy up. */
const ALWAYS_MB = 4;

export function spaceOf(folder: string): Space {
  const { bavail, blocks, bsize, ffree } = statfsSync(folder);
  const free = (bavail * bsize) / MB;
  return {
    free,
    room: free + Math.min(ffree, 2 ** 40) * ENTRY_MB,
    reserve: Math.min(1024, (blocks * bsize) / MB / 10),
  };
}

export function disksOf(folders: readonly string[]): Disks {
  const outermost = [...new Set(folders)].filter((path) => !folders.some((other) => path.startsWith(`${other}/`)));
  const devices = outermost.map((folder) => statSync(folder).dev);
  const disks = [...new Set(devices)].map((device) => outermost.filter((_, index) => devices[index] === device));
  // A file's clock is coarser than this one.
  return { since: Date.now() - 20, disks: disks.map((folders) => ({ folders, space: spaceOf(folders[0]) })) };
}

/** Returns a test of whether the command has written more than `mostMB`, or is taking the last of a disk. */
export function watchDisks({ since, disks }: Disks, mostMB: number): (pids: readonly number[]) => boolean {
  const states = disks.map(({ folders, space }) => ({ folders, room: space.room, counted: 0, atMost: 0 }));
  return (pids) =>
    mostMB < Infinity &&
    states.some((state) => {
      const space = attempt(() => spaceOf(state.folders[0]));
      if (!space) return false;
      state.atMost += Math.max(0, state.room - space.room);
      state.room = space.room;
      const allowed = space.free < space.reserve ? Math.min(mostMB, ALWAYS_MB) : mostMB;
      if (state.atMost <= Math.max(allowed, state.counted + allowed / 32)) return false;
      state.counted = state.atMost = Math.min(state.atMost, writtenMB(state.folders, since, pids));
      return state.counted > allowed;
    });
}

/** The files that have changed since then, with those that are deleted but still open. */
function writtenMB(folders: readonly string[], since: number, pids: readonly number[]): number {
  const sizes = new Map<number, number>();
  const count = ({ ino, blocks, ctimeMs }: Stats): unknown =>
    ctimeMs >= since && sizes.set(ino, Math.max(ENTRY_MB, (blocks * 512) / MB));
  const inside = (folder: string): string[] =>
    (attempt(() => readdirSync(folder)) ?? []).map((name) => join(folder, name));
  const paths = [...folders];
  for (const path of paths) {
    const stats = attempt(() => lstatSync(path));
    if (stats) count(stats);
    // What cannot be listed may hold anything.
    if (stats?.isDirectory() && stats.ctimeMs >= since && (stats.mode & 0o500) !== 0o500) return Infinity;
    if (stats?.isDirectory()) for (const inner of inside(path)) paths.push(inner);
  }
  for (const descriptor of pids.flatMap((pid) => inside(`/proc/${pid}/fd`))) {
    const stats = attempt(() => statSync(descriptor));
    if (stats?.isFile() && stats.nlink === 0) count(stats);
  }
  return [...sizes.values()].reduce((sum, size) => sum + size, 0);
}
