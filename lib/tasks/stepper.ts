import { setImmediate } from "node:timers/promises";
import pLimit from "p-limit";
import { z } from "zod";
import { interruptible, unlessAborted } from "../base/interrupt.js";
import { parseOptions } from "../base/options.js";
import { CfrSolver } from "../solver/cfr.js";
import type { Game } from "../solver/tree/game.js";
import { type GameSource, loadGame } from "../solver/load.js";
import { findRule } from "../solver/rules.js";
import { kernelBinary } from "../solver/sources.js";
import { type CurvePoint, type Trace, trace } from "../solver/trace.js";
import { type Solution, toSolution, warnIfUnaveraged } from "./solution.js";
import { readOptions, type Request, type SolveOptions, traceInSandbox } from "./solve.js";

/** A solve that goes on when asked. */
export interface Solver {
  /** The number of iterations done. */
  readonly iteration: number;
  /** Runs more iterations (default 1). The solution's `curve` has a point for each step so far. */
  step(iterations?: number): Promise<Solution>;
}

/** How long the iterations may hold the caller's thread, in milliseconds. */
const SLICE_MS = 20;

/** Starts a solve to be stepped. `iterations` is only the planned number, which a rule's schedule may read. */
export async function createSolver(source: GameSource, options: Omit<SolveOptions, "curve"> = {}): Promise<Solver> {
  const request = readOptions(options, "createSolver");
  const game = await interruptible((signal) => unlessAborted(loadGame(source), signal));
  // The sandbox keeps nothing between jobs, so a rule's text is run from the start at each step.
  const traceTo = request.files
    ? (until: number, signal: AbortSignal) => traceInSandbox(request, game, [until], signal)
    : await builtIn(request, game);
  const inTurn = pLimit(1);
  const curve: CurvePoint[] = [];
  let iteration = 0;
  return {
    get iteration() {
      return iteration;
    },
    async step(count = 1) {
      parseOptions(z.int().positive(), count, "solver.step");
      const advance = async (signal: AbortSignal): Promise<Solution> => {
        const result = await traceTo(iteration + count, signal);
        if (iteration === 0) warnIfUnaveraged(result, request.name, count);
        iteration += count;
        curve.push(...result.curve);
        return toSolution(game, request.name, iteration, { ...result, curve: [...curve] });
      };
      return interruptible((signal) => inTurn(advance, signal));
    },
  };
}

async function builtIn(
  { name, settings }: Request,
  { form }: Game,
): Promise<(until: number, signal: AbortSignal) => Promise<Trace>> {
  const kernel = new WebAssembly.Module(await kernelBinary());
  let solver: CfrSolver | undefined;
  let solveSeconds = 0;
  return async (until, signal) => {
    // An interrupted step may have gone further than this one is to go.
    if (!solver || solver.iteration > until) {
      solver = new CfrSolver(form, kernel, findRule(name).module, settings);
      solveSeconds = 0;
    }
    const running = solver;
    const result = await trace(form, [until], async () => {
      while (running.iteration < until) {
        await setImmediate();
        signal.throwIfAborted();
        const end = performance.now() + SLICE_MS;
        do running.runUntil(running.iteration + 1);
        while (running.iteration < until && performance.now() < end);
      }
      return running.averageWeights();
    });
    return { ...result, solveSeconds: (solveSeconds += result.solveSeconds) };
  };
}
