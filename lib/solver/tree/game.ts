/** A position in a game: its end, a chance event, or a player's choice. */
export type GameNode<State> =
  | { readonly payoffs: readonly number[] }
  | { readonly chance: readonly (readonly [probability: number, next: State])[] }
  | {
      /** Who moves, from 0. */
      readonly player: number;
      /** All that the player knows. States with the same text are ones that the player cannot tell apart. */
      readonly infoset: string;
      readonly moves: readonly (readonly [action: string, next: State])[];
    };

/** The rules of a finite game with perfect recall. */
export interface GameDefinition<State = unknown> {
  readonly name: string;
  /** From 1 to 20. */
  readonly players: number;
  readonly root: State;
  /** What happens in a state. It must not change the state. */
  expand(state: State): GameNode<State>;
  /** Roughly how many nodes the tree has, if that is known, so that too large a game is refused at once. */
  readonly estimatedNodes?: number;
  /** @internal Where a state is written, for error messages. */
  locate?(state: State): string;
}

/**
 * A game as flat arrays. Information sets are numbered by player, and then in depth-first order, so a set comes after
 * the one that leads to it. Their actions are numbered in the same order, from 0 to `size - 1`. An action also stands
 * for the sequence of its player's moves that ends with it; the empty sequence has the number `size`.
 */
export interface SequenceForm {
  readonly players: number;
  readonly size: number;
  /** Player p owns the sets from `firstSet[p]` to `firstSet[p + 1] - 1`. */
  readonly firstSet: Int32Array;
  /** Set i has the actions from `firstAction[i]` to `firstAction[i + 1] - 1`. */
  readonly firstAction: Int32Array;
  /** The sequence by which its player arrives at each set. */
  readonly parent: Int32Array;
  /** The rows of the payoff table. A row merges the terminal nodes that every player reaches by the same sequence. */
  readonly rows: number;
  /** Player p's sequence in row k, at `p * rows + k`. */
  readonly sequences: Int32Array;
  /** Player p's payoff in row k, times the probability of the chance events on the way, at `p * rows + k`. */
  readonly payoffs: Float64Array;
  /** The probability of the chance events on the way to each row. */
  readonly chance: Float64Array;
  /** Player p's tiles run from `firstTile[p]` to `firstTile[p + 1] - 1` in `tiles`. A sparse game has none. */
  readonly firstTile: Int32Array;
  /**
   * The payoff table once more, as small dense matrices. A tile lists where its matrix starts in `tileWeights`, its
   * number of columns, eight of the player's sequences, and for each column the other players' sequences, that of
   * the next player last. All but the count are byte offsets. A lane that is not used has the empty sequence.
   */
  readonly tiles: Int32Array;
  /** The distinct matrices, each with eight weights for one column after another. */
  readonly tileWeights: Float64Array;
  /**
   * The nodes in depth-first order, for CFR's opening iterations: `set * players + player` for a decision, -1 for a
   * terminal node, and `-1 - n` for a chance node with n outcomes.
   */
  readonly tree: Int32Array;
  /** What that walk meets: the payoffs at each terminal node, and a probability before each chance outcome. */
  readonly treeNumbers: Float64Array;
}

/** A compiled game. It is plain data, which can be copied to another thread. */
export interface Game {
  readonly name: string;
  readonly players: number;
  /** Chance, decision and terminal nodes together. */
  readonly nodes: number;
  readonly terminals: number;
  /** The number of information sets of each player. */
  readonly infosets: readonly number[];
  readonly infosetNames: readonly string[];
  readonly actionNames: readonly string[];
  readonly form: SequenceForm;
}
