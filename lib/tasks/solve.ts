import { availableParallelism } from "node:os";
import { inspect } from "node:util";
import pLimit from "p-limit";
import { z } from "zod";
import { interruptible, unlessAborted } from "../base/interrupt.js";
import { parseOptions } from "../base/options.js";
import { toFiles } from "../evolution/program/source.js";
import { type Files, ProgramError } from "../sandbox/program.js";
import { Sandbox } from "../sandbox/typescript/sandbox.js";
import type { SolverSettings } from "../solver/cfr.js";
import type { Game } from "../solver/tree/game.js";
import { type GameSource, loadGame } from "../solver/load.js";
import { type Reading, READINGS } from "../solver/readings.js";
import { findRule, isRuleText } from "../solver/rules.js";
import { kernelBinary } from "../solver/sources.js";
import { inThread } from "../solver/thread.js";
import { logSpaced, type Trace } from "../solver/trace.js";
import { solverHarness, solverLimits, traceProgram } from "./rule-program.js";
import { type Solution, toSolution, warnIfUnaveraged } from "./solution.js";

export interface SolveOptions {
  /** A built-in rule's name, or a rule's source text or a candidate, which run in the sandbox. Default `"cfr+"`. */
  readonly rule?: string | { readonly code: string };
  /** Default 1000. */
  readonly iterations?: number;
  /** Whether to measure exploitability along the way, ten times per factor of ten in iterations. Default false. */
  readonly curve?: boolean;
  /** The rule's own settings, such as `alpha`, `beta` and `gamma` for `dcfr`. Default: none. */
  readonly parameters?: Readonly<Record<string, number>>;
  /** Which loop calls the rule; the paper that VAD-CFR comes from leaves it open. Default `"standard"`. */
  readonly reading?: Reading;
}

/** @internal Checked options. */
export interface Request {
  /** A built-in rule's name, or `custom` for the rule in `files`. */
  readonly name: string;
  readonly files?: Files;
  readonly curve: boolean;
  readonly settings: SolverSettings;
}

const schema = z.strictObject({
  rule: z
    .union([z.string(), z.object({ code: z.string() })], { error: "expected a rule's name or text, or a candidate" })
    .default("cfr+"),
  iterations: z.int().positive().default(1000),
  curve: z.boolean().default(false),
  parameters: z
    .record(
      z.string(),
      z.custom<number>((x) => typeof x === "number" && !Number.isNaN(x), "expected a number"),
    )
    .default({}),
  reading: z.enum(READINGS).default("standard"),
});

/** Solves that are asked for together share the cores. */
const onFreeCore = pLimit(availableParallelism());

/** Solves a game. The iterations run off this thread, and SIGINT stops them. */
export async function solve(source: GameSource, options: SolveOptions = {}): Promise<Solution> {
  const request = readOptions(options, "solve");
  const { name, curve, settings } = request;
  const stops = curve ? logSpaced(settings.iterations) : [settings.iterations];
  return interruptible(async (signal) => {
    const game = await unlessAborted(loadGame(source), signal);
    const result = await onFreeCore(request.files ? traceInSandbox : traceInThread, request, game, stops, signal);
    warnIfUnaveraged(result, name, settings.iterations);
    return toSolution(game, name, settings.iterations, curve ? result : { ...result, curve: [] });
  });
}

/** @internal */
export function readOptions(options: SolveOptions, caller: string): Request {
  const { rule, curve, ...settings } = parseOptions(schema, options, caller);
  if (typeof rule !== "string" || isRuleText(rule)) {
    const files = toFiles(typeof rule === "string" ? rule : rule.code, "main.ts", "The rule");
    return { name: "custom", files, curve, settings };
  }
  const { name, parameters: known } = findRule(rule);
  const unknown = Object.keys(settings.parameters).find((key) => !known.includes(key));
  if (unknown !== undefined) {
    throw new Error(`${caller}: ${name} has no parameter ${inspect(unknown)}. It has ${known.join(", ") || "none"}.`);
  }
  return { name, curve, settings };
}

/** A new thread for each solve lets the JIT compile the rule for these very tables, which saves a third of the time. */
async function traceInThread(
  { name, settings }: Request,
  { form }: Game,
  stops: readonly number[],
  signal: AbortSignal,
): Promise<Trace> {
  return inThread("solve", { job: { ...settings, form, kernel: await kernelBinary() }, rule: name, stops }, signal);
}

/** @internal */
export async function traceInSandbox(
  { files = {}, settings }: Request,
  { form, nodes }: Game,
  stops: readonly number[],
  signal: AbortSignal,
): Promise<Trace> {
  const limits = solverLimits(nodes, stops[stops.length - 1]);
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
}
