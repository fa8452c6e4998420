// The entry point of the threads that thread.ts starts.
import { parentPort, workerData } from "node:worker_threads";
import { findGame } from "./catalogue.js";
import { CfrSolver } from "./cfr.js";
import { compileGame } from "./tree/compile.js";
import { gambitPath, readGambit } from "./formats/gambit.js";
import type { Game } from "./tree/game.js";
import type { HarnessJob } from "./harness.js";
import type { PsroJob, PsroRecord } from "./psro/loop.js";
import { findRule } from "./rules.js";
import { type Trace, trace } from "./trace.js";

const jobs = {
  async compile(game: string): Promise<Game> {
    return compileGame(gambitPath(game) ? readGambit(game) : findGame(game));
  },
  async solve({ job, rule, stops }: { job: HarnessJob; rule: string; stops: readonly number[] }): Promise<Trace> {
    const solver = new CfrSolver(job.form, new WebAssembly.Module(job.kernel), findRule(rule).module, job);
    return trace(job.form, stops, async (until) => {
      solver.runUntil(until);
      return solver.averageWeights();
    });
  },
  async psro({ job, solver }: { job: PsroJob; solver: string }): Promise<PsroRecord> {
    // Loaded here, so that the other jobs start no slower.
    const [{ runPsro }, { findMetaSolver }] = await Promise.all([
      import("./psro/loop.js"),
      import("./psro/meta-solvers.js"),
    ]);
    return runPsro(await findMetaSolver(solver).load(), job);
  },
};

export type Jobs = typeof jobs;

// A rejection is left unhandled, which makes it the thread's error event.
void jobs[workerData.name as keyof Jobs](workerData.input).then((result) => {
  // A large game's arrays are moved, as copying them would double their memory.
  const arrays = "form" in result ? Object.values(result.form).filter(ArrayBuffer.isView) : [];
  const buffers = arrays.map((array) => array.buffer as ArrayBuffer);
  parentPort?.postMessage(result, buffers);
});
