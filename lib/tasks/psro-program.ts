import { DEFAULT_LIMITS, type Limits, type Program, ProgramError } from "../sandbox/program.js";
import type { HarnessReply } from "../solver/psro/harness.js";
import type { PsroJob, PsroRecord } from "../solver/psro/loop.js";

/** The sandbox's limits, with memory for the game and the populations. */
export function psroLimits(nodes: number, epochs: number, seconds: number): Partial<Limits> {
  return { seconds, memoryMB: DEFAULT_LIMITS.memoryMB + Math.min(1024, Math.ceil(1e-6 * nodes * (200 + epochs))) };
}

/** Runs PSRO with a meta-solver that is loaded beside `psroHarness`. */
export async function runProgram(program: Program, job: PsroJob): Promise<PsroRecord> {
  const reply = await program.call<HarnessReply>("run", job);
  if ("invalid" in reply) throw new ProgramError("invalid", reply.invalid);
  return reply;
}
