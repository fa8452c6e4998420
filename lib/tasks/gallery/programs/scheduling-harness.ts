interface Heuristic {
  priority(cpu: number, memory: number, freeCpu: number, freeMemory: number): number;
}

interface Cluster {
  machines: number;
  /** A machine's cpu and its memory. */
  capacity: number;
  /** Four numbers for each job: arrival, duration, cpu, memory. */
  jobs: Int32Array;
}

/** The machine of each job, or −1 where none has room. The heuristic sees neither durations nor later jobs. */
export function simulate({ priority }: Heuristic, { machines, capacity, jobs }: Cluster): Int32Array {
  if (typeof priority !== "function") throw new Error("the program must export a function priority");
  const freeCpu = new Int32Array(machines).fill(capacity);
  const freeMemory = freeCpu.slice();
  const placements = new Int32Array(jobs.length / 4).fill(-1);
  const endOf = (job: number): number => jobs[4 * job] + jobs[4 * job + 1];
  const byEnd = Int32Array.from(placements.keys()).sort((a, b) => endOf(a) - endOf(b));
  function hold(job: number, sign: number): void {
    if (placements[job] < 0) return;
    freeCpu[placements[job]] -= sign * jobs[4 * job + 2];
    freeMemory[placements[job]] -= sign * jobs[4 * job + 3];
  }
  for (let job = 0, ended = 0; job < placements.length; job++) {
    while (endOf(byEnd[ended]) <= jobs[4 * job]) hold(byEnd[ended++], -1);
    const cpu = jobs[4 * job + 2];
    const memory = jobs[4 * job + 3];
    let highest = -Infinity;
    for (let k = 0; k < machines; k++) {
      if (freeCpu[k] < cpu || freeMemory[k] < memory) continue;
      const value = priority(cpu / capacity, memory / capacity, freeCpu[k] / capacity, freeMemory[k] / capacity);
      if (typeof value !== "number" || value !== value) throw new Error(`the priority of job ${job} is not a number`);
      if (placements[job] >= 0 && value <= highest) continue;
      placements[job] = k;
      highest = value;
    }
    hold(job, 1);
  }
  return placements;
}
