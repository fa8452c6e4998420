// Tab and Shift+Tab, where tslab has no answer.
import type TypeScript from "typescript";
import { GAME_NAMES } from "../../solver/catalogue.js";
import { metaSolvers } from "../../solver/psro/meta-solvers.js";
import { rules } from "../../solver/rules.js";
import { PROBLEM_NAMES } from "../../tasks/gallery/verify/names.js";
import { type Completion, ts } from "./tslab.js";

/** What stands before a string that is a name. The types say only `string`, as code or a file would do as well. */
const NAMES: readonly (readonly [RegExp, readonly string[]])[] = [
  [/(\b(solve|createSolver|psro)\(|\bgame\s*[:=]|\b(games|training|heldOut):\s*\[[^\]]*)\s*$/, GAME_NAMES],
  [/(\brule\s*[:=]|\brules\.\w+\()\s*$/, rules.names],
  [/(\b(train|evaluate):|\bmetaSolvers\.\w+\()\s*$/, metaSolvers.names],
  [/\b(verify|plot\.construction)\(\s*$/, PROBLEM_NAMES],
];

/** The nodes that hold a position, outermost first. One that is not closed yet holds all that follows it. */
function nodesAt(source: string, position: number): TypeScript.Node[] {
  const nodes: TypeScript.Node[] = [];
  const end = source.slice(0, position).trimEnd().length;
  const visit = (node: TypeScript.Node): boolean =>
    node.getStart() < position && end <= node.end && (nodes.push(node), ts.forEachChild(node, visit), true);
  ts.forEachChild(ts.createSourceFile("cell.ts", source, ts.ScriptTarget.Latest, true), visit);
  return nodes;
}

/** The position of the name of the function within whose parentheses the cursor is. */
export function calleeAt(source: string, position: number): number | undefined {
  const call = nodesAt(source, position).findLast(
    (node): node is TypeScript.CallExpression =>
      (ts.isCallExpression(node) || ts.isNewExpression(node)) && node.expression.end < position,
  );
  return call && call.expression.end - 1;
}

/** Within a string, the names that fit there and begin as it does. Elsewhere, what `complete` gives. */
export function completeNames(source: string, position: number, complete: () => Completion): Completion {
  const text = nodesAt(source, position).at(-1);
  if (!text || !ts.isStringLiteralLike(text) || (position >= text.end && !text.isUnterminated)) return complete();
  const start = text.getStart() + 1;
  const names = NAMES.find(([before]) => before.test(source.slice(0, start - 1)))?.[1] ?? complete().candidates;
  return { start, end: position, candidates: names.filter((name) => name.startsWith(source.slice(start, position))) };
}
