import { isCondition } from "../expression.js";
import type { Site, Variable } from "../outline.js";
import { isNumeric, type Kinds } from "./kinds.js";
import type { Layout } from "./layout.js";
import { type Names, targetsOf } from "./names.js";
import { argumentPrecedence, BRACKETED, LOOSEST, TIGHTEST } from "./print.js";
import { expressionReader } from "./read.js";
import { keywordOf, lineage, type Node, sibling, withoutParentheses } from "./tree.js";
import { variablesAt } from "./variables.js";

/** The weight of a number that a loop or an index depends on. */
const RISKY = 0.01;

const VALUE = /^(Number|VariableName|(Binary|Unary|Conditional|Call|Member)Expression)$/;
/** Nodes that are not looked into: they hold names, types or text, or only check and report. */
const CLOSED =
  /Pattern$|^(TypeDef|TypeParamList|Decorator|\w*String|(Import|Scope|Delete|Assert|Raise|Print|Type)(Statement|Definition))$/;
const ASIDE = /^(print\s*\(|(logging|logger|warnings|plt)\.\w+\(|if __name__\b)/;
/** Keyword arguments that are no matter of degree. */
const FIXED_KEYWORD = /^(axis|ndmin|ddof|dim)$/;
/** Nodes in which any expression can stand without parentheses. */
const OPEN = /^((Assign|Update|Return|If)Statement|ArgList|ParamList|(Array|Tuple|Dictionary|Set)Expression)$/;

/** The numbers and conditions within the blocks, and those of them that are tests of an `if`. */
export function findSites(root: Node, names: Names, kinds: Kinds, layout: Layout): { sites: Site[]; tests: Set<Site> } {
  const read = expressionReader(kinds);
  const sites: Site[] = [];
  const tests = new Set<Site>();
  const places = new Map<string, number>();

  function siteOf(outer: Node, node: Node, above: Site | undefined): Site | undefined {
    // These mean something else, or nothing, in another place.
    if (!VALUE.test(node.type) || !layout.isEditable(outer) || /:=|\b(yield|await|async)\b/.test(node.text)) return;
    const holder = outer.parent!;
    const expression = read(node);
    const position = above?.expression.args.indexOf(expression) ?? -1;
    const parent = position < 0 ? undefined : above;
    if (!parent && !isValue(outer)) return undefined;
    const isTest =
      holder.type === "IfStatement" || (holder.type !== "BinaryExpression" && sibling(outer, -1)?.type === "if");
    const decides = isTest || (parent?.expression.op === "if" && position === 0);
    if (!isCondition(expression) && (decides || (!parent && !isNumeric(kinds.of(node))))) return undefined;
    const isNumber = expression.op === "number";
    const steers = kinds.steers(outer);
    if (steers && !(isNumber && holder.parent!.children[0].text === "range")) return undefined;

    const around = lineage(outer);
    const assignment = around.find(({ type }) => /Statement|Definition/.test(type))!;
    const [target] = /^(Assign|Update)/.test(assignment.type) ? targetsOf(assignment) : [];
    const owner = layout.ownerOf(node);
    const role = `${owner}/${target?.text ?? holder.type}`;
    if (!parent) places.set(role, (places.get(role) ?? 0) + 1);
    // Parentheses around several lines are layout, and stay.
    const keeps = outer !== node && outer.text.includes("\n") && outer.children[1] === node;
    const isArgument = !parent && /^(ArgList|ParamList|BinaryExpression)$/.test(holder.type);
    const isData = isNumber && (steers || (!parent && (!owner || !holder.type.endsWith("Statement"))));
    let inScope: readonly Variable[] | undefined;
    let visible: Set<string> | undefined;
    const site: Site = {
      start: (keeps ? node : outer).start,
      end: (keeps ? node : outer).end,
      expression,
      parent,
      precedence: keeps || holder.type === "ArgList" ? BRACKETED : precedenceIn(holder, parent, position),
      weight: steers || (target && kinds.isSteering(target)) ? RISKY : 1,
      isData,
      isWhole: isNumber && isArgument && /^[-\d_]+$/.test(node.text),
      owner,
      place: parent?.place ?? `${role}/${places.get(role)}`,
      statement: layout.statementOf(outer),
      variables: () => (inScope ??= parent?.variables() ?? variablesAt(node, names, kinds)),
      needs: () => names.free(node),
      sees: (name) => (visible ??= names.visible(node)).has(name),
    };
    if (isTest || (parent && isCondition(parent.expression) && tests.has(parent))) tests.add(site);
    sites.push(site);
    return site;
  }

  function visit(outer: Node, above?: Site): void {
    const node = withoutParentheses(outer);
    const isAside = /^(CallExpression|IfStatement)$/.test(node.type) && ASIDE.test(node.text);
    if (CLOSED.test(node.type) || isAside || FIXED_KEYWORD.test(keywordOf(outer) ?? "")) return;
    const site = node.type === "ArgList" ? above : siteOf(outer, node, above);
    if (site?.expression.op === "number") return;
    const targets = new Set(targetsOf(node));
    for (const child of node.children) if (!targets.has(child)) visit(child, site);
  }

  visit(root);
  return { sites, tests };
}

function precedenceIn(holder: Node, parent: Site | undefined, position: number): number {
  if (parent) return argumentPrecedence(parent.expression.op, position);
  if (OPEN.test(holder.type)) return LOOSEST;
  return holder.type.includes("Comprehension") ? argumentPrecedence("if", 0) : TIGHTEST;
}

/** Whether a node that is no operation's argument is read for its value, so that another could take its place. */
function isValue(node: Node): boolean {
  const { type } = node.parent!;
  if (/^(Call|Member|Await)Expression$|^(Expression|With|Try|Match)Statement$/.test(type)) return false;
  if (type !== "BinaryExpression" && /^\*\*?$/.test(sibling(node, -1)?.text ?? "")) return false;
  // The name of a keyword argument, a key, or a name that is only annotated.
  return (
    !/^(AssignOp|TypeDef)$/.test(sibling(node, 1)?.type ?? "") &&
    !(type.startsWith("Dictionary") && sibling(node, 1)?.type === ":")
  );
}
