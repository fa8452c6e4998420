// The part of PSRO that runs in the sandbox, beside a meta-solver that nobody has read.
import { type PsroJob, type PsroRecord, runPsro } from "./loop.js";
import { InvalidMetaSolver } from "./meta-game.js";
import type { MetaSolverModule } from "./meta-solver.js";

export type HarnessReply = PsroRecord | { readonly invalid: string };

export function run(module: MetaSolverModule, job: PsroJob): HarnessReply {
  try {
    return runPsro(module, job);
  } catch (error) {
    if (error instanceof InvalidMetaSolver) return { invalid: error.message };
    throw error;
  }
}
