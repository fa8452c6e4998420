// Runs in a thread of its own, so that limits hold while the caller's thread is busy.
import { parentPort } from "node:worker_threads";
import { type Disks, watchDisks } from "./disk.js";
import { type CommandLimits, THREADS_PER_PROCESS } from "../profile.js";
import { HAS_PROC, measureTree, unsharedMB } from "./tree.js";
import { killTree } from "./guard.js";

/** A tree to watch, with memory that both threads share. */
export interface Watched {
  readonly pid: number;
  readonly limits: CommandLimits;
  readonly ownProcesses: number;
  readonly disks: Disks;
  readonly cells: Int32Array;
}

/** The cells: the verdict, and times in milliseconds. The caller writes `ended`, `waiting` and `idle`. */
export const CELL = { verdict: 0, ended: 1, waiting: 2, cpu: 3, asleep: 4, idle: 5 } as const;
export const VERDICTS = [undefined, "seconds", "activeSeconds", "memoryMB", "processes", "diskMB"] as const;

export const POLL_MS = HAS_PROC ? 20 : 200;
/** A longer gap between two looks means that the machine slept, which is not the command's doing. */
const LONGEST_GAP_MS = 2000;

export function serve(): void {
  parentPort!.on("message", watch);
}

function watch({ pid, limits, ownProcesses, disks, cells }: Watched): void {
  let [last, elapsed, idle, awaited] = [performance.now(), 0, 0, 0];
  const most = limits.processes + ownProcesses;
  const fillsDisk = watchDisks(disks, limits.diskMB);
  const look = () => {
    if (Atomics.load(cells, CELL.ended)) return;
    const now = performance.now();
    const gap = Math.min(now - last, LONGEST_GAP_MS);
    [last, elapsed] = [now, elapsed + gap];
    const usage = measureTree(pid, most);
    cells[CELL.cpu] = Math.max(cells[CELL.cpu], usage.cpuSeconds * 1000);
    // While the caller's thread is busy, a sleeping command may only be waiting for it to read or write.
    const unhindered = cells[CELL.idle] - idle;
    idle += unhindered;
    if (!usage.busy && !cells[CELL.waiting]) cells[CELL.asleep] += Math.min(unhindered, 2 * POLL_MS);
    if (!cells[CELL.waiting]) awaited += Math.min(unhindered, LONGEST_GAP_MS);
    // The time of children that nobody waits for is lost when they end, so the clock is the last resort.
    const overdue = awaited > (30 + 20 * limits.activeSeconds) * 1000;
    const passed = {
      seconds: elapsed > limits.seconds * 1000,
      activeSeconds: overdue || cells[CELL.cpu] + cells[CELL.asleep] > limits.activeSeconds * 1000,
      memoryMB: usage.memoryMB > limits.memoryMB && unsharedMB(usage) > limits.memoryMB,
      processes: usage.pids.length > most || usage.threads > most * THREADS_PER_PROCESS,
      diskMB: fillsDisk(usage.pids),
    };
    const verdict = VERDICTS.findIndex((name) => name && passed[name]);
    if (verdict < 0) return void setTimeout(look, POLL_MS);
    if (Atomics.load(cells, CELL.ended)) return;
    Atomics.store(cells, CELL.verdict, verdict);
    killTree(pid, usage.pids);
  };
  setTimeout(look, POLL_MS);
}
