import type { Candidate, Outcome } from "./candidate.js";

/** A candidate without its text: light enough to list a whole run. */
export interface Point extends Pick<
  Candidate,
  "id" | "generation" | "island" | "parents" | "origin" | "proposer" | "operator" | "status" | "score" | "duplicateOf"
> {
  /** How many distinct programs had been evaluated, this one included. */
  readonly evaluations: number;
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
  readonly best: Candidate;
}

/** What a view reads from a run. */
export interface RunRecord {
  readonly generation: number;
  summary(): Summary;
  points(asOf?: AsOf): Point[];
  baselines(): Baseline[];
  /** The best program of each occupied cell of each island, best first. */
  elites(asOf?: AsOf): Candidate[];
  best(asOf?: AsOf): Candidate;
  /** Throws if there is no such candidate. */
  candidate(id: string): Candidate;
  /** From the initial program to this candidate, by first parents. */
  lineage(id: string): Candidate[];
}
