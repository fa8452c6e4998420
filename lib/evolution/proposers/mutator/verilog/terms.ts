// Reads the right-hand sides of a Verilog file's assignments. Whatever it does not follow, it leaves out.
import type { Span } from "../outline.js";

/** An expression. The span includes its parentheses. */
export interface Term extends Span {
  /** A binary operator, `?`, a unary operator, `{` for a concatenation or a call, or the empty text for a name or number. */
  readonly op: string;
  readonly args: readonly Term[];
}

const TOKEN =
  /\/\/.*|\/\*[^]*?(?:\*\/|$)|(?<code>\d*'[sS]?[a-zA-Z]?\s*[\w?]+|\\\S+\s|[\w$]+|<<<|>>>|[=!]==?|[<>]=|<<|>>|&&|\|\||\*\*|~[&|^]|\^~|\S)/g;

/** From the loosest to the tightest. */
const BINARY = ["||", "&&", "|", "^ ~^ ^~", "&", "== != === !==", "< <= > >=", "<< >> <<< >>>", "+ -", "* / %", "**"];
const RANKS = new Map(BINARY.flatMap((ops, rank) => ops.split(" ").map((op) => [op, rank + 1] as const)));
const UNARY = /^(~?[&|^]|[-+~!])$/;
const MAX_DEPTH = 200;

interface Token extends Span {
  readonly text: string;
}

/** The expressions that are assigned, outside the headers of loops and the values of parameters. */
export function assignedTerms(source: string): Term[] {
  const tokens: Token[] = [];
  for (const { 0: text, index: start, groups } of source.matchAll(TOKEN)) {
    if (groups!.code) tokens.push({ text, start, end: start + text.length });
  }
  const terms: Term[] = [];
  let [nesting, isParameter] = [0, false];
  tokens.forEach(({ text }, at) => {
    nesting += Number(text === "(") - Number(text === ")");
    isParameter = text !== ";" && (isParameter || text === "parameter" || text === "localparam");
    const term = text === "=" && nesting === 0 && !isParameter && readTerm(tokens, at + 1);
    if (term) terms.push(term);
  });
  return terms;
}

function readTerm(tokens: readonly Token[], at: number): Term | undefined {
  const peek = (): string => tokens[at]?.text ?? "";
  const take = (text: string): boolean => peek() === text && ++at > 0;
  const need = (holds: boolean): void => {
    if (!holds) throw new SyntaxError();
  };
  const from = (first: number, op: string, args: readonly Term[]): Term => ({
    start: tokens[first].start,
    end: tokens[at - 1].end,
    op,
    args,
  });

  function expression(depth: number, least = 0): Term {
    const first = at;
    let term = operand(depth + 1);
    for (let op = peek(); (RANKS.get(op) ?? 0) > least; op = peek()) {
      take(op);
      term = from(first, op, [term, expression(++depth, RANKS.get(op))]);
    }
    if (least > 0 || !take("?")) return term;
    const chosen = expression(depth + 1);
    need(take(":"));
    return from(first, "?", [term, chosen, expression(depth + 1)]);
  }

  function list(depth: number, end: string): Term[] {
    const items: Term[] = [];
    do items.push(expression(depth));
    while (take(",") || peek() === "{");
    need(take(end));
    return items;
  }

  function operand(depth: number): Term {
    const [first, text] = [at, peek()];
    need(depth < MAX_DEPTH && text !== "" && take(text));
    if (UNARY.test(text)) return from(first, text, [operand(depth + 1)]);
    if (text === "{") return from(first, "{", list(depth, "}"));
    if (text === "(") {
      const [{ op, args }] = list(depth, ")");
      return from(first, op, args);
    }
    need(/^[\w$'\\]/.test(text));
    if (take("(")) return from(first, "{", list(depth, ")"));
    for (let open = 0; peek() === "[" || open > 0; at++) {
      need(peek() !== "");
      open += Number(peek() === "[") - Number(peek() === "]");
    }
    return from(first, "", []);
  }

  try {
    const term = expression(0);
    return peek() === ";" || peek() === "," ? term : undefined;
  } catch (error) {
    if (error instanceof SyntaxError) return undefined;
    throw error;
  }
}
