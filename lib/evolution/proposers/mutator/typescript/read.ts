import type { Node } from "@babel/types";
import { type Expression, isOperation, type Operation } from "../expression.js";
import { LOOSEST, TIGHTEST } from "./print.js";
import { isMath, labelOf, type Types } from "./types.js";

/** An operation with the nodes of its arguments. */
export interface Form {
  readonly op: Operation;
  readonly args: readonly Node[];
}

const TIGHT = /^(Identifier|\w*MemberExpression|\w*CallExpression|TSNonNullExpression|ParenthesizedExpression)$/;

export function withoutParentheses(node: Node): Node {
  return node.type === "ParenthesizedExpression" ? withoutParentheses(node.expression) : node;
}

/** The value of a number as written, with its sign. */
function literal(node: Node): number | undefined {
  if (node.type === "NumericLiteral") return Number.isFinite(node.value) ? node.value : undefined;
  const negated = node.type === "UnaryExpression" && node.operator === "-" && node.argument.type === "NumericLiteral";
  return negated && literal(node.argument) !== undefined ? -literal(node.argument)! : undefined;
}

/** The operation on numbers or conditions that a node is, if it is one. */
function formOf(node: Node, types: Types): Form | undefined {
  const numbers = (...args: Node[]): boolean => args.every((arg) => ["number", "unknown"].includes(`${types.of(arg)}`));
  switch (node.type) {
    case "BinaryExpression":
      if (!isOperation(node.operator) || !numbers(node.left, node.right)) return undefined;
      return { op: node.operator, args: [node.left, node.right] };
    case "LogicalExpression": {
      const args = [node.left, node.right];
      if (node.operator === "??" || args.some((arg) => types.of(arg) !== "other")) return undefined;
      if (!args.every((arg) => formOf(withoutParentheses(arg), types))) return undefined;
      return { op: node.operator === "&&" ? "and" : "or", args };
    }
    case "UnaryExpression":
      if (node.operator !== "-" || literal(node) !== undefined || !numbers(node.argument)) return undefined;
      return { op: "negate", args: [node.argument] };
    case "ConditionalExpression":
      return types.of(node) === "number" ? { op: "if", args: [node.test, node.consequent, node.alternate] } : undefined;
    case "CallExpression": {
      const name = isMath(node.callee) ? labelOf(node.callee) : undefined;
      const op = name === "pow" ? "**" : name;
      const arity = op === "min" || op === "max" || op === "**" ? 2 : 1;
      const plain = node.arguments.length === arity && node.arguments.every((arg) => arg.type !== "SpreadElement");
      return op && isOperation(op) && plain ? { op, args: node.arguments } : undefined;
    }
    default:
      return undefined;
  }
}

/** Reads nodes as expressions. The same node always gives the same object. */
export function expressionReader(source: string, types: Types): (node: Node) => Expression {
  const known = new Map<Node, Expression>();
  const convert = (node: Node): Expression => {
    const text = source.slice(node.start!, node.end!);
    const value = literal(node);
    if (value !== undefined) return { op: "number", args: [], value, text, precedence: text[0] === "-" ? 8 : TIGHTEST };
    const form = formOf(node, types);
    const tight = TIGHT.test(node.type) ? TIGHTEST : undefined;
    if (form) return { op: form.op, args: form.args.map(read), text, precedence: tight };
    return { op: "atom", args: [], text, precedence: tight ?? LOOSEST };
  };
  const read = (wrapped: Node): Expression => {
    const node = withoutParentheses(wrapped);
    if (!known.has(node)) known.set(node, convert(node));
    return known.get(node)!;
  };
  return read;
}
