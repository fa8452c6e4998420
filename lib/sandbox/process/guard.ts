import { type ChildProcess, spawn, type SpawnOptions } from "node:child_process";
import { onlyPipes } from "./descriptors.js";

export const GUARD_FD = 9;

/** Leaves a shell waiting on a descriptor that closes however the parent dies. It then cleans up and kills the group. */
const GUARD = `ulimit -c 0; [ -z "$1" ] || ulimit $1 2>/dev/null; cleanup=$2; shift 2
( (trap '' HUP INT TERM; read -r _ <&9; kill -s KILL $$; eval "$cleanup"; kill -s KILL 0
  ) >/dev/null 2>&1 3>&- 4>&- 5>&- 6>&- 8>&- & )
exec "$@" 9<&-`;

interface Guard extends Pick<SpawnOptions, "env" | "cwd"> {
  /** The descriptors that are pipes. Default: the standard three. */
  readonly pipes?: readonly number[];
  /** One limit, such as `-f 1024`. */
  readonly ulimit?: string;
  /** Commands to run if this process dies first. */
  readonly cleanUps?: readonly (readonly string[] | undefined)[];
}

/** Starts a command as the leader of a process group that does not outlive this process. */
export function spawnGuarded(argv: readonly string[], guard: Guard): ChildProcess {
  const { env, cwd, pipes = [0, 1, 2], ulimit = "", cleanUps = [] } = guard;
  const quoted = (words: readonly string[] = []) => words.map((word) => `'${word.replaceAll("'", "'\\''")}'`).join(" ");
  const words = ["-c", GUARD, "evosage-sandbox", ulimit, cleanUps.map(quoted).join("\n"), ...argv];
  const child = spawn("/bin/sh", words, { env, cwd, detached: true, stdio: onlyPipes([...pipes, GUARD_FD]) });
  // A command need not read what it is sent.
  for (const stream of child.stdio) stream?.on("error", () => {});
  return child;
}

/** The group holds a sandbox's process 1, whose end is the end of all. Without one, some may have left the group. */
export function killTree(group: number, pids: readonly number[] = []): void {
  for (const pid of [-group, ...pids]) {
    try {
      process.kill(pid, "SIGKILL");
    } catch {
      // It has already ended.
    }
  }
}
