// Whether a program still gets the score that it had, judged by how much its scores are seen to vary.
import type { Outcome } from "./candidate.js";

/** One evaluation, and the wall-clock time that it took. */
export interface Reading extends Pick<Outcome, "status" | "score"> {
  readonly seconds: number;
}

/** `unsure` is a difference that luck, a limit or the machine's speed may explain. */
export type Agreement = "same" | "unsure" | "changed";

export interface Judgement<R extends Reading> {
  readonly agreement: Agreement;
  readonly fresh: readonly R[];
}

/** How often a program of a noisy task is measured to learn its score. */
export const MEASUREMENTS = 5;
/** A change is believed after this many evaluations, or more where they are quick, since an outcome may be rare. */
const [LEAST_TRIES, MOST_TRIES, QUICK_SECONDS] = [10, 60, 3];
/** In standard deviations: how far two means may lie apart, and how far one score may lie out by luck. */
const [NEAR, LUCK] = [4, 20];
/** The share by which timings drift between two sittings, however steady each is. */
const DRIFT = 0.1;

/** Equal but for rounding, as from adding in another order. */
export function sameScore(a: number | null, b: number | null): boolean {
  return a === null || b === null ? a === b : Math.abs(a - b) <= 1e-12 * Math.max(Math.abs(a), Math.abs(b));
}

export function scoresOf(readings: readonly Reading[]): number[] {
  return readings.flatMap(({ score }) => score ?? []);
}

export function varies(readings: readonly Reading[]): boolean {
  return scoresOf(readings).some((score, _, [first]) => !sameScore(score, first));
}

export function meanOf(values: readonly number[]): number {
  return values[0] + values.reduce((sum, value) => sum + (value - values[0]), 0) / values.length;
}

/** The standard deviation within samples, pooled. It is 0 if none varies. */
export function noiseOf(...samples: (readonly Reading[])[]): number {
  if (!samples.some(varies)) return 0;
  const lists = samples.map(scoresOf).filter((list) => list.length > 0);
  const squares = lists.flatMap((list) => list.map((score) => (score - meanOf(list)) ** 2));
  return Math.sqrt(squares.reduce((sum, square) => sum + square) / (squares.length - lists.length));
}

/**
 * Evaluates a program until it agrees with what is `known` of it, which is once for an unchanged exact score, or until
 * chance is ruled out. `noise` is that of the task's other programs. `evaluate` gets the number of the try, from 0.
 */
export async function judge<R extends Reading>(
  known: readonly Reading[],
  evaluate: (index: number) => Promise<R>,
  noise = 0,
  tries?: number,
): Promise<Judgement<R>> {
  const fresh: R[] = [];
  for (let seconds = 0; ; seconds += fresh.at(-1)!.seconds) {
    fresh.push(await evaluate(fresh.length));
    const agreement = agreementOf(known, fresh, noise);
    const isSettled = {
      same: true,
      unsure: fresh.length >= MEASUREMENTS || scoresOf(fresh).length === 0,
      changed: fresh.length >= (tries ?? (seconds < QUICK_SECONDS ? MOST_TRIES : LEAST_TRIES)),
    };
    if (isSettled[agreement]) return { agreement, fresh };
  }
}

export function agreementOf(known: readonly Reading[], fresh: readonly Reading[], noise = 0): Agreement {
  if (fresh.some((now) => known.some(({ score }) => sameScore(score, now.score)))) return "same";
  const [before, now] = [scoresOf(known), scoresOf(fresh)];
  // Whether a program beats the clock depends on the machine.
  if (now.length === 0) return fresh.some(({ status }) => status === "timeout") ? "unsure" : "changed";
  const isSingle = before.length === 1;
  const own = noiseOf(known, fresh);
  const [from, to] = [meanOf(before), meanOf(now)];
  const gap = Math.abs(to - from);
  if (gap <= NEAR * own) return "same";
  if (isSingle && gap <= LUCK * Math.max(own, noise)) return "unsure";
  if (own === 0) return "changed";
  // A timed score follows the machine's speed, which the evaluation's own time shows in part.
  const speedUp = medianTime(known) / medianTime(fresh) || 1;
  const explained = Math.max(1, to > from ? speedUp : 1 / speedUp) ** 2 * (1 + DRIFT);
  const ratio = Math.max(to / from, from / to);
  return from * to > 0 && ratio <= explained ? "unsure" : "changed";
}

function medianTime(readings: readonly Reading[]): number {
  return readings.map(({ seconds }) => seconds).sort((a, b) => a - b)[readings.length >> 1];
}
