/* eslint-disable @typescript-eslint/no-require-imports -- sucrase keeps its parser's types in another folder. */
import { transform } from "sucrase";

const { parse } = require("sucrase/dist/parser") as typeof import("sucrase/dist/types/parser/index.js");
const { isDeclaration } =
  require("sucrase/dist/parser/tokenizer") as typeof import("sucrase/dist/types/parser/tokenizer/index.js");

/** Turns a TypeScript module into the body of a function of `exports` and `require`, keeping its line numbers. */
export function strip(file: string): string {
  const text = file.replace(/^\uFEFF?(#!.*)?/, "");
  // Sucrase by itself exports only the first variable of `export const a = 1, b = 2`.
  const code = toCommonJs(/\bexport\s+(const|let|var)\b/.test(text) ? exportVariablesByName(text) : text);
  // A real dynamic import would be answered by Node, with an object of the host. Sucrase rewrites those it sees; with
  // this escape any other is a syntax error, while strings, comments and property names mean what they meant.
  return code.replace(/\bimport(?=\s*[(/<.-])/g, "\\u0069mport");
}

function toCommonJs(text: string): string {
  return transform(text, { transforms: ["typescript", "imports"], disableESTransforms: true }).code;
}

/** Rewrites `export const a = 1, b = 2` as a plain declaration, with `export { a, b }` at the end of the file. */
function exportVariablesByName(text: string): string {
  const { tokens } = parse(text, false, true, false);
  const word = (index: number) => text.slice(tokens[index].start, tokens[index].end);
  const names: string[] = [];
  let result = "";
  let copied = 0;
  for (let i = 0; i < tokens.length - 2; i++) {
    if (word(i) !== "export" || tokens[i].isType || !/^(const|let|var)$/.test(word(i + 1))) continue;
    if (word(i + 2) === "enum" || tokens[i].identifierRole !== null || (i > 0 && word(i - 1).endsWith("."))) continue;
    result += `${text.slice(copied, tokens[i].start)};`;
    copied = tokens[i++].end;
    do {
      let depth = 0;
      do {
        if (isDeclaration(tokens[++i])) names.push(word(i));
        else if (/^(\[|\$?\{)$/.test(word(i))) depth++;
        else if (/^[\]}]$/.test(word(i))) depth--;
        while (tokens[i + 1].isType && depth === 0 && i + 2 < tokens.length) i++;
        if (word(i + 1) === "=") i = (tokens[i + 1].rhsEndIndex ?? i + 2) - 1;
      } while (depth > 0);
    } while (word(i + 1) === "," && ++i);
  }
  return `${result}${text.slice(copied)}\n;export { ${names.join(", ")} };`;
}
