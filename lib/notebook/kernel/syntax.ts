import { parse } from "@babel/parser";
import { type File, isStatement, type Node, traverseFast } from "@babel/types";
import MagicString from "magic-string";

/** A cell as it was written. Throws if it is far from TypeScript. */
export const parseCell = (source: string): File =>
  parse(source, { sourceType: "module", plugins: ["typescript", "decorators-legacy"], errorRecovery: true });

export const parseCompiled = (output: string): File =>
  parse(output, { allowAwaitOutsideFunction: true, errorRecovery: true });

/** A cell with each `{ x }` written as `{ x: x }`. tslab does not find a variable of an earlier cell in the short form. */
export function expandShorthand(source: string): string {
  const text = new MagicString(source);
  try {
    traverseFast(parseCell(source), (node) => {
      if (node.type !== "ObjectExpression") return;
      for (const property of node.properties) {
        if (property.type !== "ObjectProperty" || !property.shorthand) continue;
        text.appendLeft(property.end!, `: ${source.slice(property.start!, property.end!)}`);
      }
    });
  } catch {
    // TypeScript will say what is wrong with the cell.
  }
  return text.toString();
}

/**
 * The line of a cell on which the statement at a line of its compiled code begins. tslab makes no source map, so the
 * cell is compiled again with a mark before each statement, and the statements of the two results are paired.
 */
export function sourceLine(
  source: string,
  output: string,
  line: number,
  compile: (source: string) => string | undefined,
): number | undefined {
  const text = new MagicString(source);
  traverseFast(parseCell(source), (node) => {
    if (node.type !== "Program" && node.type !== "BlockStatement") return;
    for (const { start, loc } of node.body) text.appendRight(start!, `;void "@${loc!.start.line}";`);
  });
  const lines: (number | undefined)[] = [];
  let marked: number | undefined;
  for (const [, code] of statementsOf(compile(text.toString()) ?? "")) {
    const mark = /^void "@(\d+)"/.exec(code);
    if (mark) marked = Number(mark[1]);
    else lines.push(marked);
  }
  return lines[statementsOf(output).findLastIndex(([{ loc }]) => loc!.start.line <= line && line <= loc!.end.line)];
}

/** Every statement that is not empty, with its text, in the order in which they begin. */
function statementsOf(output: string): [Node, string][] {
  const found: [Node, string][] = [];
  traverseFast(parseCompiled(output), (node) => {
    if (isStatement(node) && node.type !== "EmptyStatement") found.push([node, output.slice(node.start!, node.end!)]);
  });
  return found;
}
