import { DEFAULT_LIMITS, type Limits, type Program, ProgramError, type Source } from "../sandbox/program.js";
import { InvalidRule } from "../solver/cfr.js";
import type { SequenceForm } from "../solver/tree/game.js";
import type { HarnessJob, HarnessReply } from "../solver/harness.js";
import { kernelBinary, readSource } from "../solver/sources.js";
import { type Trace, trace } from "../solver/trace.js";

const PART_LENGTH = 500_000;

/** The library's own solver loop, as text for the sandbox. */
export function solverHarness(): Source {
  const paths = ["harness.ts", "cfr.ts", "kernel.ts", "readings.ts"];
  return { entry: paths[0], files: Object.fromEntries(paths.map((path) => [path, readSource(path)])) };
}

/** The sandbox's limits, raised for large solves: the time to about a hundred times what CFR+ takes. */
export function solverLimits(nodes: number, iterations: number): Partial<Limits> {
  return {
    seconds: Math.max(DEFAULT_LIMITS.seconds, Math.ceil(3e-7 * nodes * iterations)),
    memoryMB: Math.max(DEFAULT_LIMITS.memoryMB, Math.ceil(5e-4 * nodes)),
  };
}

/** Solves a game with a rule that is loaded beside `solverHarness`. The policy is checked and assessed out here. */
export async function traceProgram(
  program: Program,
  form: SequenceForm,
  settings: Omit<HarnessJob, "form" | "kernel">,
  stops: readonly number[],
): Promise<Trace> {
  let job: HarnessJob | null = {
    ...settings,
    form: await sendLargeArrays(program, form),
    kernel: await kernelBinary(),
  };
  try {
    return await trace(form, stops, async (until) => {
      const reply = await program.call<HarnessReply>("solve", job, until);
      job = null;
      if ("invalid" in reply) throw new InvalidRule(reply.invalid);
      return reply.weights;
    });
  } catch (error) {
    throw error instanceof InvalidRule ? new ProgramError("invalid", error.message) : error;
  }
}

/** Sends a game's large arrays ahead in parts, since one call can carry only so much. Returns the game without them. */
async function sendLargeArrays(program: Program, form: SequenceForm): Promise<SequenceForm> {
  const rest = { ...form };
  for (const [key, array] of Object.entries(form)) {
    if (typeof array === "number" || array.length <= PART_LENGTH) continue;
    for (let at = 0; at < array.length; at += PART_LENGTH) {
      await program.call("receive", key, array.length, at, array.subarray(at, at + PART_LENGTH));
    }
    Reflect.deleteProperty(rest, key);
  }
  return rest;
}
