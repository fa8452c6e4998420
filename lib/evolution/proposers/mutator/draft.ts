import MagicString from "magic-string";
import type { Random } from "../../../base/random.js";
import { apply, type Expression, isCondition, type Operation, simplify, sizeOf } from "./expression.js";
import type { Language, Level, Outline, Site, Span } from "./outline.js";
import { isUseful } from "./probe.js";

/** An expression with this many numbers, variables and operations grows no further. */
const MAX_EXPRESSION = 40;

/** The same file in another good program. */
export interface Donor {
  readonly id: string;
  outline(): Outline | undefined;
}

/** Tries one change to a draft, and says in a few words what it did. If it does not apply, it leaves the draft alone. */
export type Move = (draft: Draft) => string | undefined;

/** A language may have moves of its own at some levels, each with its weight, in place of those of algebra. */
export interface LanguageWithMoves extends Language {
  readonly moves?: Partial<Record<Level, readonly (readonly [weight: number, move: Move])[]>>;
}

/** The whole expression that a site is part of. */
function rootOf(site: Site): Site {
  return site.parent ? rootOf(site.parent) : site;
}

/** A child in the making: changes to separate parts of one file of its parent. */
export class Draft {
  /** The ids of the donors that gave material. */
  readonly used = new Set<string>();
  readonly #text: MagicString;
  readonly #taken: Span[] = [];
  /** The statements that have been given a new neighbour. */
  readonly #anchors = new Set<Span>();
  readonly #names = new Set<string>();

  constructor(
    readonly outline: Outline,
    readonly language: LanguageWithMoves,
    readonly random: Random,
    /** From 0, for the finest changes, to 1 for the boldest. */
    readonly strength: number,
    readonly donors: readonly Donor[],
  ) {
    this.#text = new MagicString(outline.text);
  }

  toString(): string {
    return this.#text.toString();
  }

  /** Whether no change has touched a span yet. */
  isFree({ start, end }: Span): boolean {
    return this.#taken.every((span) => span.end <= start || end <= span.start);
  }

  /** A random untouched site, by its own weight times the given one. A risky site is mostly passed over even if alone. */
  pick(weight: (site: Site) => number | boolean): Site | undefined {
    const sites = this.outline.sites.filter((site) => Number(weight(site)) > 0 && this.isFree(site));
    if (sites.length === 0) return undefined;
    const site = this.random.weighted(sites, (each) => each.weight * Number(weight(each)));
    const safest = sites.reduce((most, each) => Math.max(most, each.weight), 0);
    return this.random.chance(safest) ? site : undefined;
  }

  /** A site where a formula can stand. A whole expression is likelier than any part, so that growth stays shallow. */
  pickFormula(accept: (site: Site) => boolean = () => true): Site | undefined {
    return this.pick((site) => {
      if (site.isData || isCondition(site.expression) || !accept(site)) return 0;
      return (site.expression.op === "number" ? 0.3 : 1) / (site.parent ? sizeOf(rootOf(site).expression) ** 0.75 : 1);
    });
  }

  /** Replaces a site, unless that would compute the same as before, seldom be finite, or be too long. */
  change(site: Site, expression: Expression): boolean {
    const growth = sizeOf(expression) - sizeOf(site.expression);
    if (growth > 0 && sizeOf(rootOf(site).expression) + growth > MAX_EXPRESSION) return false;
    // The operation above can undo a change, as max(x, 0) undoes max(max(x, 0), 0).
    const above = site.parent?.expression;
    const masks = above && above.op !== "if" && !isCondition(above);
    const args = above?.args.map((arg) => (arg === site.expression ? expression : arg)) ?? [];
    const useful = masks
      ? isUseful(above, apply(above.op as Operation, ...args))
      : isUseful(site.expression, expression);
    return useful && this.replace(site, expression);
  }

  replace(site: Site, expression: Expression): boolean {
    if (this.language.canPrint?.(expression) === false) return false;
    const text = this.language.print(simplify(expression), site);
    // Without a space, `return(x)` would become `returnx`, and `a-1` would become `a--1`.
    const joins = /\w\w|--|\+\+/.test(this.outline.text[site.start - 1] + text[0]);
    return this.overwrite(site, joins ? ` ${text}` : text);
  }

  /** Replaces a span, unless it has been touched, would stay the same or would lose a comment. */
  overwrite(span: Span, text: string): boolean {
    if (!this.isFree(span) || text === this.source(span) || this.#losesComment(span, text)) return false;
    this.#text.update(span.start, span.end, text);
    this.#taken.push(span);
    return true;
  }

  /** Removes a statement, and its line if it is alone there. */
  remove(statement: Span): boolean {
    // The neighbour would be left with the wrong indentation.
    if (this.language.indents && this.#anchors.has(statement)) return false;
    const indent = this.#indentOf(statement);
    const alone = indent !== undefined && this.outline.text[statement.end] === "\n";
    return this.overwrite(alone ? { start: statement.start - indent.length, end: statement.end + 1 } : statement, "");
  }

  insertBefore(statement: Span, line: string): void {
    this.#anchors.add(statement);
    const indent = this.#indentOf(statement);
    this.#text.appendLeft(statement.start, line + (indent === undefined ? " " : `\n${indent}`));
  }

  insertAfter(statement: Span, line: string): void {
    this.#anchors.add(statement);
    const indent = this.#indentOf(statement);
    const separator = this.source(statement).endsWith(";") ? " " : "; ";
    // A comment at the end of the line stays with its statement.
    const comment = this.outline.comments.find(
      ({ start, end }) =>
        start >= statement.end &&
        /^ *$/.test(this.source({ start: statement.end, end: start })) &&
        this.outline.text[end] === "\n",
    );
    if (indent === undefined) this.#text.appendRight(statement.end, separator + line);
    else this.#text.appendRight((comment ?? statement).end, `\n${indent}${line}`);
  }

  /** A name that the file does not use: the stem, or the stem and a number. */
  freshName(stem: string): string {
    for (let count = 1; ; count++) {
      const name = count === 1 ? stem : `${stem}${count}`;
      if (this.claim(name)) return name;
    }
  }

  /** Reserves a name, if the file does not use it. */
  claim(name: string): boolean {
    if (this.#names.has(name) || this.outline.text.split(/[^\w$]+/).includes(name)) return false;
    this.#names.add(name);
    return true;
  }

  source({ start, end }: Span): string {
    return this.outline.text.slice(start, end);
  }

  /** The white space before a statement that starts its line. */
  #indentOf({ start }: Span): string | undefined {
    const before = this.outline.text.slice(this.outline.text.lastIndexOf("\n", start - 1) + 1, start);
    return before.trim() === "" ? before : undefined;
  }

  #losesComment({ start, end }: Span, text: string): boolean {
    return this.outline.comments.some((at) => start <= at.start && at.end <= end && !text.includes(this.source(at)));
  }
}
