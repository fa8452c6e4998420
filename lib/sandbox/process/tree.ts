import { spawnSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { attempt } from "../../base/values.js";

/** What a process and its descendants use, seen from outside. */
export interface TreeUsage {
  readonly pids: readonly number[];
  readonly threads: number;
  /** With that of the descendants that have ended. */
  readonly cpuSeconds: number;
  /** A page that several processes share is counted for each of them. */
  readonly memoryMB: number;
  /** Whether any thread runs, or waits for a processor or a disk. */
  readonly busy: boolean;
}

export const HAS_PROC: boolean = existsSync(`/proc/self/task/${process.pid}/children`);

/** Stops looking once it has found more than `most` processes. */
export function measureTree(root: number, most = Infinity): TreeUsage {
  if (!HAS_PROC) return measureTreeWithPs(root);
  const pids = [root];
  let [threads, ticks, kilobytes, busy] = [0, 0, 0, false];
  for (const pid of pids) {
    if (pids.length > most) break;
    ticks += statFields(`/proc/${pid}`)
      .slice(11, 15)
      .reduce((sum, field) => sum + Number(field), 0);
    let own = 0;
    for (const thread of list(`/proc/${pid}/task`)) {
      const folder = `/proc/${pid}/task/${thread}`;
      threads++;
      busy ||= /[RD]/.test(statFields(folder)[0]);
      // A process whose first thread has ended reports its memory only through the others.
      own ||= sum(read(`${folder}/status`), /^(?:RssAnon|RssShmem|VmSwap):\s*(\d+)/gm);
      for (const child of read(`${folder}/children`).match(/\d+/g) ?? []) pids.push(Number(child));
    }
    kilobytes += own;
  }
  return { pids, threads, cpuSeconds: ticks / 100, memoryMB: kilobytes / 1024, busy };
}

/** The tree's memory with shared pages counted once, as after a fork. Slower, so it only confirms an excess. */
export function unsharedMB({ pids, memoryMB }: TreeUsage): number {
  if (!HAS_PROC) return memoryMB;
  const shared = pids.map((pid) => {
    const rollup = read(`/proc/${pid}/smaps_rollup`);
    if (!rollup.includes("Pss_Anon")) return 0;
    return Math.max(0, sum(rollup, /^Anonymous:\s*(\d+)/gm) - sum(rollup, /^Pss_Anon:\s*(\d+)/gm));
  });
  // Measured again, since a process that has ended meanwhile shares nothing and holds nothing.
  const now = Math.min(memoryMB, measureTree(pids[0]).memoryMB);
  return now - shared.reduce((a, b) => a + b, 0) / 1024;
}

/** Counts the root's descendants and its process group. */
export function measureTreeWithPs(root: number): TreeUsage {
  const columns = ["pid", "ppid", "pgid", "rss", "time", "state"].flatMap((name) => ["-o", `${name}=`]);
  const table = spawnSync("/bin/ps", ["-A", ...columns], { env: {}, encoding: "latin1" }).stdout ?? "";
  const rows = table.split("\n").map((line) => line.trim().split(/\s+/));
  const found = new Set(rows.filter(([pid, , group]) => Number(pid) === root || Number(group) === root));
  for (const [pid] of found) for (const row of rows) if (row[1] === pid) found.add(row);
  const total = (value: (row: string[]) => number) => [...found].reduce((sum, row) => sum + value(row), 0);
  return {
    pids: [...found].map(([pid]) => Number(pid)),
    threads: found.size,
    cpuSeconds: total((row) => row[4].split(":").reduce((sum, part) => sum * 60 + parseFloat(part), 0)),
    memoryMB: total((row) => Number(row[3])) / 1024,
    busy: [...found].some((row) => /^[RDU]/.test(row[5])),
  };
}

/** The fields after the program's name, which may itself hold spaces and brackets. */
function statFields(folder: string): string[] {
  const stat = read(`${folder}/stat`);
  return stat.slice(stat.lastIndexOf(")") + 2).split(" ");
}

function sum(text: string, pattern: RegExp): number {
  return [...text.matchAll(pattern)].reduce((total, match) => total + Number(match[1]), 0);
}

// A process may end at any moment, and then has nothing to count.
function read(path: string): string {
  return attempt(() => readFileSync(path, "latin1")) ?? "";
}

function list(path: string): string[] {
  return attempt(() => readdirSync(path)) ?? [];
}
