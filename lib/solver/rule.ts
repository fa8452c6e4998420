// Stored programs depend on every name here. Fields may be added; none may change its meaning. A later, different
// interface must use another export name than `createRule`, which is how this first version is recognised.

/** What a rule is given once, before the first iteration. Each table has one entry per action of the whole game. */
export interface RuleSetup {
  /** Cumulative regret, R. Starts at 0. */
  readonly regret: Float64Array;
  /** This iteration's counterfactual regret, r, summed over the histories of the information set. */
  readonly instant: Float64Array;
  /** The policy just played. Starts uniform. */
  readonly policy: Float64Array;
  /** Cumulative policy, S. Starts at 0. Normalised at each information set, it is the solver's answer. */
  readonly average: Float64Array;
  /** The length of each table. State kept per action fits in `new Float64Array(size)`. */
  readonly size: number;
  /** The number of information sets, over all players. */
  readonly infosets: number;
  readonly players: number;
  /** The planned number of iterations. */
  readonly iterations: number;
  /** The caller's settings for this rule. Empty by default. */
  readonly parameters: Readonly<Record<string, number | undefined>>;
}

/** The information set being updated. One record is reused for all of them, so keep its numbers and not the record. */
export interface InfoSet {
  /** From 0 to `infosets - 1`. */
  readonly index: number;
  readonly player: number;
  /** The set's actions are the entries from `first` to `end - 1` of each table. */
  readonly first: number;
  readonly end: number;
  /** The probability that the player's own actions lead here, under the policy just played. */
  readonly reach: number;
  /** The probability that chance and the other players lead here, summed over histories. Computed only if read. */
  readonly counterfactualReach: number;
}

/**
 * The three components of a CFR variant. In iteration `t` = 0, 1, 2, … the players take turns, and the components are
 * called in this order at each of the player's information sets, in depth-first order.
 */
export interface Rule {
  /** Writes the set's new `regret`. */
  updateRegret(set: InfoSet, t: number): void;
  /** Writes the set's new `average`: finite, non-negative weights. */
  updateAverage(set: InfoSet, t: number): void;
  /** Writes finite, non-negative weights to `policy`. The solver normalises them; all zero means uniform. */
  updatePolicy(set: InfoSet, t: number): void;
  /**
   * If true, the components are not called at a set with one action. That changes no result unless the rule carries
   * something from one set to another, as VAD-CFR does. Default false.
   */
  readonly skipForcedMoves?: boolean;
}

/** What a rule's file exports. */
export interface RuleModule {
  createRule(setup: RuleSetup): Rule;
}
