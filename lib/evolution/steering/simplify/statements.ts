import { parse } from "@babel/parser";
import type { IfStatement, Node } from "@babel/types";
import type { Block } from "../../program/blocks.js";
import type { Site, Span } from "../../proposers/mutator/outline.js";
import { contains, isFunction, Tree } from "../../proposers/mutator/typescript/tree.js";

/** A way to take one part out of a file: the span's text gives way to `replacement`. */
export interface Cut extends Span {
  readonly kind: string;
  /** The text of the part that goes. */
  readonly text: string;
  readonly replacement: string;
}

/** Statements that no score can speak for: types, and what other files rely on. */
const KEPT = /^(TS|Import|Export)/;
const LISTS = /^(Program|BlockStatement|SwitchCase)$/;

/** The statements, unused declarations and branches within the blocks. Choices between numbers are among `sites`. */
export function statementCuts(source: string, blocks: readonly Block[], sites: readonly Site[]): Cut[] {
  const options = { sourceType: "module", createParenthesizedExpressions: true, attachComment: false } as const;
  const tree = new Tree(parse(source, { ...options, plugins: ["typescript"] }).program);
  const bindings = [...new Set(tree.bindings.values())];
  const numeric = new Set(sites.flatMap(({ expression }) => (expression.op === "if" ? expression.text : [])));
  const textOf = ({ start, end }: Node): string => source.slice(start!, end!);
  const isListed = (node: Node): boolean => LISTS.test(tree.parent(node)!.type);

  const cut = (kind: string, part: Node, { start, end }: Pick<Node, "start" | "end">, replacement = ""): Cut => ({
    kind,
    text: textOf(part),
    start: start!,
    end: end!,
    replacement,
  });

  /** A statement that is alone on its lines takes them along, and the comment that ends the last. */
  function removal(kind: string, node: Node): Cut {
    const start = source.lastIndexOf("\n", node.start! - 1) + 1;
    const rest = /^[ \t]*(\/\/.*)?\n/.exec(source.slice(node.end!));
    const alone = rest && source.slice(start, node.start!).trim() === "";
    return cut(kind, node, alone ? { start, end: node.end! + rest[0].length } : node);
  }

  function isUnused(node: Node): boolean {
    return bindings.every(({ id, uses }) => !contains(node, id) || uses.every((use) => contains(node, use)));
  }

  /** A branch as it stands in place of its `if`: without braces, unless they are needed. */
  function lifted(branch: Node, owner: IfStatement): string {
    if (branch.type !== "BlockStatement" || !isListed(owner)) return textOf(branch);
    if (branch.body.some(({ type }) => type.endsWith("Declaration"))) return textOf(branch);
    const inner = textOf(branch).slice(1, -1);
    const [deep, shallow] = [/^\s*\n([ \t]*)/.exec(inner)?.[1], /\n([ \t]*)$/.exec(inner)?.[1]];
    return deep === undefined || shallow === undefined
      ? inner.trim()
      : inner.trim().replaceAll(`\n${deep}`, `\n${shallow}`);
  }

  function branches(node: Node): Cut[] {
    if (node.type === "ConditionalExpression" && !numeric.has(textOf(node))) {
      const { consequent: yes, alternate: no } = node;
      return [cut("branch", yes, node, textOf(no)), cut("branch", no, node, textOf(yes))];
    }
    if (node.type !== "IfStatement") return [];
    const { test, consequent, alternate } = node;
    const always = cut("condition", test, node, lifted(consequent, node));
    if (!alternate) return [always];
    const withoutElse = cut("branch", alternate, { start: consequent.end, end: node.end });
    return [always, cut("branch", consequent, node, lifted(alternate, node)), withoutElse];
  }

  function removals(node: Node): Cut[] {
    if (!/(Statement|Declaration)$/.test(node.type) || KEPT.test(node.type) || !isListed(node)) return [];
    if (node.type.endsWith("Statement")) {
      const holder = tree.parent(tree.parent(node)!);
      return node.type === "ReturnStatement" && holder && isFunction(holder) ? [] : [removal("statement", node)];
    }
    if (isUnused(node)) return [removal("unused local", node)];
    if (node.type !== "VariableDeclaration" || node.declarations.length === 1) return [];
    return node.declarations.flatMap((each, i, all) => {
      const span = i === 0 ? { start: each.start, end: all[1].start } : { start: all[i - 1].end, end: each.end };
      return isUnused(each) ? [cut("unused local", each, span)] : [];
    });
  }

  return tree.nodes
    .filter((node) => node.type !== "Program" && blocks.some((block) => contains(block, node)))
    .flatMap((node) => [...removals(node), ...branches(node)]);
}
