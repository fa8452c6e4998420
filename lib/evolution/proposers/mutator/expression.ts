/** What each operation means. Truth is 1 and falsehood is 0. A language prints these in its own way. */
const OPERATIONS = {
  "+": (a: number, b: number) => a + b,
  "-": (a: number, b: number) => a - b,
  "*": (a: number, b: number) => a * b,
  "/": (a: number, b: number) => a / b,
  "**": (a: number, b: number) => a ** b,
  "<": (a: number, b: number) => Number(a < b),
  "<=": (a: number, b: number) => Number(a <= b),
  ">": (a: number, b: number) => Number(a > b),
  ">=": (a: number, b: number) => Number(a >= b),
  and: (a: number, b: number) => a && b,
  or: (a: number, b: number) => a || b,
  if: (test: number, yes: number, no: number) => (test ? yes : no),
  negate: (a: number) => -a,
  min: Math.min,
  max: Math.max,
  abs: Math.abs,
  sign: Math.sign,
  sqrt: Math.sqrt,
  exp: Math.exp,
  log: Math.log,
  log1p: Math.log1p,
  tanh: Math.tanh,
  sin: Math.sin,
  cos: Math.cos,
  floor: Math.floor,
  ceil: Math.ceil,
  round: Math.round,
};

export type Operation = keyof typeof OPERATIONS;

/** An expression of any language: a number, an operation, or an atom (a variable, or anything not looked into). */
export interface Expression {
  readonly op: Operation | "number" | "atom";
  readonly args: readonly Expression[];
  readonly value?: number;
  /** The text as it was written, which is printed unchanged. Every atom has one; a new node has none. */
  readonly text?: string;
  /** How tightly `text` binds, on the language's own scale. By default it never needs parentheses. */
  readonly precedence?: number;
}

export const number = (value: number): Expression => ({ op: "number", args: [], value });
export const atom = (text: string): Expression => ({ op: "atom", args: [], text });
export const apply = (op: Operation, ...args: Expression[]): Expression => ({ op, args });

export function isOperation(name: string): name is Operation {
  return Object.hasOwn(OPERATIONS, name);
}

export function isCondition({ op }: Expression): boolean {
  return ["<", "<=", ">", ">=", "and", "or"].includes(op);
}

/** The expression and all that it contains, outermost first. */
export function parts(expression: Expression): Expression[] {
  return [expression, ...expression.args.flatMap(parts)];
}

export function sizeOf(expression: Expression): number {
  return expression.args.reduce((sum, arg) => sum + sizeOf(arg), 1);
}

/** The value, given those of the atoms. */
export function evaluate(expression: Expression, valueOf: (atom: string) => number): number {
  if (expression.op === "number") return expression.value!;
  if (expression.op === "atom") return valueOf(expression.text!);
  const operation: (...args: number[]) => number = OPERATIONS[expression.op];
  return operation(...expression.args.map((arg) => evaluate(arg, valueOf)));
}

/** Whether the form alone shows that the value cannot be negative. */
export function isNonNegative({ op, args, value }: Expression): boolean {
  if (op === "number") return value! >= 0;
  if (op === "max") return args.some(isNonNegative);
  if (op === "**") return args[1].value! % 2 === 0 || isNonNegative(args[0]);
  if (op === "if") return args.slice(1).every(isNonNegative);
  if (["+", "*", "/", "min", "log1p", "tanh"].includes(op)) return args.every(isNonNegative);
  return ["abs", "sqrt", "exp"].includes(op);
}

/** The same value with constants folded and identities dropped. With `deep`, also within text as it was written. */
export function simplify(expression: Expression, deep = false): Expression {
  if (expression.op === "number" || expression.op === "atom" || (expression.text && !deep)) return expression;
  const args = expression.args.map((arg) => simplify(arg, deep));
  const node = args.every((arg, i) => arg === expression.args[i]) ? expression : apply(expression.op, ...args);
  return shorten(node) ?? node;
}

function shorten(node: Expression): Expression | undefined {
  const { op, args } = node;
  const [a, b] = args;
  if (!isCondition(node) && args.every((arg) => arg.op === "number")) {
    const value = evaluate(node, () => NaN);
    if (Number.isFinite(value)) return number(Number(value.toPrecision(12)));
  }
  if ((op === "+" || op === "-") && b.value === 0) return a;
  if ((op === "*" || op === "/" || op === "**") && b.value === 1) return a;
  if ((op === "+" && a.value === 0) || (op === "*" && a.value === 1)) return b;
  if ((op === "+" || op === "-") && b.value! < 0) return apply(op === "+" ? "-" : "+", a, number(-b.value!));
  if (op === "*" && a.op === "number" && b.op === "*" && b.args[0].op === "number") {
    return simplify(apply("*", apply("*", a, b.args[0]), b.args[1]));
  }
  if (op === "*" && (a.value === 0 || b.value === 0)) return number(0);
  if (op === "if" && parts(a).every((part) => part.op !== "atom")) return args[evaluate(a, () => NaN) ? 1 : 2];
  if (op === "negate" && a.op === "negate") return a.args[0];
  if (op === "abs" && isNonNegative(a)) return a;
  return undefined;
}
