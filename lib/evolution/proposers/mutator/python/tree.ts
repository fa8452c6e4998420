import { parser } from "@lezer/python";
import type { Span } from "../outline.js";

/** The deepest syntax tree that is read. */
const MAX_DEPTH = 200;

/** A node of a Python file. Keywords and punctuation are nodes too; comments are not. */
export interface Node extends Span {
  readonly type: string;
  readonly text: string;
  readonly parent?: Node;
  readonly children: readonly Node[];
}

export interface Tree {
  readonly root: Node;
  readonly comments: readonly Span[];
}

/** Parses Python. Throws if the text has a syntax error. */
export function parsePython(source: string): Tree {
  // The parser refuses a number that ends in its point, such as `3.`, so it is shown `30`.
  const cursor = parser.parse(source.replace(/(?<![\w.])(\d[\d_]*)\.(?!\d)/g, (_, digits) => `${digits}0`)).cursor();
  const comments: Span[] = [];
  const convert = (parent: Node | undefined, depth: number): Node => {
    if (depth > MAX_DEPTH) throw new RangeError("it is nested too deeply");
    if (cursor.type.isError) {
      throw new Error(`line ${source.slice(0, cursor.from).split("\n").length} cannot be read as Python`);
    }
    const children: Node[] = [];
    const node = { type: cursor.name, start: cursor.from, end: cursor.to, text: "", parent, children };
    if (cursor.firstChild()) {
      do {
        if (cursor.name === "Comment") comments.push({ start: cursor.from, end: cursor.to });
        else children.push(convert(node, depth + 1));
      } while (cursor.nextSibling());
      cursor.parent();
    }
    // The parser lets a body run on over the comments that follow it, and a marker is such a comment.
    if (/Statement|Definition|Body|Clause/.test(node.type)) node.end = children.at(-1)?.end ?? node.end;
    node.text = source.slice(node.start, node.end);
    return node;
  };
  return { root: convert(undefined, 0), comments };
}

/** A node and all that it contains, outermost first. */
export function descendants(node: Node, found: Node[] = []): Node[] {
  found.push(node);
  for (const child of node.children) descendants(child, found);
  return found;
}

/** A node and all that contains it, innermost first. */
export function lineage(node: Node): Node[] {
  const nodes = [node];
  for (let at = node.parent; at; at = at.parent) nodes.push(at);
  return nodes;
}

export function withoutParentheses(node: Node): Node {
  const isWrapper = node.type === "ParenthesizedExpression" && node.children.length === 3;
  return isWrapper ? withoutParentheses(node.children[1]) : node;
}

/** The arguments of a call, if none is named, unpacked or a generator. */
export function plainArguments(call: Node): Node[] | undefined {
  const inner = call.children[1].children.slice(1, -1);
  const isPlain = inner.every(({ type }, i) => (type === ",") === (i % 2 === 1));
  return isPlain ? inner.filter((_, i) => i % 2 === 0) : undefined;
}

/** The neighbour of a node, `offset` places on among its parent's children. */
export function sibling(node: Node, offset: number): Node | undefined {
  const all = node.parent?.children ?? [];
  let [low, high] = [0, all.length - 1];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (all[middle].start < node.start) low = middle + 1;
    else high = middle;
  }
  return all[low + offset];
}

/** The name of the keyword argument that a node is the value of. */
export function keywordOf(node: Node): string | undefined {
  return node.parent?.type === "ArgList" && sibling(node, -1)?.text === "=" ? sibling(node, -2)!.text : undefined;
}
