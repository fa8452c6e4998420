import { Invalid, list, type Problem, table, whole } from "./problem.js";

/** A cluster and the jobs that come to it, in whole units. */
export interface Workload {
  /** Each as [cpu, memory]. */
  readonly machines: readonly (readonly number[])[];
  /** Each as [arrival, duration, cpu, memory], in order of arrival. */
  readonly jobs: readonly (readonly number[])[];
}

export interface Schedule extends Workload {
  /** The machine on which each job starts at its arrival, or −1 if it is turned away. */
  readonly placements: readonly number[];
}

const MAX_MACHINES = 1000;
const MAX_JOBS = 100_000;

export const scheduling: Problem<Schedule> = {
  direction: "max",
  measure: "requested work that was run, in per cent",
  read(fields) {
    const amount = (value: unknown, name: string): number => whole(value, name, 0, 100_000);
    const machines = table(fields.machines, "machines", { least: 1, most: MAX_MACHINES, width: 2 }, amount);
    const jobs = table(fields.jobs, "jobs", { least: 1, most: MAX_JOBS, width: 4 }, amount);
    const placements = list(fields.placements, "placements", jobs.length, jobs.length);
    return {
      machines,
      jobs,
      placements: placements.map((x, i) => whole(x, `placements[${i}]`, -1, machines.length - 1)),
    };
  },
  /** Work is the mean of two shares: of the cpu time asked for, and of the memory time. */
  check({ machines, jobs, placements }) {
    const running = machines.map((): (readonly number[])[] => []);
    const [asked, run] = [
      [0, 0],
      [0, 0],
    ];
    for (const [i, job] of jobs.entries()) {
      const [arrival, duration, ...needs] = job;
      if (i > 0 && arrival < jobs[i - 1][0]) throw new Invalid(`job ${i} arrives before job ${i - 1}`);
      if (Math.min(duration, ...needs) === 0) throw new Invalid(`job ${i} needs no time, no cpu or no memory`);
      for (const k of [0, 1]) asked[k] += duration * needs[k];
      const at = placements[i];
      if (at < 0) continue;
      running[at] = [...running[at].filter(([start, length]) => start + length > arrival), job];
      if (running[at].length > 1000) throw new Invalid(`machine ${at} runs over 1000 jobs at once, the limit`);
      for (const [k, name] of ["cpu", "memory"].entries()) {
        const used = running[at].reduce((total, other) => total + other[2 + k], 0);
        if (used > machines[at][k])
          throw new Invalid(`job ${i} brings machine ${at} to ${used} ${name}, over its ${machines[at][k]}`);
        run[k] += duration * needs[k];
      }
    }
    return { value: 50 * (run[0] / asked[0] + run[1] / asked[1]) };
  },
};
