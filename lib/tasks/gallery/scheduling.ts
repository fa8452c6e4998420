import { z } from "zod";
import { parseOptions } from "../../base/options.js";
import { Random } from "../../base/random.js";
import type { Evaluator, Task } from "../../evolution/task/task.js";
import { defineTask } from "../../evolution/define-task.js";
import { type InitialOption, initialOption, judge, programText } from "./sources.js";
import { scheduling as problem, type Workload } from "./verify/scheduling.js";

const MACHINES = 20;
const CAPACITY = 100;
const JOBS = 3000;
const MEAN_DURATION = 500;
/** Arrivals are this far apart on average, which asks for about 95% of the cluster. */
const MEAN_GAP = 5.3;

/** The ranges of cpu and of memory for jobs that need mostly cpu, mostly memory, and both. */
const KINDS = [
  [20, 45, 2, 12],
  [2, 12, 20, 45],
  [8, 32, 8, 32],
];

const baseline = (value: string): string =>
  `export function priority(cpu: number, memory: number, freeCpu: number, freeMemory: number): number {\n  return ${value};\n}\n`;

/** The task of placing jobs on a simulated cluster so that little cpu or memory is stranded. */
export function scheduling(options: InitialOption = {}): Task {
  const { initial } = parseOptions(z.strictObject(initialOption), options, "tasks.scheduling");
  const bestFit = programText("scheduling");
  return defineTask({
    name: "scheduling",
    goal:
      `Improve this heuristic for placing jobs on ${MACHINES} busy machines. Each job starts at once on the machine of ` +
      "highest priority among those with enough free cpu and memory, or is turned away if there is none. The score " +
      "is the percentage of the requested work that is run. Cpu is stranded on a machine without memory, and the reverse.",
    initial: initial ?? bestFit,
    evaluate: simulateOn(workload("train")),
    heldOut: simulateOn(workload("held-out")),
    baselines: {
      "first fit": baseline("0"),
      "best fit": bestFit,
      // The formula of figure 6 in arXiv 2506.13131, which was evolved for Google's workloads and not for these.
      AlphaEvolve: baseline(
        "-(cpu / freeCpu + memory / freeMemory + (cpu * freeMemory) / (memory * freeCpu) + (memory * freeCpu) / (cpu * freeMemory))",
      ),
    },
    harness: programText("scheduling-harness"),
    options: { initial },
    recheck: "reopen",
  });
}

function workload(part: string): Workload {
  const random = new Random("scheduling", part);
  const exponential = (mean: number): number => -mean * Math.log(1 - random.next());
  const between = (least: number, most: number): number => least + random.int(most - least + 1);
  let time = 0;
  const jobs = Array.from({ length: JOBS }, () => {
    const [a, b, c, d] = random.pick(KINDS);
    return [
      Math.floor((time += exponential(MEAN_GAP))),
      1 + Math.floor(exponential(MEAN_DURATION)),
      between(a, b),
      between(c, d),
    ];
  });
  return { machines: Array.from({ length: MACHINES }, () => [CAPACITY, CAPACITY]), jobs };
}

function simulateOn({ machines, jobs }: Workload): Evaluator {
  const cluster = { machines: MACHINES, capacity: CAPACITY, jobs: Int32Array.from(jobs.flat()) };
  return async (program) => {
    const placements = Array.from(await program.call<Int32Array>("simulate", cluster));
    const { value } = judge(() => problem.check({ machines, jobs, placements }));
    const turnedAway = placements.filter((machine) => machine < 0).length;
    return {
      score: value,
      metrics: { turnedAway },
      feedback: `It ran ${value.toFixed(2)}% of the work, and turned away ${turnedAway} of ${JOBS} jobs.`,
      artifact: { problem: "scheduling", machines, jobs, placements },
    };
  };
}
