import { inspect } from "node:util";
import { z } from "zod";
import { interruptible, unlessAborted } from "../base/interrupt.js";
import { parseOptions } from "../base/options.js";
import { toFiles } from "../evolution/program/source.js";
import { ProgramError } from "../sandbox/program.js";
import { Sandbox } from "../sandbox/typescript/sandbox.js";
import { type Assessment, type NamedPolicy, namePolicy } from "../solver/exploitability.js";
import type { Game } from "../solver/tree/game.js";
import { type GameSource, loadGame } from "../solver/load.js";
import { assessRecord, MAX_EPOCHS, psroJob, type PsroPoint } from "../solver/psro/job.js";
import type { PsroJob, PsroRecord } from "../solver/psro/loop.js";
import { type BuiltInMetaSolver, findMetaSolver } from "../solver/psro/meta-solvers.js";
import { psroHarness } from "../solver/psro/sources.js";
import { isRuleText } from "../solver/rules.js";
import { inThread } from "../solver/thread.js";
import { psroLimits, runProgram } from "./psro-program.js";

export interface PsroOptions {
  /**
   * The meta-solver whose `train` chooses what new policies respond to: a built-in name, or a source text or a
   * candidate, which run in the sandbox. Default `"shor"`.
   */
  readonly train?: string | { readonly code: string };
  /** The meta-solver whose `evaluate` gives the answer. Default: the same as `train`. */
  readonly evaluate?: string | { readonly code: string };
  /** Each epoch adds a best response to every player's population. At most 1000. Default 100. */
  readonly epochs?: number;
  /** The meta-solvers' own settings, such as `steps` for `prd` and `rm`. Default: none. */
  readonly parameters?: Readonly<Record<string, number>>;
}

/** A game, and how good the last mixture of a PSRO run is. */
export interface PsroSolution extends Assessment {
  /** The game string in one fixed spelling, or the name of a user's game. */
  readonly game: string;
  /** The meta-solver's name or `custom`; with two, both, as in `nash / shor`. */
  readonly rule: string;
  readonly epochs: number;
  /** The number of payoffs that the meta-solvers read. */
  readonly cost: number;
  /** Ten points per factor of ten in epochs. */
  readonly curve: readonly PsroPoint[];
  /** The last evaluation mixture, as one policy. It is built when first read, and left out of printing and JSON. */
  readonly policy: NamedPolicy;
}

/** The processor time of a meta-solver in the sandbox. PRD can need this much, and a cell can be interrupted. */
const SANDBOX_SECONDS = 3600;

const choice = z.union([z.string(), z.object({ code: z.string() })], {
  error: "expected a meta-solver's name or text, or a candidate",
});

const schema = z.strictObject({
  train: choice.default("shor"),
  evaluate: choice.optional(),
  epochs: z.int().positive().max(MAX_EPOCHS).default(100),
  parameters: z.record(z.string(), z.number()).default({}),
});

/** A built-in meta-solver, or the text of another. */
type Chosen = BuiltInMetaSolver | string;

/** Solves a game with policy-space response oracles. The epochs run off this thread, and SIGINT stops them. */
export async function psro(game: GameSource, options: PsroOptions = {}): Promise<PsroSolution> {
  const { train, evaluate = train, epochs, parameters } = parseOptions(schema, options, "psro");
  const solvers = [...new Set([choose(train), choose(evaluate)])];
  checkParameters(solvers, parameters);

  return interruptible(async (signal) => {
    const compiled = await unlessAborted(loadGame(game), signal);
    for (const solver of solvers) {
      const refusal = typeof solver === "string" ? undefined : solver.refusal?.(compiled.players);
      if (refusal) throw new Error(`psro: ${refusal}.`);
    }
    const job = await psroJob(compiled, epochs, parameters);
    const first = await run(solvers[0], compiled, solvers[1] ? { ...job, stops: [] } : job, signal);
    const second = solvers[1] ? await run(solvers[1], compiled, { ...job, replay: first.training }, signal) : undefined;
    const { policy, ...result } = assessRecord(compiled.form, job.stops, second ?? first);
    let named: NamedPolicy | undefined;
    const solution: PsroSolution = {
      game: compiled.name,
      rule: solvers.map((solver) => (typeof solver === "string" ? "custom" : solver.name)).join(" / "),
      epochs,
      ...result,
      cost: first.cost + (second?.cost ?? 0),
      get policy() {
        return (named ??= namePolicy(compiled, policy));
      },
    };
    return Object.defineProperty(solution, "policy", { enumerable: false });
  });
}

function choose(given: string | { readonly code: string }): Chosen {
  if (typeof given === "string" && !isRuleText(given)) return findMetaSolver(given);
  return toFiles(typeof given === "string" ? given : given.code, "main.ts", "The meta-solver")["main.ts"];
}

function checkParameters(solvers: readonly Chosen[], parameters: Readonly<Record<string, number>>): void {
  const builtIn = solvers.filter((solver) => typeof solver !== "string");
  if (builtIn.length < solvers.length) return;
  const known = [...new Set(builtIn.flatMap((solver) => solver.parameters))];
  for (const [key, value] of Object.entries(parameters)) {
    if (!known.includes(key)) {
      const names = builtIn.map(({ name }) => name).join(" / ");
      throw new Error(`psro: ${names} has no parameter ${inspect(key)}. It has ${known.join(", ") || "none"}.`);
    }
    if (value < 0) throw new Error(`psro: ${key} must not be negative (got ${value}).`);
  }
}

async function run(solver: Chosen, { nodes }: Game, job: PsroJob, signal: AbortSignal): Promise<PsroRecord> {
  if (typeof solver !== "string") return inThread("psro", { job, solver: solver.name }, signal);
  const source = { entry: "main.ts", files: { "main.ts": solver } };
  const limits = psroLimits(nodes, job.epochs, SANDBOX_SECONDS);
  const sandbox = new Sandbox({ workers: 1 });
  try {
    return await sandbox.run({ source, harness: psroHarness(), limits }, (program) => runProgram(program, job), signal);
  } catch (error) {
    if (!(error instanceof ProgramError)) throw error;
    throw new ProgramError(error.status, `The meta-solver failed (${error.status}): ${error.message}`);
  } finally {
    await sandbox.close();
  }
}
