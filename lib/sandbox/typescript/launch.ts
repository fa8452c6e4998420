import { type ChildProcess, spawn } from "node:child_process";
import { BOOTSTRAP } from "../bundle.js";
import { bubblewrapCommand } from "./isolation.js";
import { killTree, spawnGuarded } from "../process/guard.js";
import type { Isolation } from "../program.js";

/** The descriptor on which bubblewrap reports the id of the process inside it. */
export const INFO_FD = 4;

/** The worker's own share of the heap, in megabytes. */
const OWN_HEAP_MB = 32;

/** Starts a worker's process as the leader of a new process group. */
export function launch(isolation: Isolation, memoryMB: number): ChildProcess {
  const flags = [
    process.allowedNodeEnvironmentFlags.has("--permission") ? "--permission" : "--experimental-permission",
    "--disallow-code-generation-from-strings",
    "--no-warnings",
    "--expose-gc",
    `--max-old-space-size=${Math.ceil(memoryMB) + OWN_HEAP_MB}`,
    "--max-semi-space-size=16",
    // Workers already fill the cores, so a helper thread only leaves hot code waiting, unoptimised, for its turn.
    "--no-concurrent-recompilation",
    "--single-threaded-gc",
    ...["-e", BOOTSTRAP],
  ];
  const env = { TZ: "UTC", LD_LIBRARY_PATH: process.env.LD_LIBRARY_PATH };
  // Windows has no such shell, and itself ends a child that is not detached along with its parent.
  if (process.platform === "win32") return spawn(process.execPath, flags, { env, windowsHide: true });
  const wrapper = isolation === "bubblewrap" ? [...bubblewrapCommand(), "--info-fd", String(INFO_FD)] : [];
  // This holds on Linux while the parent is too busy to watch. Thread stacks and V8's code space count as data too.
  const ulimit = `-d ${Math.ceil(2 * memoryMB + 1024) * 1024}`;
  const pipes = [0, 1, 2, ...(wrapper.length ? [INFO_FD] : [])];
  return spawnGuarded([...wrapper, process.execPath, ...flags], { env, cwd: "/", pipes, ulimit });
}

export function killGroup(child: ChildProcess): void {
  if (process.platform === "win32") child.kill("SIGKILL");
  else if (child.pid) killTree(child.pid);
}
