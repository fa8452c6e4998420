// What a long search is given, and what it gives.

/** What the function `attempt` of a search's module is given. */
export interface Attempt<Input, Found> {
  readonly input: Input;
  /** Counts from 0. With the input, it must fix the attempt's random numbers. */
  readonly index: number;
  /** The best of the attempts up to `index - lag`, or null. */
  readonly start: Found | null;
}

/** What `attempt` returns, as JSON values. */
export interface Outcome<Found> {
  readonly found: Found | null;
  /** The work done, in any unit. */
  readonly work: number;
}

export interface Progress<Found> {
  /** The best so far. Of equals, the latest. */
  readonly best: Found | null;
  /** The attempts that count, and their work. Like the times, they include those before an interruption. */
  readonly attempts: number;
  readonly work: number;
  /** By the clock. */
  readonly seconds: number;
  /** Of the whole process, with the attempts that were cut off. */
  readonly cpuSeconds: number;
}

export interface LongSearch<Input, Found> {
  /** A built module that exports `attempt`, as a path in the package. An attempt should take seconds at most. */
  readonly module: string;
  /** JSON values, a seed among them. */
  readonly input: Input;
  /** Lower is better. */
  cost(found: Found): number;
  /** Whether the search can end here. */
  isEnough?(found: Found): boolean;
  /** Lets attempts go on from the best so far, but at most this many can then run at once. Default: none does. */
  readonly lag?: number;
}

export interface LongSearchOptions<Found> {
  /** The limit of this call's time. The attempts under way are cut off. Default: none. */
  readonly seconds?: number;
  /** The limit of attempts, with those before an interruption. Default: none. */
  readonly attempts?: number;
  /** Threads. Default: one for each core. */
  readonly workers?: number;
  /** A file that keeps the search's state. The same search goes on from it, and another is refused. */
  readonly checkpoint?: string;
  /** Called after each attempt. */
  readonly onProgress?: (progress: Progress<Found>) => void;
}
