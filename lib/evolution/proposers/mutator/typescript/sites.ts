import type { Node } from "@babel/types";
import { isCondition } from "../expression.js";
import type { Site, Variable } from "../outline.js";
import type { Layout } from "./layout.js";
import { argumentPrecedence, LOOSEST, TIGHTEST } from "./print.js";
import { expressionReader, withoutParentheses } from "./read.js";
import { isFunction, isLoop, type Tree } from "./tree.js";
import type { Types } from "./types.js";
import { Variables } from "./variables.js";

/** The weight of a number that a loop or an index depends on. */
const RISKY = 0.01;

/** Nodes in which any expression can stand without parentheses. */
const OPEN = /Statement$|Property$|^(VariableDeclarator|Assignment\w+|(Call|New|Array|ArrowFunction)Expression)$/;
/** Nodes whose children are names, targets, labels or unused values. */
const CLOSED = /Pattern$|Method$|MemberExpression$|^(Update|TSNonNull|Export|Rest|SwitchCase|ExpressionStatement)/;

/** The numbers and conditions within the blocks. */
export function findSites(text: string, tree: Tree, types: Types, layout: Layout): Site[] {
  const read = expressionReader(text, types);
  const variables = new Variables(tree, types);
  const sites = new Map<Node, Site>();
  const places = new Map<string, number>();

  for (const node of tree.nodes) {
    if (node.type === "ParenthesizedExpression" || !layout.isEditable(node)) continue;
    if (!/Expression$|^(Identifier|NumericLiteral)$/.test(node.type)) continue;
    const lineage = tree.lineage(node);
    const level = lineage.findIndex((at, i) => i > 0 && at.type !== "ParenthesizedExpression");
    const [outer, holder] = [lineage[level - 1], lineage[level]];
    if (!isValue(outer, holder, lineage[level + 1]) || tree.bindings.get(node)?.id === node) continue;

    const expression = read(node);
    const above = sites.get(holder);
    if (above?.expression.op === "number") continue;
    const position = above?.expression.args.indexOf(expression) ?? -1;
    const parent = position < 0 ? undefined : above;
    const isTest = parent?.expression.op === "if" && position === 0;
    if (!isCondition(expression) && (isTest || (!parent && types.of(node) !== "number"))) continue;
    const steers = variables.steers(node);
    if (steers && !isLoopLimit(node, holder, lineage[level + 1])) continue;

    const target = targetOf(lineage);
    const owner = layout.ownerOf(node);
    const role = `${owner}/${target ? text.slice(target.start!, target.end!) : holder.type}`;
    if (!parent) places.set(role, (places.get(role) ?? 0) + 1);
    // Parentheses around several lines or a comment are layout, and stay.
    const padding = text.slice(outer.start!, node.start!) + text.slice(node.end!, outer.end!);
    const keeps = /[\n/]/.test(padding);
    const open = keeps || (!parent && OPEN.test(holder.type));
    let inScope: readonly Variable[] | undefined;
    sites.set(node, {
      start: (keeps ? node : outer).start!,
      end: (keeps ? node : outer).end!,
      expression,
      parent,
      precedence: open ? LOOSEST : parent ? precedenceIn(holder, parent, position) : TIGHTEST,
      weight: steers || (target && variables.isSteering(target)) ? RISKY : 1,
      isData: expression.op === "number" && (steers || (!parent && isData(lineage.slice(level)))),
      owner,
      place: parent?.place ?? `${role}/${places.get(role)}`,
      statement: layout.statementOf(node),
      variables: () => (inScope ??= parent?.variables() ?? variables.at(node)),
      needs: () => [
        ...tree.free(node).map(({ id }) => id.name),
        ...(/\bthis\b/.test(expression.text!) ? ["this"] : []),
      ],
      sees: (name) => (name === "this" ? types.classOf(node) !== undefined : layout.sees(name, node)),
    });
  }
  return [...sites.values()];
}

function precedenceIn(holder: Node, parent: Site, position: number): number {
  return holder.type === "CallExpression" ? LOOSEST : argumentPrecedence(parent.expression.op, position);
}

/** Whether a node is read for its value, so that another expression could take its place. */
function isValue(node: Node, holder: Node, above: Node | undefined): boolean {
  switch (holder.type) {
    case "AssignmentExpression":
    case "AssignmentPattern":
      return holder.right === node;
    case "ObjectProperty":
      return holder.value === node && !holder.shorthand && above?.type === "ObjectExpression";
    case "ClassProperty":
    case "ClassPrivateProperty":
      return holder.value === node;
    case "UnaryExpression":
      return holder.operator !== "delete" && holder.operator !== "typeof";
    default:
      return !CLOSED.test(holder.type);
  }
}

/** Whether a node is the fixed number in a test such as `i < 10`. */
function isLoopLimit(node: Node, holder: Node, loop: Node): boolean {
  const compares = holder.type === "BinaryExpression" && holder.operator.startsWith("<");
  return node.type === "NumericLiteral" && compares && loop.type === "ForStatement";
}

/** What the expression at the start of a lineage is assigned to. */
function targetOf(lineage: readonly Node[]): Node | undefined {
  for (const at of lineage) {
    if (at.type === "AssignmentExpression") return withoutParentheses(at.left);
    if (at.type === "VariableDeclarator") return at.id;
    if (isFunction(at) || isLoop(at)) break;
  }
  return undefined;
}

/** Whether a number with these ancestors is an entry of a table, or a constant outside any function. */
function isData(ancestors: readonly Node[]): boolean {
  return ["ArrayExpression", "ObjectProperty"].includes(ancestors[0].type) || !ancestors.some(isFunction);
}
