import { type Expression, parts } from "../expression.js";
import type { Site } from "../outline.js";

/** The precedence of text that is broken over lines, and so can stand only within brackets. */
export const BRACKETED = -1;
export const LOOSEST = 0;
export const UNARY = 7;
export const TIGHTEST = 9;

type Op = Expression["op"];

const INFIX: Partial<Record<Op, number>> = {
  ...{ or: 2, and: 3, "<": 4, "<=": 4, ">": 4, ">=": 4 },
  ...{ "+": 5, "-": 5, "*": 6, "/": 6, "**": 8 },
};

/** What one file offers for writing expressions. */
export interface Dialect {
  /** The names under which it imports these modules. */
  readonly numpy?: string;
  readonly math?: string;
  /** Whether a variable is known to hold a single number. */
  isScalar(atom: string): boolean;
  /** Whether a site is the test of an `if`, or a part of one. */
  isTest(site: Site): boolean;
}

export function precedenceOf(op: Op): number {
  return op === "if" ? 1 : op === "negate" ? UNARY : (INFIX[op] ?? TIGHTEST);
}

/** The least precedence that an operator's argument can have without parentheses. */
export function argumentPrecedence(op: Op, position: number): number {
  if (op === "if") return position === 2 ? 1 : 2;
  if (op === "negate") return UNARY + 1;
  if (op === "**") return position === 0 ? TIGHTEST : UNARY;
  // Without parentheses, a < b < c would be a chain.
  return INFIX[op]! + (position === 0 && INFIX[op] !== INFIX["<"] ? 0 : 1);
}

/** Whether the file's imports suffice to write an expression. */
export function canPrint({ numpy, math }: Dialect, expression: Expression): boolean {
  const isBuiltIn = (op: Op): boolean => op in INFIX || /^(number|if|negate|min|max|abs|sqrt|round)$/.test(op);
  return !!numpy || parts(expression).every(({ op, text }) => text || isBuiltIn(op) || (math && op !== "sign"));
}

/** Python for an expression. Where numpy is imported, whatever may be an array is treated element by element. */
export function print(dialect: Dialect, expression: Expression, site?: Site): string {
  const { numpy, math } = dialect;

  function enclose(part: Expression, least: number, isTest: boolean, parent?: Op): string {
    const [text, precedence] = part.text ? [part.text, part.precedence ?? TIGHTEST] : compose(part, isTest);
    // Regrouping a + (b - c) or a * (b / c) changes only the rounding.
    const regroups = (parent === "+" || parent === "*") && precedence === INFIX[parent] && !/%|\/\/|@/.test(text);
    return precedence >= least || regroups ? text : `(${text})`;
  }

  function compose(part: Expression, isTest: boolean): [text: string, precedence: number] {
    const { op, args, value } = part;
    if (op === "number") return [String(value), value! < 0 ? UNARY : TIGHTEST];
    const call = (name: string): [string, number] => {
      return [`${name}(${args.map((arg) => enclose(arg, BRACKETED, false)).join(", ")})`, TIGHTEST];
    };
    const atoms = parts(op === "if" ? args[0] : part).filter((each) => each.op === "atom");
    const isElementwise = numpy && !atoms.every(({ text }) => dialect.isScalar(text!));
    if (isElementwise && op === "if") return call(`${numpy}.where`);
    if (isElementwise && !isTest && (op === "and" || op === "or")) return call(`${numpy}.logical_${op}`);
    if (op === "min" || op === "max") return call(isElementwise ? `${numpy}.${op}imum` : op);
    if (op === "abs" || (op === "round" && !isElementwise)) return call(op);
    if (op === "sqrt" && !numpy && !math) return [`${enclose(args[0], TIGHTEST, false)} ** 0.5`, INFIX["**"]!];
    if (precedenceOf(op) === TIGHTEST) return call(`${numpy ?? math}.${op}`);
    const texts = args.map((arg, i) => enclose(arg, argumentPrecedence(op, i), op === "if" ? i === 0 : isTest, op));
    const text = op === "if" ? `${texts[1]} if ${texts[0]} else ${texts[2]}` : texts.join(` ${op} `);
    return [op === "negate" ? `-${text}` : text, precedenceOf(op)];
  }

  const text = enclose(
    expression,
    site?.precedence ?? LOOSEST,
    !!site && dialect.isTest(site),
    site?.parent?.expression.op,
  );
  // 2.0 must not become 3, which would make an array of such numbers hold integers.
  const wasFloat = site?.expression.op === "number" && /\.|^[\d_-]+e/i.test(site.expression.text!);
  return wasFloat && /^-?\d+$/.test(text) ? `${text}.0` : text;
}
