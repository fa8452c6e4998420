import type { Candidate, Metrics, Outcome } from "../program/candidate.js";

/** A candidate without its text: light enough to list a whole run. */
export interface Point extends Pick<
  Candidate,
  "id" | "generation" | "island" | "parents" | "origin" | "proposer" | "operator" | "status" | "score" | "duplicateOf"
> {
  readonly metrics: Metrics;
  /** Tokens in its blocks. */
  readonly size: number;
  /** Its score less its parent's, where both have one. */
  readonly gain: number | null;
  /** Its held-out score, where that has been measured. */
  readonly heldOut: number | null;
  /** Running totals, this candidate included: distinct programs evaluated, the cost of replies, and time at work. */
  readonly evaluations: number;
  readonly usd: number;
  readonly tokens: number;
  readonly seconds: number;
  /** A banned program counts toward no best score. */
  readonly banned?: boolean;
}

/** A reference program of the task, scored as a candidate is. It is not part of the population. */
export interface Baseline extends Outcome {
  readonly name: string;
  readonly heldOut: Outcome | null;
}

/** The moment to read a run at. */
export interface AsOf {
  /** The moment when this generation completed, before any human action that followed it. Default: now. */
  readonly generation?: number;
}

/** Where a run stands. */
export interface Summary {
  readonly task: string;
  /** The last completed generation. */
  readonly generation: number;
  readonly candidates: number;
  readonly failures: number;
  /** Candidates since the best score last rose. */
  readonly stall: number;
  readonly best: Candidate;
}

/** One island's grid. */
export interface IslandRecord {
  /** Best first. `cell` has a bin for each of the run's features. */
  readonly elites: readonly { readonly id: string; readonly score: number; readonly cell: readonly number[] }[];
  /** Its candidates since its best score last rose. */
  readonly stall: number;
  /** The generations after which it was started again. */
  readonly restarts: readonly number[];
}

/** A candidate that has no score, and why. */
export type Failure = Pick<Candidate, "id" | "status" | "reason">;
