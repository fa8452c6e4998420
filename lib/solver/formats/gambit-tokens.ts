import { MAX_PLAYERS } from "../tree/compile.js";

export interface Token {
  readonly kind: "string" | "word" | "{" | "}" | "end";
  readonly text: string;
  readonly line: number;
}

const NUMBER = /^([+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?)(?:\/(\d+))?$/i;

/** The tokens of a Gambit file, one ahead. Commas count as spaces, and `#` starts a comment. */
export class Tokens {
  next: Token;
  private line = 1;
  private at = 0;
  private readonly text: string;
  private readonly word = /[^\s,{}"]+/y;

  constructor(
    text: string,
    private readonly file: string,
  ) {
    this.text = text.replace(/\r\n?/g, "\n");
    this.next = this.scan();
  }

  fail(reason: string, line = this.next.line): never {
    throw new Error(`${this.file}, line ${line}: ${reason}.`);
  }

  unexpected(what: string): never {
    const { kind, text } = this.next;
    const shown = JSON.stringify(text.length > 30 ? `${text.slice(0, 30)}…` : text);
    this.fail(`expected ${what}, but ${kind === "end" ? "the file ends" : `found ${shown}`}`);
  }

  /** The next token's text, if it is of this kind. */
  optional(kind: Token["kind"]): string | undefined {
    const token = this.next;
    if (token.kind !== kind) return undefined;
    this.next = this.scan();
    return token.text;
  }

  take(kind: Token["kind"], what: string): string {
    return this.optional(kind) ?? this.unexpected(what);
  }

  /** The next word in lower case, which must match the pattern. */
  matching(pattern: RegExp, what: string): string {
    if (!pattern.test(this.next.text)) this.unexpected(what);
    return this.take("word", what).toLowerCase();
  }

  integer(what: string): number {
    return Number(this.matching(/^\d{1,15}$/, what));
  }

  /** A decimal or a fraction. */
  number(what: string): number {
    const [, top, bottom = "1"] = NUMBER.exec(this.next.text) ?? [];
    const value = Number(top) / Number(bottom);
    if (!Number.isFinite(value)) this.unexpected(what);
    this.take("word", what);
    return value;
  }

  /** The items between braces, if a brace comes next. */
  list<T>(readItem: () => T): T[] | undefined {
    if (this.optional("{") === undefined) return undefined;
    const items: T[] = [];
    while (this.optional("}") === undefined) items.push(readItem());
    return items;
  }

  private scan(): Token {
    const { text } = this;
    const lastLine = this.line;
    for (let comment = false; this.at < text.length; this.at++) {
      const sign = text[this.at];
      if (sign === "\n") this.line++;
      comment = sign === "#" || (comment && sign !== "\n");
      if (!comment && sign !== " " && !/[\s,]/.test(sign)) break;
    }
    const { line, at } = this;
    const sign = text[at];
    if (sign === undefined) return { kind: "end", text: "", line: lastLine };
    if (sign === "{" || sign === "}") return { kind: sign, text: text[this.at++], line };
    if (sign !== '"') {
      this.word.lastIndex = at;
      this.at += this.word.exec(text)![0].length;
      return { kind: "word", text: text.slice(at, this.at), line };
    }
    for (this.at++; text[this.at] !== '"'; this.at++) {
      if (this.at >= text.length) this.fail("a quotation mark is never closed", line);
      if (text[this.at] === "\\") this.at++;
      if (text[this.at] === "\n") this.line++;
    }
    return { kind: "string", text: text.slice(at + 1, this.at++).replace(/\\(["\\])/g, "$1"), line };
  }
}

/** Reads up to the players' names, and gives their number. */
export function readHeader(tokens: Tokens, format: string, version: number): number {
  tokens.matching(new RegExp(`^${format}$`, "i"), `the header ${format} ${version} R`);
  tokens.matching(new RegExp(`^${version}$`), `version ${version}`);
  tokens.matching(/^[rd]$/i, "R or D");
  tokens.optional("string");
  const { line } = tokens.next;
  const players = tokens.list(() => tokens.take("string", "a player's name in quotes, or }"))?.length;
  if (players === undefined) tokens.unexpected("the players' names in braces");
  if (players < 1 || players > MAX_PLAYERS) tokens.fail(`a game needs from 1 to ${MAX_PLAYERS} players`, line);
  return players;
}

/** The label, with the number added if the label is empty or taken. */
export function uniqueName(label: string, number: number, taken: Set<string>, scope = ""): string {
  let name = label;
  while (name === "" || taken.has(scope + name)) name = `${name} #${number}`.trim();
  taken.add(scope + name);
  return name;
}
