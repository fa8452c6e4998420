import { parse } from "@babel/parser";
import { traverseFast } from "@babel/types";
import MagicString from "magic-string";

/** A cell with each `{ x }` written as `{ x: x }`. tslab does not find a variable of an earlier cell in the short form. */
export function expandShorthand(source: string): string {
  const text = new MagicString(source);
  try {
    traverseFast(parse(source, { sourceType: "module", plugins: ["typescript"], errorRecovery: true }), (node) => {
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
