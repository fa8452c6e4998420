// The part of the solver that runs in the sandbox, beside a rule that nobody has read.
import { CfrSolver, InvalidRule, type SolverSettings } from "./cfr.js";
import type { SequenceForm } from "./tree/game.js";
import type { RuleModule } from "./rule.js";

export interface HarnessJob extends SolverSettings {
  readonly form: SequenceForm;
  readonly kernel: Uint8Array<ArrayBuffer>;
  /**
   * First runs one iteration of a solve that is thrown away. The JIT then compiles the rule once for all games, where it
   * would compile it for the first game alone, and again for the rest. That pays if every solve is short.
   */
  readonly rehearse?: boolean;
}

export type HarnessReply = { readonly weights: Float64Array } | { readonly invalid: string };

let kernel: WebAssembly.Module | undefined;
let solver: CfrSolver;
let received: Record<string, Int32Array | Float64Array> = {};

/** Takes a part of one of the next game's arrays. */
export function receive(
  _rule: RuleModule,
  key: string,
  length: number,
  at: number,
  part: Int32Array | Float64Array,
): void {
  received[key] ??= part instanceof Int32Array ? new Int32Array(length) : new Float64Array(length);
  received[key].set(part, at);
}

/** Runs until `until` iterations are done: of a new solve if there is a job, and otherwise of the last one. */
export function solve(rule: RuleModule, job: HarnessJob | null, until: number): HarnessReply {
  try {
    if (job) {
      kernel ??= new WebAssembly.Module(job.kernel);
      const form = { ...job.form, ...received };
      received = {};
      if (job.rehearse) new CfrSolver(form, kernel, rule, job).runUntil(1);
      solver = new CfrSolver(form, kernel, rule, job);
    }
    solver.runUntil(until);
    return { weights: solver.averageWeights() };
  } catch (error) {
    if (error instanceof InvalidRule) return { invalid: error.message };
    throw error;
  }
}
