import { type Program, ProgramError, type Source } from "../sandbox/program.js";
import { InvalidRule, type SolverSettings } from "../solver/cfr.js";
import type { SequenceForm } from "../solver/game.js";
import type { HarnessJob, HarnessReply } from "../solver/harness.js";
import { kernelBinary, readSource } from "../solver/sources.js";
import { type Trace, trace } from "../solver/trace.js";

/** The library's own solver loop, as text for the sandbox. */
export function solverHarness(): Source {
  const paths = ["harness.ts", "cfr.ts", "kernel.ts"];
  return { entry: paths[0], files: Object.fromEntries(paths.map((path) => [path, readSource(path)])) };
}

/** Solves a game with a rule that is loaded beside `solverHarness`. The policy is checked and assessed out here. */
export async function traceProgram(
  program: Program,
  form: SequenceForm,
  settings: SolverSettings,
  stops: readonly number[],
): Promise<Trace> {
  const job: HarnessJob = { ...settings, form, kernel: await kernelBinary() };
  const advance = async (job: HarnessJob | null, until: number): Promise<Float64Array> => {
    const reply = await program.call<HarnessReply>("solve", job, until);
    if ("invalid" in reply) throw new InvalidRule(reply.invalid);
    return reply.weights;
  };
  try {
    // The game goes over in a call of its own, so that copying it does not count as solving.
    await advance(job, 0);
    return await trace(form, stops, (until) => advance(null, until));
  } catch (error) {
    throw error instanceof InvalidRule ? new ProgramError("invalid", error.message) : error;
  }
}
