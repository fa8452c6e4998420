// Stored programs depend on every name here. Fields may be added; none may change its meaning. A later, different
// interface must use another export name than `createMetaSolver`, which is how this first version is recognised.

/** One list of numbers per player, with one entry for each policy of that player's population, oldest first. */
export type Weights = readonly ArrayLike<number>[];

/** The game in which each player picks a policy from their population. It is valid during one call. */
export interface MetaGame {
  readonly players: number;
  /** The number of policies of each player: 1 at the start, and one more after each epoch. */
  readonly sizes: readonly number[];
  /**
   * The expected payoff of each of the player's policies, when each other player draws a policy from their mixture.
   * A mixture has probabilities that sum to 1; the player's own is not read. The next call for the same player
   * overwrites the result.
   */
  payoffs(player: number, mixtures: Weights): Float64Array;
}

/** What a meta-solver is given once, before the first epoch. */
export interface MetaSolverSetup {
  readonly players: number;
  /** The planned number of epochs. */
  readonly epochs: number;
  /** The caller's settings for this meta-solver. Empty by default. */
  readonly parameters: Readonly<Record<string, number | undefined>>;
}

/** Both functions return finite, non-negative weights. The caller normalises them; all zero means uniform. */
export interface MetaSolver {
  /** The mixtures that the next policies respond to. It is called once for each size of the populations, in order. */
  train(game: MetaGame): Weights;
  /** The mixtures that are the answer. It is called only at measured epochs. Default: the result of `train`. */
  evaluate?(game: MetaGame): Weights;
}

/** What a meta-solver's file exports. */
export interface MetaSolverModule {
  createMetaSolver(setup: MetaSolverSetup): MetaSolver;
}
