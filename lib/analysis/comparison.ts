import type { Spend } from "../models/budget/spend.js";
import { difference, type Difference, type Interval, meanInterval } from "../evolution/program/intervals.js";

/** The best program of one variant with one seed, among the candidates that count. */
export interface ComparedRun {
  readonly seed: number;
  /** An ordinary run, for `openRun`. */
  readonly dir: string;
  readonly id: string;
  /** Of a noisy task, the mean of fresh measurements. */
  readonly score: number;
  /** Null if the task has no held-out cases, or the program failed on them. */
  readonly heldOut: number | null;
}

export interface Variant {
  readonly name: string;
  readonly runs: readonly ComparedRun[];
  /** The best training score so far, at up to 101 counts of candidates. Each interval holds for its own count. */
  readonly curve: readonly (Interval & { readonly candidates: number })[];
  readonly score: Interval;
  /** Null unless every seed has a held-out score. */
  readonly heldOut: Interval | null;
  /** This variant less the first. Null for the first itself. */
  readonly difference: { readonly score: Difference; readonly heldOut: Difference | null } | null;
}

/** Variants of a search, each run with the same seeds to the same number of candidates. */
export interface Comparison {
  readonly task: string;
  readonly candidates: number;
  /** The seeds that every variant finished: fewer than were asked for if the budget ran out. */
  readonly seeds: readonly number[];
  readonly variants: readonly Variant[];
  /** What the seeds support, in a few sentences. */
  readonly conclusion: string;
  /** By all the runs together. */
  readonly spent: Spend;
}

/** A run with its best score after each candidate. */
export interface Finished extends ComparedRun {
  readonly records: readonly number[];
}

const CURVE_STEPS = 100;

/** Sums up each variant's runs. All have the same seeds and the same number of records. */
export function summarise(finished: ReadonlyMap<string, readonly Finished[]>): Variant[] {
  const [reference] = finished.values();
  const { records } = reference[0];
  // Until an initial program has worked there is no best score.
  const first = records.findIndex(Number.isFinite) + 1;
  const steps = Array.from({ length: CURVE_STEPS + 1 }, (_, i) => (i * (records.length - first)) / CURVE_STEPS);
  const counts = [...new Set(steps.map((step) => first + Math.round(step)))];
  const scores = (runs: readonly Finished[]): number[] => runs.map(({ score }) => score);
  const heldOuts = (runs: readonly Finished[]): number[] | null =>
    runs.some(({ heldOut }) => heldOut === null) ? null : runs.map(({ heldOut }) => heldOut!);

  return [...finished].map(([name, runs]) => {
    const [heldOut, theirs, others] = [heldOuts(runs), heldOuts(reference), finished.size - 1];
    const against = (): Variant["difference"] => ({
      score: difference(scores(runs), scores(reference), others),
      heldOut: heldOut && theirs && difference(heldOut, theirs, others),
    });
    return {
      name,
      runs: runs.map(({ records, ...run }) => run),
      curve: counts.map((n) => ({ candidates: n, ...meanInterval(runs.map(({ records }) => records[n - 1])) })),
      score: meanInterval(scores(runs)),
      heldOut: heldOut && meanInterval(heldOut),
      difference: runs === reference ? null : against(),
    };
  });
}

/** Says which differences from the first variant the seeds show, and which they do not. */
export function conclude([reference, ...others]: readonly Variant[], hasHeldOut: boolean): string {
  const list = (variants: readonly Variant[], type: "conjunction" | "disjunction" = "conjunction"): string =>
    new Intl.ListFormat("en-GB", { type }).format(variants.map(({ name }) => `"${name}"`));
  const seeds = reference.runs.length;
  if (seeds < 3) return `${seeds === 1 ? "One seed" : "Two seeds"} cannot show a difference: use 3 or more.`;

  const sentence = (opening: string, measure: "score" | "heldOut"): string => {
    const those = (verdict: string): Variant[] =>
      others.filter((each) => each.difference![measure]?.verdict === verdict);
    const clauses = ["better", "worse"].flatMap((verdict) =>
      those(verdict).length === 0 ? [] : `${list(those(verdict))} did ${verdict} than ${list([reference])}`,
    );
    if (those("unclear").length > 0) {
      clauses.push(
        `${seeds} seeds show no difference between ${list([reference])} and ${list(those("unclear"), "disjunction")}`,
      );
    }
    return clauses.length === 0 ? "" : `${opening}, ${clauses.join("; ")}.`;
  };
  const failed = hasHeldOut ? [reference, ...others].filter(({ heldOut }) => !heldOut) : [];
  const unclear = others.some(({ difference }) =>
    [difference!.score, difference!.heldOut].some((d) => d?.verdict === "unclear"),
  );
  return [
    sentence("In training", "score"),
    sentence("On the held-out cases", "heldOut"),
    failed.length > 0 &&
      `For ${list(failed)}, the best program of some seed failed on the held-out cases, so no mean is given there.`,
    unclear && "A difference that is not shown may still exist: the intervals say how large it could be.",
  ]
    .filter(Boolean)
    .join(" ");
}
