import { readdirSync, readFileSync } from "node:fs";

/** Linux reports CPU time in hundredths of a second. */
const TICKS = 100;

/** The CPU time of a process and all its descendants, living or waited for, in seconds. NaN where there is no /proc. */
export function treeCpuSeconds(root = process.pid): number {
  if (process.platform !== "linux") return NaN;
  const processes = readdirSync("/proc").flatMap((name) => (/^\d+$/.test(name) ? (statOf(Number(name)) ?? []) : []));
  const total = (pid: number): number =>
    processes.reduce(
      (sum, each) => sum + (each.pid === pid ? each.ticks : each.parent === pid ? total(each.pid) : 0),
      0,
    );
  return total(root) / TICKS;
}

function statOf(pid: number): { pid: number; parent: number; ticks: number } | undefined {
  try {
    const text = readFileSync(`/proc/${pid}/stat`, "utf8");
    // The fields after the command's name, which may hold spaces: state, parent, …, then four times from the twelfth.
    const fields = text
      .slice(text.lastIndexOf(")") + 2)
      .split(" ")
      .map(Number);
    return { pid, parent: fields[1], ticks: fields.slice(11, 15).reduce((a, b) => a + b) };
  } catch {
    // It has ended since the folder was listed.
    return undefined;
  }
}
