import { type Expression, isOperation, type Operation } from "../expression.js";
import { isNumeric, type Kinds } from "./kinds.js";
import { BRACKETED, LOOSEST, precedenceOf, TIGHTEST, UNARY } from "./print.js";
import { type Node, plainArguments, withoutParentheses } from "./tree.js";

/** An operation with the nodes of its arguments. */
interface Form {
  readonly op: Operation;
  readonly args: readonly Node[];
}

const TIGHT = /^(VariableName|Number|MemberExpression|CallExpression)$/;
const OPERATOR = /^(Binary|Unary|Conditional)Expression$/;
const ALIASES = new Map<string, Operation>([
  ["minimum", "min"],
  ["maximum", "max"],
  ["power", "**"],
  ["pow", "**"],
  ["where", "if"],
  ["logical_and", "and"],
  ["logical_or", "or"],
]);

/** The value of a number as written, with its sign. */
function literal({ type, text, children }: Node): number | undefined {
  const isNegated = type === "UnaryExpression" && children[0].text === "-" && children[1].type === "Number";
  if (type !== "Number" && !isNegated) return undefined;
  const value = Number((isNegated ? children[1].text : text).replaceAll("_", ""));
  return Math.abs(value) <= Number.MAX_SAFE_INTEGER ? (isNegated ? -value : value) : undefined;
}

const isComparison = (node?: Node): boolean =>
  node?.type === "BinaryExpression" && /^(CompareOp|in|is|not)$/.test(node.children[1].type);

/** The operation on numbers or conditions that a node is, if it is one. */
function formOf(node: Node, kinds: Kinds): Form | undefined {
  const { type, children } = node;
  const form = (op: string | undefined, args: readonly Node[]): Form | undefined => {
    if (op === undefined || !isOperation(op)) return undefined;
    const values = op === "if" ? args.slice(1) : args;
    const fits = (arg: Node): boolean =>
      op === "and" || op === "or"
        ? /^(and|or|[<>]=?)$/.test(formOf(withoutParentheses(arg), kinds)?.op ?? "")
        : kinds.of(arg) !== "other";
    return values.every(fits) ? { op, args } : undefined;
  };
  if (type === "BinaryExpression") {
    const isChain = isComparison(node) && [node.parent, children[0], children[2]].some(isComparison);
    return isChain ? undefined : form(children[1].text, [children[0], children[2]]);
  }
  if (type === "UnaryExpression") return children[0].text === "-" ? form("negate", [children[1]]) : undefined;
  if (type === "ConditionalExpression" && isNumeric(kinds.of(node)))
    return form("if", [children[2], children[0], children[4]]);
  if (type !== "CallExpression") return undefined;
  const { module, name } = kinds.calleeOf(node);
  // numpy's own min and max reduce an array, and their second argument is an axis.
  if (!module || (module === "numpy" && (name === "min" || name === "max"))) return undefined;
  const op = ALIASES.get(name) ?? name;
  const arity = op === "if" ? 3 : /^(min|max|\*\*|and|or)$/.test(op) ? 2 : 1;
  const args = plainArguments(node);
  return args?.length === arity ? form(op, args) : undefined;
}

/** Whether a line ends within a node, outside any bracket of its own. */
function isBroken(node: Node): boolean {
  if (!node.text.includes("\n")) return false;
  if (node.type === "ContinuedString") return true;
  if (!OPERATOR.test(node.type) && !TIGHT.test(node.type) && node.type !== "LambdaExpression") return false;
  const outer = node.type === "MemberExpression" && node.text.endsWith("]") ? node.children.slice(0, 2) : node.children;
  const gap = (child: Node, i: number): string =>
    node.text.slice(outer[i - 1].end - node.start, child.start - node.start);
  return outer.some((child, i) => isBroken(child) || (i > 0 && gap(child, i).includes("\n")));
}

/** Reads nodes as expressions. The same node always gives the same object. */
export function expressionReader(kinds: Kinds): (node: Node) => Expression {
  const known = new Map<Node, Expression>();
  const convert = (node: Node): Expression => {
    const { text } = node;
    const fixed = isBroken(node) ? BRACKETED : TIGHT.test(node.type) ? TIGHTEST : undefined;
    const value = literal(node);
    if (value !== undefined) return { op: "number", args: [], value, text, precedence: fixed ?? UNARY };
    const form = formOf(node, kinds);
    if (form) return { op: form.op, args: form.args.map(read), text, precedence: fixed ?? precedenceOf(form.op) };
    return { op: "atom", args: [], text, precedence: fixed ?? LOOSEST };
  };
  const read = (wrapped: Node): Expression => {
    const node = withoutParentheses(wrapped);
    if (!known.has(node)) known.set(node, convert(node));
    return known.get(node)!;
  };
  return read;
}
