import type { Feature } from "../program/features.js";

/** A proposer's place in the search, as stored. */
export interface Arm {
  readonly name: string;
  /** Its fixed weight. Null when the bandit decides. */
  readonly weight: number | null;
  /** It only gets parents among this many best programs. */
  readonly top: number | null;
}

/** The options that shape the search, as stored. `SearchOptions` says what each one means. */
export interface Settings {
  readonly seed: number;
  readonly batch: number;
  readonly islands: number;
  readonly migrateEvery: number;
  readonly features: readonly Feature[];
  readonly lag: number;
  readonly objectives: readonly string[];
  readonly restartAfter: number;
  readonly rejectSimilar: boolean;
  readonly reflectEvery: number;
  /** Whether the islands of a flat search keep one program of a kind. Runs of 0.1.0 lack it, and keep their archives. */
  readonly dropsTwins?: boolean;
  readonly selection: string;
  readonly proposers: readonly Arm[];
}
