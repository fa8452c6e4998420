import { type ChildProcess, execFile, spawn } from "node:child_process";
import { readFileSync } from "node:fs";
import { BOOTSTRAP } from "../bundle.js";
import { bubblewrapCommand } from "./isolation.js";
import { onlyPipes } from "../process/descriptors.js";
import type { Isolation } from "../program.js";

/** The descriptor on which bubblewrap reports the id of the process inside it. */
export const INFO_FD = 4;

/** The worker's own share of the heap, in megabytes. */
const OWN_HEAP_MB = 32;

/**
 * Leaves a shell waiting on descriptor 3, which closes however the parent dies, to kill the process group. The data
 * limit, in kilobytes, holds on Linux while the parent is too busy to watch the worker's memory.
 */
const GUARD = `ulimit -c 0; ulimit -d "$1" 2>/dev/null; shift
(read -r _ <&3; kill -s KILL 0) >/dev/null 2>&1 4>&- &
exec "$@" 3<&-`;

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
  // Thread stacks and V8's code space count as data, though hardly any of them is ever used.
  const dataKB = Math.ceil(2 * memoryMB + 1024) * 1024;
  return spawn("/bin/sh", ["-c", GUARD, "evosage-sandbox", String(dataKB), ...wrapper, process.execPath, ...flags], {
    env,
    cwd: "/",
    detached: true,
    stdio: onlyPipes([0, 1, 2, 3, ...(wrapper.length ? [INFO_FD] : [])]),
  });
}

export function killGroup(child: ChildProcess): void {
  try {
    if (process.platform === "win32") child.kill("SIGKILL");
    else if (child.pid) process.kill(-child.pid, "SIGKILL");
  } catch {
    // It has already ended.
  }
}

export interface Usage {
  readonly cpuSeconds: number;
  readonly residentMB: number;
}

/** How often to measure a busy worker, in milliseconds. Outside Linux each look starts a process. */
export const POLL_MS = process.platform === "linux" ? 50 : 200;

/** What a process has used, seen from outside; undefined if it is gone or the system does not say. */
export async function measure(pid: number): Promise<Usage | undefined> {
  if (process.platform !== "linux") return measureWithPs(pid);
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, "latin1");
    const [user, system] = stat.slice(stat.lastIndexOf(")")).split(" ").slice(12, 14).map(Number);
    const resident = /VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "latin1"));
    return { cpuSeconds: (user + system) / 100, residentMB: Number(resident?.[1] ?? 0) / 1024 };
  } catch {
    return undefined;
  }
}

export function measureWithPs(pid: number): Promise<Usage | undefined> {
  return new Promise((resolve) => {
    execFile("/bin/ps", ["-o", "time=", "-o", "rss=", "-p", String(pid)], { env: {} }, (error, output) => {
      if (error) return resolve(undefined);
      const [time, resident] = output.trim().split(/\s+/);
      const cpuSeconds = time.split(":").reduce((sum, part) => sum * 60 + Number(part), 0);
      resolve({ cpuSeconds, residentMB: Number(resident) / 1024 });
    });
  });
}
