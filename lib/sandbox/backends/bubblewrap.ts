import { lstatSync, readlinkSync } from "node:fs";
import { release } from "node:os";
import { join, relative } from "node:path";
import { isWithin } from "../../base/files.js";
import { sourcePath } from "../bundle.js";
import { probeBubblewrap, type Trial } from "./probe.js";
import {
  type CommandLimits,
  environment,
  type Launch,
  type Mount,
  mountOf,
  outermostFirst,
  type Profile,
  SYSTEM_PATH,
  THREADS_PER_PROCESS,
} from "../profile.js";
import { which } from "../which.js";

/** Folders on some systems, and links into /usr on others. */
const ROOTS = ["/bin", "/sbin", "/lib", "/lib32", "/lib64"];
const SYSTEM = [
  ...["/usr", "/nix/store", "/gnu/store", "/sys/devices/system/cpu"],
  ...["/etc/alternatives", "/etc/ld.so.cache", "/etc/ld.so.conf", "/etc/ld.so.conf.d", "/etc/fonts"],
];
const NETWORK = ["/etc/resolv.conf", "/etc/hosts", "/etc/nsswitch.conf", "/etc/ssl/certs", "/etc/pki/tls/certs"];
/** Without the network a command still has a loopback of its own. This names it, and none of the machine's hosts. */
const OWN_LOOPBACK = ["--ro-bind-try", sourcePath("backends/hosts"), "/etc/hosts"];

let trial: Trial | undefined;

/** Why bubblewrap does not work here, if it does not. */
export function bubblewrapProblem(): string | undefined {
  return tryBubblewrap().problem;
}

export function inBubblewrap(argv: readonly string[], profile: Profile, limits: CommandLimits): Launch {
  const { bwrap, sizes } = tryBubblewrap();
  const size = sizes && limits.fileMB < Infinity ? ["--size", String(Math.ceil(limits.fileMB * 2 ** 20))] : [];
  const options = [
    ...baseOptions(),
    ...(profile.network ? ["--share-net", ...NETWORK.flatMap(readable)] : OWN_LOOPBACK),
    ...["/tmp", "/dev/shm"].flatMap((path) => [...size, "--tmpfs", path]),
    ...outermostFirst([...movedMounts(profile), ...profile.mounts]).flatMap(({ path, write, at, standIn }) => [
      write ? "--bind" : "--ro-bind",
      standIn ?? path,
      at ?? path,
    ]),
    ...linksOf(profile).flatMap(([path, target]) => ["--symlink", target, path]),
    // Both are memory that no limit would count.
    ...["--remount-ro", "/dev", "--remount-ro", "/"],
    ...["--chdir", movedPath(profile, profile.cwd ?? "/tmp")],
    ...Object.entries(environment(profile, "/tmp")).flatMap((pair) => ["--setenv", ...pair]),
  ];
  return {
    argv: [bwrap, "--args", "8", "--", ...taskCeiling(limits), ...inodeCheck(profile), ...argv],
    options: options.map((option) => `${option}\0`).join(""),
    env: {},
    cwd: "/",
    ownProcesses: 2,
  };
}

function movedPath({ moved }: Profile, path: string): string {
  return moved && isWithin(moved.from, path) ? join(moved.to, relative(moved.from, path)) : path;
}

function movedMounts(profile: Profile): Mount[] {
  return profile.mounts
    .map((mount) => ({ ...mount, at: movedPath(profile, mount.path) }))
    .filter(({ path, at }) => at !== path);
}

const linksOf = ({ links = {}, mounts }: Profile): [string, string][] =>
  Object.entries(links).filter(([path]) => !mountOf(mounts, path));

/** Another command may swap a folder for a link just before it is mounted. That can only be seen from inside. */
function inodeCheck({ mounts }: Profile): string[] {
  const checked = mounts.filter(({ inode }) => inode);
  const script = `[ "$(echo $(stat -c %i -- "\${@:2:$1}"))" = "$0" ] || { echo "A mount was replaced." >&2; exit 126; }
shift $(($1 + 1)); exec "$@"`;
  const words = [checked.map(({ inode }) => inode).join(" "), `${checked.length}`, ...checked.map(({ path }) => path)];
  return checked.length > 0 ? ["bash", "-c", script, ...words] : [];
}

/**
 * The kernel's own ceiling, just above where the watcher steps in. It does not bind root, and before Linux 5.14 it
 * would count the user's processes outside the sandbox too.
 */
export function mostTasks({ processes }: CommandLimits): number | undefined {
  const [major, minor] = release().split(".").map(Number);
  if (processes > 1024 || process.getuid?.() === 0 || major * 100 + minor < 514) return undefined;
  return Math.ceil(processes + 4) * THREADS_PER_PROCESS;
}

function taskCeiling(limits: CommandLimits): string[] {
  const [prlimit, most] = [which("prlimit", SYSTEM_PATH), mostTasks(limits)];
  return prlimit && most ? [prlimit, `--nproc=${most}`, "--"] : [];
}

const readable = (path: string) => ["--ro-bind-try", path, path];

/** No `--new-session`: the command has a session without a terminal already, and its process 1 stays in our group. */
function baseOptions(): string[] {
  const isLink = (path: string) => lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink();
  return [
    ...["--unshare-all", "--die-with-parent", "--cap-drop", "ALL", "--proc", "/proc", "--dev", "/dev"],
    // Root needs no capability to change the kernel's settings there.
    ...(process.getuid?.() === 0 ? readable("/proc/sys") : []),
    ...SYSTEM.flatMap(readable),
    ...ROOTS.flatMap((path) => (isLink(path) ? ["--symlink", readlinkSync(path), path] : readable(path))),
  ];
}

function tryBubblewrap(): Trial {
  return (trial ??= probeBubblewrap([...baseOptions(), "/bin/sh", "-c", ":"]));
}
