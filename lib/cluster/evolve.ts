// The public `evolve` and `openRun`: those of evolution/, with the executor that the option `redis` needs.
import * as local from "../evolution/evolve.js";
import type { EvolveOptions } from "../evolution/options.js";
import type { Run, RunReader } from "../evolution/run.js";
import type { Task } from "../evolution/task/task.js";
import { clusterExecutor } from "./executor.js";

/** Starts a run of `task` in `options.dir`, or reopens the run that is there. It makes no generation yet. */
export function evolve(task: Task, options: EvolveOptions): Promise<Run> {
  return local.evolve(task, options, clusterExecutor);
}

/** Reads the run in `dir`, live or finished, without its task. */
export function openRun(dir: string): Promise<RunReader> {
  return local.openRun(dir, clusterExecutor);
}
