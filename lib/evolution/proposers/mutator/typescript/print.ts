import type { Expression } from "../expression.js";
import type { Site } from "../outline.js";

export const LOOSEST = 0;
export const TIGHTEST = 9;

const INFIX: Partial<Record<Expression["op"], { readonly sign: string; readonly precedence: number }>> = {
  or: { sign: "||", precedence: 2 },
  and: { sign: "&&", precedence: 3 },
  "<": { sign: "<", precedence: 4 },
  "<=": { sign: "<=", precedence: 4 },
  ">": { sign: ">", precedence: 4 },
  ">=": { sign: ">=", precedence: 4 },
  "+": { sign: "+", precedence: 5 },
  "-": { sign: "-", precedence: 5 },
  "*": { sign: "*", precedence: 6 },
  "/": { sign: "/", precedence: 6 },
  "**": { sign: "**", precedence: 7 },
};

function precedenceOf({ op, value, precedence }: Expression): number {
  if (precedence !== undefined) return precedence;
  if (op === "if") return 1;
  if (op === "negate" || value! < 0) return 8;
  return INFIX[op]?.precedence ?? TIGHTEST;
}

/** The least precedence that an operation's argument can have without parentheses. */
export function argumentPrecedence(op: Expression["op"], position: number): number {
  if (op === "if") return position === 2 ? 1 : 2;
  // JavaScript refuses both -a ** b and --a.
  if (op === "negate" || (op === "**" && position === 0)) return TIGHTEST;
  const infix = INFIX[op];
  if (!infix) return LOOSEST;
  return infix.precedence + (position === 0 || op === "**" ? 0 : 1);
}

export function print(expression: Expression, site?: Site): string {
  return enclose(expression, site?.precedence ?? LOOSEST, site?.parent?.expression.op);
}

function enclose(expression: Expression, least: number, parent?: Expression["op"]): string {
  const text = expression.text ?? compose(expression);
  // Regrouping a + (b - c) or a * (b / c) changes only the rounding.
  const regroups = (parent === "+" || parent === "*") && precedenceOf(expression) === INFIX[parent]!.precedence;
  return precedenceOf(expression) >= least || (regroups && !text.includes("%")) ? text : `(${text})`;
}

function compose({ op, args, value }: Expression): string {
  if (op === "number") return String(value);
  const texts = args.map((arg, position) => enclose(arg, argumentPrecedence(op, position), op));
  if (op === "if") return `${texts[0]} ? ${texts[1]} : ${texts[2]}`;
  if (op === "negate") return `-${texts[0]}`;
  const infix = INFIX[op];
  return infix ? texts.join(` ${infix.sign} `) : `Math.${op}(${texts.join(", ")})`;
}
