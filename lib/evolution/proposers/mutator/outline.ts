import type { Block } from "../../program/blocks.js";
import type { Expression } from "./expression.js";

// All that the moves know of a file. A language provides `Language`; nothing else in this folder reads its syntax.

export type Level = "constants" | "operators" | "structure" | "crossover";

export interface Span {
  readonly start: number;
  readonly end: number;
}

/** A number that can be read at some place, such as `x`, `this.rate` or `xs[i]`. */
export interface Variable {
  readonly text: string;
  /** How likely it is to be worth using: 1, more for an unused input, less for counters, lengths and guesses. */
  readonly weight: number;
}

/** A statement in a list of statements, so that others can be put before and after it. */
export interface Statement extends Span {
  /** Whether the next statement runs after it. */
  readonly continues: boolean;
  /** What it assigns to, if it is an assignment of a number. */
  readonly target?: string;
  /** Whether the code around it needs it, so that it cannot be removed. */
  readonly stays?: boolean;
  /** Where a value that outlives the call can be declared, if the block has such a place. */
  readonly home?: Span;
  /** If the target is an element of an array that is visible from `home`: the array and the index. */
  readonly element?: { readonly array: string; readonly index: string };
}

/** A number or a condition within an editable block. The span includes its parentheses. */
export interface Site extends Span {
  readonly expression: Expression;
  /** The operation that it is an argument of. */
  readonly parent?: Site;
  /** The least precedence that can stand here without parentheses. */
  readonly precedence: number;
  /** 1, or near 0 where a change may well make a loop endless or an index invalid. */
  readonly weight: number;
  /** Whether it is an entry of a table or a named constant, where a formula would be out of place. */
  readonly isData: boolean;
  /** Whether it is a number that must stay a whole one. */
  readonly isWhole?: boolean;
  /** The function that it is in, or the empty text. */
  readonly owner: string;
  /** Names the whole expression's role, such that relatives' sites with the same role have the same place. */
  readonly place: string;
  /** Its statement, if the expression could as well be computed just before that. */
  readonly statement?: Statement;
  variables(): readonly Variable[];
  /** The names that it reads. */
  needs(): readonly string[];
  sees(name: string): boolean;
}

/** A named function that lies wholly within a block. */
export interface Routine extends Span {
  readonly name: string;
  /** The outer names that it uses, each with its declaration if that stands alone within a block. */
  needs(): readonly { readonly name: string; readonly declaration?: Span }[];
  sees(name: string): boolean;
  readonly home?: Span;
}

/** A variable that is never read, with the statements that declare it and assign to it. */
export interface Unused {
  readonly name: string;
  readonly statements: readonly Span[];
}

export interface Outline {
  readonly text: string;
  /** In the order of the text, outermost first. */
  readonly sites: readonly Site[];
  readonly routines: readonly Routine[];
  readonly unused: readonly Unused[];
  readonly comments: readonly Span[];
  /** The editable parts, for a language with moves of its own. */
  readonly blocks?: readonly Block[];
  /** How expressions are written in this file, where that depends on its imports. */
  readonly dialect?: Pick<Language, "print" | "canPrint">;
}

export interface Language {
  /** Matches the paths of its files. */
  readonly paths: RegExp;
  /** The levels that can change its files. Default: all. */
  readonly levels?: readonly Level[];
  /** Whether indentation is a part of its syntax. */
  readonly indents?: boolean;
  /** Throws if the text cannot be read. */
  outline(text: string, blocks: readonly Block[]): Outline;
  /** The text of an expression, for a place that needs at least the given precedence. */
  print(expression: Expression, site?: Site): string;
  /** Whether it has all the functions that an expression uses. Default: yes. */
  canPrint?(expression: Expression): boolean;
  /** These two are needed if its sites have statements. */
  declareLocal?(name: string, value: string): string;
  assign?(target: string, value: string): string;
  /** These two are needed if its statements have a home. The state starts at 0, for each element of `array` if given. */
  declareState?(name: string, array?: string): string;
  element?(array: string, index: string): string;
}
