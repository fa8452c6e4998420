import { inspect } from "node:util";
import { z } from "zod";
import { interruptible, unlessAborted } from "../evolution/interrupt.js";
import { parseOptions } from "../evolution/options.js";
import { toFiles } from "../evolution/source.js";
import { type Files, ProgramError } from "../sandbox/program.js";
import { Sandbox } from "../sandbox/sandbox.js";
import type { SolverSettings } from "../solver/cfr.js";
import { type Assessment, type NamedPolicy, namePolicy } from "../solver/exploitability.js";
import type { Game } from "../solver/game.js";
import { loadGame } from "../solver/load.js";
import { findRule, isRuleText } from "../solver/rules.js";
import { kernelBinary } from "../solver/sources.js";
import { inThread } from "../solver/thread.js";
import { type CurvePoint, logSpaced, type Trace } from "../solver/trace.js";
import { solverHarness, solverLimits, traceProgram } from "./rule-program.js";

export interface SolveOptions {
  /** A built-in rule's name, or a rule's source text or a candidate, which run in the sandbox. Default `"cfr+"`. */
  readonly rule?: string | { readonly code: string };
  /** Default 1000. */
  readonly iterations?: number;
  /** Whether to measure exploitability along the way, ten times per factor of ten in iterations. Default false. */
  readonly curve?: boolean;
  /** The rule's own settings, such as `alpha`, `beta` and `gamma` for `dcfr`. Default: none. */
  readonly parameters?: Readonly<Record<string, number>>;
}

/** A game, and how good the average policy of a solve is. */
export interface Solution extends Assessment {
  /** The game string, in one fixed spelling. */
  readonly game: string;
  /** A built-in rule's name, or `custom`. */
  readonly rule: string;
  readonly nodes: number;
  /** The number of information sets of each player. */
  readonly infosets: readonly number[];
  readonly iterations: number;
  /** The time that the iterations alone took. */
  readonly solveSeconds: number;
  /** Empty unless it was asked for. */
  readonly curve: readonly CurvePoint[];
  /** The average policy. It is built when first read, and left out when the solution is printed or made into JSON. */
  readonly policy: NamedPolicy;
}

const schema = z.strictObject({
  rule: z
    .union([z.string(), z.object({ code: z.string() })], { error: "expected a rule's name or text, or a candidate" })
    .default("cfr+"),
  iterations: z.int().positive().default(1000),
  curve: z.boolean().default(false),
  parameters: z.record(z.string(), z.number()).default({}),
});

type Solver = (game: Game, stops: readonly number[], signal: AbortSignal) => Promise<Trace>;

/** Solves the game that an OpenSpiel game string names. The iterations run off this thread, and SIGINT stops them. */
export async function solve(game: string, options: SolveOptions = {}): Promise<Solution> {
  const { rule, curve, ...settings } = parseOptions(schema, options, "solve");
  const { iterations } = settings;
  const text = typeof rule === "string" ? rule : rule.code;
  const name = typeof rule === "string" && !isRuleText(rule) ? findRule(rule).name : null;
  const solver = name ? builtIn(name, settings) : sandboxed(toFiles(text, "main.ts", "The rule"), settings);

  return interruptible(async (signal) => {
    const compiled = await unlessAborted(loadGame(game), signal);
    const { policy, ...result } = await solver(compiled, curve ? logSpaced(iterations) : [iterations], signal);
    const facts = {
      game: compiled.name,
      rule: name ?? "custom",
      nodes: compiled.nodes,
      infosets: [...compiled.infosets],
    };
    let named: NamedPolicy | undefined;
    const solution: Solution = {
      ...facts,
      iterations,
      ...result,
      curve: curve ? result.curve : [],
      get policy() {
        return (named ??= namePolicy(compiled, policy));
      },
    };
    return Object.defineProperty(solution, "policy", { enumerable: false });
  });
}

function builtIn(rule: string, settings: SolverSettings): Solver {
  const known = findRule(rule).parameters;
  const unknown = Object.keys(settings.parameters ?? {}).find((key) => !known.includes(key));
  if (unknown !== undefined) {
    throw new Error(`solve: ${rule} has no parameter ${inspect(unknown)}. It has ${known.join(", ") || "none"}.`);
  }
  return async ({ form }, stops, signal) =>
    inThread("solve", { job: { ...settings, form, kernel: await kernelBinary() }, rule, stops }, signal);
}

function sandboxed(files: Files, settings: SolverSettings): Solver {
  return async ({ form, nodes }, stops, signal) => {
    const limits = solverLimits(nodes, settings.iterations);
    const job = { source: { entry: "main.ts", files }, harness: solverHarness(), limits };
    const sandbox = new Sandbox({ workers: 1 });
    try {
      return await sandbox.run(job, (program) => traceProgram(program, form, settings, [0, ...stops]), signal);
    } catch (error) {
      if (!(error instanceof ProgramError)) throw error;
      throw new ProgramError(error.status, `The rule failed (${error.status}): ${error.message}`);
    } finally {
      await sandbox.close();
    }
  };
}
