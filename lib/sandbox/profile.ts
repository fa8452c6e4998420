import { existsSync, realpathSync } from "node:fs";
import { dirname, isAbsolute } from "node:path";
import { isWithin } from "../base/files.js";
import type { Isolation } from "./program.js";

/** `seatbelt` is macOS's own sandbox, and `container` is Docker or Podman. With `none`, only the limits apply. */
export type OsIsolation = Exclude<Isolation, "process">;

/** A file or folder of this machine that a command may see. */
export interface Mount {
  /** An absolute path, which is also the path inside. */
  readonly path: string;
  /** Default false. */
  readonly write?: boolean;
  /** Another path inside. Only `bubblewrap` and `container` can do this; the other levels refuse it. */
  readonly at?: string;
  /** A file that is shown in place of this one. */
  readonly standIn?: string;
  /** Under `bubblewrap`, the command does not start unless what was mounted has this inode. */
  readonly inode?: string;
}

/** What a command and all its descendants may use together. `Infinity` lifts a limit. */
export interface CommandLimits {
  /** Wall-clock time, in seconds. Default 60 for `runCommand`, and none for `startCommand`. */
  readonly seconds: number;
  /** Processor time plus time spent asleep, in seconds, which a busy machine does not lengthen. Default: none. */
  readonly activeSeconds: number;
  /** Resident memory that no file backs, in megabytes; address space that is only reserved is free. Default 2048. */
  readonly memoryMB: number;
  /** Processes alive at once. Default 128. Each may have a few threads: see `THREADS_PER_PROCESS`. */
  readonly processes: number;
  /** Standard output and error together, in kilobytes. Default 1024 for `runCommand`, and none for `startCommand`. */
  readonly outputKB: number;
  /** The largest file that may be written, and the size of the private /tmp, in megabytes. Default 512. */
  readonly fileMB: number;
  /** What may be written to one disk, in megabytes; far less once it is nearly full. Default 1024. */
  readonly diskMB: number;
}

/** What a command may see and use. It always reads the system's folders, and has a temporary folder of its own. */
export interface Profile {
  readonly mounts: readonly Mount[];
  /** Real folders that the user works in. Their secret files are hidden, and what git would run is kept as it is. */
  readonly personal?: readonly string[];
  /** Files in those folders that are shown read-only, and with their text masked. */
  readonly masked?: { readonly paths: readonly string[]; mask(text: string): string };
  /** For git in those folders: settings by their keys, and a list of what to ignore. */
  readonly git?: { readonly settings: Readonly<Record<string, string>>; readonly ignored: string };
  /** Links to show, with their targets, in folders that are not mounted. Only `bubblewrap` makes them. */
  readonly links?: Readonly<Record<string, string>>;
  /** A mounted folder that is also shown, and worked in, at another path. Only for `bubblewrap`. */
  readonly moved?: { readonly from: string; readonly to: string };
  /** Default: the private temporary folder. */
  readonly cwd?: string;
  /** Nothing is inherited. `PATH`, `HOME`, `TMPDIR` and `LANG` have defaults. */
  readonly env?: Readonly<Record<string, string>>;
  /** Default false, which also cuts off this machine's loopback. */
  readonly network?: boolean;
  readonly limits?: Partial<CommandLimits>;
  /** Default: the level that works here. Where none does, the command is refused, as it is at `process`. */
  readonly isolation?: Isolation;
  /** How many more two-way pipes the command gets, as descriptors 3 and up. At most 4; default 0. */
  readonly pipes?: number;
}

/** How a back end starts a command. */
export interface Launch {
  readonly argv: readonly string[];
  readonly env: Readonly<Record<string, string | undefined>>;
  readonly cwd: string;
  /** Sent to descriptor 8, where other users cannot read it as they can a command line. */
  readonly options?: string;
  /** How many of the tree's processes belong to the back end. */
  readonly ownProcesses: number;
  /** The command is not in the tree, which is only a client. The back end itself limits memory, processes and files. */
  readonly isRemote?: boolean;
  /** A command that removes what the launch leaves behind. It runs however the command or its parent ends. */
  readonly cleanup?: readonly string[];
  /** The private temporary folder, if it is on a disk. */
  readonly temporary?: string;
}

/** Threads count against `processes` at this rate, since runtimes start several without being asked. */
export const THREADS_PER_PROCESS = 16;

export const SYSTEM_PATH = "/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin";

const DEFAULTS: CommandLimits = {
  seconds: Infinity,
  activeSeconds: Infinity,
  memoryMB: 2048,
  processes: 128,
  outputKB: Infinity,
  fileMB: 512,
  diskMB: 1024,
};

/** Refuses a profile that cannot be honoured, and returns its limits with the defaults filled in. */
export function checkProfile({ mounts, cwd, env = {}, limits = {}, pipes = 0 }: Profile): CommandLimits {
  for (const path of [cwd, ...mounts.flatMap(({ path, at }) => [path, at])]) {
    if (path !== undefined && (!isAbsolute(path) || path.includes("\0"))) {
      throw new Error(`A path in the sandbox must be absolute, not ${JSON.stringify(path)}.`);
    }
  }
  const missing = mounts.find(({ path }) => !existsSync(path));
  if (missing) throw new Error(`${missing.path} cannot be shown to the sandbox: it does not exist.`);
  for (const [name, value] of Object.entries(env)) {
    if (!/^[^=\0]+$/.test(name) || typeof value !== "string" || value.includes("\0")) {
      throw new Error(`The environment variable ${JSON.stringify(name)} needs a plain name and text as its value.`);
    }
  }
  if (![0, 1, 2, 3, 4].includes(pipes)) throw new RangeError(`pipes must be from 0 to 4, not ${pipes}.`);
  const given = Object.entries(limits).filter(([, value]) => value !== undefined);
  for (const [name, value] of given) {
    if (!(name in DEFAULTS)) throw new Error(`There is no limit "${name}". Use ${Object.keys(DEFAULTS).join(", ")}.`);
    if (!(value > 0)) throw new RangeError(`limits.${name} must be a positive number, not ${value}.`);
  }
  return { ...DEFAULTS, ...Object.fromEntries(given) };
}

/** The file limit as `ulimit -f` takes it, in blocks of 512 bytes. */
export function fileBlocks({ fileMB }: CommandLimits): string {
  return fileMB < Infinity ? String(Math.ceil(fileMB * 2048)) : "unlimited";
}

/** The whole environment of a command whose private folder is `temporary`. */
export function environment(profile: Profile, temporary: string): Record<string, string> {
  const LANG = process.platform === "darwin" ? "en_US.UTF-8" : "C.UTF-8";
  return { PATH: SYSTEM_PATH, HOME: temporary, TMPDIR: temporary, LANG, ...profile.env };
}

/**
 * Read-only mounts for paths that a user named, which may be links. Bubblewrap cannot mount upon a link that it
 * already shows, such as /usr/local/cuda, so there it shows what the link leads to.
 */
export function userMounts(paths: readonly string[], isolation: OsIsolation): Mount[] {
  const isShown = (path: string): boolean => ["/usr", ...paths].some((other) => path.startsWith(`${other}/`));
  return paths.map((path) => ({
    path: isolation === "bubblewrap" && isShown(path) && existsSync(path) ? realpathSync(path) : path,
  }));
}

/** The innermost mount that holds a path. Among equals it is the last. */
export function mountOf(mounts: readonly Mount[], path: string): Mount | undefined {
  const holders = mounts.filter((mount) => isWithin(mount.path, path));
  return holders.sort((a, b) => a.path.length - b.path.length).at(-1);
}

/**
 * Adds a mount for each folder between a writable mount and another inside it. A mount point cannot be renamed, so no
 * command can put a link in its place for the next command's mount to follow.
 */
export function pinned(mounts: readonly Mount[]): Mount[] {
  const pins = new Set<string>();
  for (const { path } of mounts) {
    const outer = mountOf(mounts, dirname(path));
    for (let folder = dirname(path); outer?.write && folder !== outer.path; folder = dirname(folder)) pins.add(folder);
  }
  return [...mounts, ...[...pins].map((path) => ({ path, write: true }))];
}

/** Parents before what is inside them, so that the more exact mount wins; among equals, the later one does. */
export function outermostFirst(mounts: readonly Mount[]): Mount[] {
  const depth = ({ path, at = path }: Mount) => at.split("/").filter(Boolean).length;
  return [...new Map(mounts.map((mount) => [mount.at ?? mount.path, mount])).values()].sort(
    (a, b) => depth(a) - depth(b),
  );
}
