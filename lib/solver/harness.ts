// The part of the solver that runs in the sandbox, beside a rule that nobody has read.
import { CfrSolver, InvalidRule, type SolverSettings } from "./cfr.js";
import type { SequenceForm } from "./game.js";
import type { RuleModule } from "./rule.js";

export interface HarnessJob extends SolverSettings {
  readonly form: SequenceForm;
  readonly kernel: Uint8Array<ArrayBuffer>;
}

export type HarnessReply = { readonly weights: Float64Array } | { readonly invalid: string };

let kernel: WebAssembly.Module | undefined;
let solver: CfrSolver;

/** Runs until `until` iterations are done: of a new solve if there is a job, and otherwise of the last one. */
export function solve(rule: RuleModule, job: HarnessJob | null, until: number): HarnessReply {
  try {
    if (job) solver = new CfrSolver(job.form, (kernel ??= new WebAssembly.Module(job.kernel)), rule, job);
    solver.runUntil(until);
    return { weights: solver.averageWeights() };
  } catch (error) {
    if (error instanceof InvalidRule) return { invalid: error.message };
    throw error;
  }
}
