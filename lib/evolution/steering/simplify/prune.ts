import type { Files } from "../../../sandbox/program.js";
import type { Outcome } from "../../program/candidate.js";
import { applyCuts, type FileCut, findCuts, overlap, placeOf } from "./cuts.js";

/** A piece of a program that can be taken out by itself. */
export interface Part {
  /** `statement`, `unused local`, `branch`, `condition`, `term`, `factor`, `exponent`, `bound`, `function` or `sign`. */
  readonly kind: string;
  readonly text: string;
  readonly path: string;
  /** From 1, in the program that it was tried in: where the statement or operation that holds it begins. */
  readonly line: number;
  /** The score lost without it. Null if the program then fails, or if that was not measured. */
  readonly worth: number | null;
  /** How the program ends without it: `ok`, a failure's status, or `unmeasured` past the limit on evaluations. */
  readonly without: string;
}

/** A program's outcome, or undefined if no evaluation is left for it. */
export type Trial = (files: Files) => Promise<Outcome | undefined>;

export interface Pruned {
  readonly files: Files;
  readonly removed: readonly Part[];
  readonly parts: readonly Part[];
}

/** Scores this close, as a share of their size, differ only by rounding. */
const ROUNDING = 1e-12;

/**
 * Takes parts out until none can go. A round tries every part by itself, all at once, and then takes the spare ones
 * out together, adding one at a time: two parts may each be spare only while the other is there.
 */
export async function prune(files: Files, score: number, tolerance: number, trial: Trial): Promise<Pruned> {
  const removed: Part[] = [];
  // Counting from the highest score so far keeps a gain from being spent on parts that pay.
  let peak = score;
  const holds = (outcome?: Outcome): outcome is Outcome & { score: number } =>
    (outcome?.score ?? -Infinity) >= peak - tolerance - ROUNDING * Math.abs(peak);

  for (;;) {
    const base = files;
    const tried = await Promise.all(
      findCuts(base).map(async (cut) => ({ cut, outcome: await trial(applyCuts(base, [cut])) })),
    );
    const spare = tried
      .filter(({ outcome }) => holds(outcome))
      .sort((a, b) => b.outcome!.score! - a.outcome!.score! || saving(b.cut) - saving(a.cut));
    if (spare.length === 0) {
      return { files, removed, parts: tried.map(({ cut, outcome }) => partOf(base, cut, score, outcome)) };
    }

    const taken: FileCut[] = [];
    for (const { cut } of spare) {
      if (taken.some((other) => overlap(other, cut))) continue;
      const shorter = applyCuts(base, [...taken, cut]);
      const outcome = await trial(shorter);
      if (!holds(outcome)) continue;
      taken.push(cut);
      removed.push(partOf(base, cut, score, outcome));
      [files, score, peak] = [shorter, outcome.score, Math.max(peak, outcome.score)];
    }
  }
}

function saving({ start, end, replacement }: FileCut): number {
  return end - start - replacement.length;
}

function partOf(files: Files, cut: FileCut, score: number, without?: Outcome): Part {
  const worth = !without || without.score === null ? null : score - without.score;
  return { ...placeOf(files, cut), worth, without: without?.status ?? "unmeasured" };
}
