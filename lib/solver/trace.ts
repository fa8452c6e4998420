import { type Assessment, assess, toPolicy } from "./exploitability.js";
import type { SequenceForm } from "./tree/game.js";

export interface CurvePoint {
  readonly iteration: number;
  readonly exploitability: number;
}

/** The course of a solve, and the average policy at its end. */
export interface Trace extends Assessment {
  readonly policy: Float64Array;
  readonly curve: readonly CurvePoint[];
  readonly solveSeconds: number;
  /** Whether the rule has added anything to its average, or the game has no choice to average. */
  readonly averaged: boolean;
}

const STOPS_PER_DECADE = 10;

/** Iteration counts from 1 to `iterations`, evenly spaced on a logarithmic axis. */
export function logSpaced(iterations: number): number[] {
  const length = Math.ceil(STOPS_PER_DECADE * Math.log10(iterations));
  const stops = Array.from({ length }, (_, k) => Math.round(10 ** (k / STOPS_PER_DECADE)));
  return [...new Set([...stops, iterations])];
}

/**
 * Assesses a solve at each of its stops. `advance` runs it up to an iteration and returns the average's weights. A
 * first stop at 0 lets the solve set itself up, and is neither timed nor assessed.
 */
export async function trace(
  form: SequenceForm,
  stops: readonly number[],
  advance: (until: number) => Promise<unknown>,
): Promise<Trace> {
  const curve: CurvePoint[] = [];
  let solveSeconds = 0;
  for (let k = 0; ; k++) {
    const started = performance.now();
    const weights = await advance(stops[k]);
    if (stops[k] === 0) continue;
    solveSeconds += (performance.now() - started) / 1000;
    const policy = toPolicy(form, weights);
    const assessment = assess(form, policy);
    curve.push({ iteration: stops[k], exploitability: assessment.exploitability });
    if (k < stops.length - 1) continue;
    const averaged = form.size === form.parent.length || (weights as Float64Array).some((weight) => weight > 0);
    return { ...assessment, policy, curve, solveSeconds, averaged };
  }
}
