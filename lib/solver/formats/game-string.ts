/** A parsed OpenSpiel game string, such as `kuhn_poker(players=3)`. Names and values are in lower case. */
export interface GameString {
  readonly name: string;
  /** A plain value is a name without parameters. */
  readonly parameters: ReadonlyMap<string, GameString>;
}

const MAX_LENGTH = 1000;
const MAX_NESTING = 4;
const DECIMAL = String.raw`\s*-?\d{1,9}(\.\d{0,6})?\s*`;

export function parseGameString(text: string): GameString {
  if (typeof text !== "string") throw new Error('A game is named by a string, such as "kuhn_poker(players=2)".');
  if (text.length > MAX_LENGTH) {
    throw new Error(`The game string has ${text.length} characters; the limit is ${MAX_LENGTH}.`);
  }
  const tokens = text.toLowerCase().match(/\[[^\]]*\]|[\w.+-]+|\S/g) ?? [];
  let at = 0;

  function fail(reason: string): never {
    throw new Error(`Cannot read the game string ${JSON.stringify(text)}: ${reason}.`);
  }
  function expected(what: string): never {
    fail(`expected ${what} but found ${at < tokens.length ? `"${tokens[at]}"` : "the end"}`);
  }
  function skip(sign: string): boolean {
    if (tokens[at] !== sign) return false;
    at++;
    return true;
  }
  function word(what: string): string {
    return /^([\w.+-]|\[.*\])/s.test(tokens[at] ?? "") ? tokens[at++] : expected(what);
  }
  function call(depth: number): GameString {
    if (depth > MAX_NESTING) fail(`it is nested more than ${MAX_NESTING} deep`);
    const name = word(depth === 0 ? "a game's name" : "a value");
    const parameters = new Map<string, GameString>();
    if (skip("(") && !skip(")")) {
      do {
        const key = word("a parameter's name");
        if (parameters.has(key)) fail(`${key} is given twice`);
        if (!skip("=")) expected(`"=" after ${key}`);
        parameters.set(key, call(depth + 1));
      } while (skip(","));
      if (!skip(")")) expected('"," or ")"');
    }
    return { name, parameters };
  }

  const game = call(0);
  if (at < tokens.length) expected("the end");
  return game;
}

/** Reads a game's parameters with their types and defaults, and remembers which ones the game knows. */
export class ParameterReader {
  readonly #known: string[] = [];

  constructor(private readonly game: GameString) {}

  integer(key: string, fallback: number, min: number, max: number): number {
    const text = this.#read(key) ?? String(fallback);
    if (!/^\d+$/.test(text) || Number(text) < min || Number(text) > max) {
      this.#refuse(key, min === max ? String(min) : `a whole number from ${min} to ${max}`, text);
    }
    return Number(text);
  }

  /** The first choice is the default. */
  choice<T extends string>(key: string, choices: readonly T[]): T {
    const text = this.#read(key) ?? choices[0];
    return choices.find((choice) => choice === text) ?? this.#refuse(key, choices.join(" or "), text);
  }

  flag(key: string, fallback = false): boolean {
    return this.choice(key, [String(fallback), String(!fallback)]) === "true";
  }

  text(key: string, fallback: string, pattern: RegExp, wanted: string): string {
    const text = this.#read(key) ?? fallback;
    return pattern.test(text) ? text : this.#refuse(key, wanted, text);
  }

  number(key: string, fallback: number): number {
    return Number(this.text(key, String(fallback), new RegExp(`^${DECIMAL}$`), "a number, such as 1.5"));
  }

  /** Numbers as OpenSpiel lists them: `[1;2.5]`. */
  list(key: string, fallback: readonly number[]): number[] {
    const pattern = new RegExp(`^\\[${DECIMAL}(;${DECIMAL})*\\]$`);
    const text = this.text(key, `[${fallback.join(";")}]`, pattern, "a list of numbers, such as [1;2]");
    return text.slice(1, -1).split(";").map(Number);
  }

  /** Throws if a parameter was given that nothing has read. */
  finish(): void {
    const unknown = [...this.game.parameters.keys()].find((key) => !this.#known.includes(key));
    if (unknown) throw new Error(`${this.game.name} has no parameter ${unknown}. It has ${this.#known.join(", ")}.`);
  }

  #read(key: string): string | undefined {
    this.#known.push(key);
    const value = this.game.parameters.get(key);
    return value?.parameters.size ? `${value.name}(…)` : value?.name;
  }

  #refuse(key: string, wanted: string, text: string): never {
    throw new Error(`${this.game.name}: ${key} must be ${wanted} (got ${text}).`);
  }
}
