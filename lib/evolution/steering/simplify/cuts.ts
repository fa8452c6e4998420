import type { Files } from "../../../sandbox/program.js";
import { editableBlocks } from "../../program/blocks.js";
import { MAX_FILE_SIZE } from "../../proposers/mutator/breeder.js";
import { apply, type Expression, number } from "../../proposers/mutator/expression.js";
import { dialectOf, readerOf } from "../../proposers/mutator/languages.js";
import type { Language, Outline, Site } from "../../proposers/mutator/outline.js";
import { typescript } from "../../proposers/mutator/typescript/language.js";
import { type Cut, statementCuts } from "./statements.js";

export interface FileCut extends Cut {
  readonly path: string;
}

/** Every part of a program's editable blocks that could be taken out, in the order of the text. */
export function findCuts(files: Files): FileCut[] {
  const readable = [...editableBlocks(files)].filter(([path]) => readerOf(path));
  if (readable.length === 0) throw new Error("its editable code is not TypeScript, JavaScript or Python");
  return readable.flatMap(([path, blocks]) => {
    const text = files[path];
    if (text.length > MAX_FILE_SIZE) {
      throw new Error(`${path} has ${text.length} characters, and the limit is ${MAX_FILE_SIZE}`);
    }
    const outline = readerOf(path)!.outline(text, blocks);
    const language = dialectOf(path, outline);
    const statements = typescript.paths.test(path)
      ? statementCuts(text, blocks, outline.sites)
      : assignmentCuts(outline);
    const cuts = [...statements, ...outline.sites.flatMap((site) => expressionCuts(text, site, language))];
    return cuts.sort((a, b) => a.start - b.start || b.end - a.end).map((cut) => ({ ...cut, path }));
  });
}

/** What a cut takes out, and the line on which that is. */
export function placeOf(
  files: Files,
  { kind, text, path, start }: FileCut,
): { kind: string; text: string; path: string; line: number } {
  return { kind, text, path, line: files[path].slice(0, start).split("\n").length };
}

export function overlap(a: FileCut, b: FileCut): boolean {
  return a.path === b.path && a.start < b.end && b.start < a.end;
}

/** The program without some parts, of which no two overlap. */
export function applyCuts(files: Files, cuts: readonly FileCut[]): Files {
  const result = { ...files };
  for (const { path, start, end, replacement } of cuts.toSorted((a, b) => b.start - a.start)) {
    result[path] = result[path].slice(0, start) + replacement + result[path].slice(end);
  }
  return result;
}

/** The assignments that the code around them can do without, each with its line if nothing else is on it. */
function assignmentCuts({ text, sites }: Outline): Cut[] {
  const statements = new Set(
    sites.flatMap(({ statement }) => (statement?.target && !statement.stays ? statement : [])),
  );
  return [...statements].map(({ start, end }) => {
    const span = text[end] === "\n" ? { start: text.lastIndexOf("\n", start - 1) + 1, end: end + 1 } : { start, end };
    return { ...span, kind: "statement", text: text.slice(start, end), replacement: "" };
  });
}

function expressionCuts(source: string, site: Site, language: Language): Cut[] {
  return reductions(site.expression).map(([kind, text, rest]) => {
    const printed = language.print(rest, site);
    // Without a space, `return(a + b)` would become `returna`, and `x-(a - b)` could become `x--b`.
    const joins = /\w\w|--|\+\+/.test(source[site.start - 1] + printed[0]);
    return { start: site.start, end: site.end, kind, text, replacement: joins ? ` ${printed}` : printed };
  });
}

type Reduction = readonly [kind: string, text: string, rest: Expression];

/** Each part of an operation, and what is left without it. */
function reductions({ op, args, text }: Expression): Reduction[] {
  const [a, b, c] = args;
  const either = (kind: string, withoutFirst = b, chain: readonly string[] = [op]): Reduction[] => [
    // In a + b + c, the sum a + b is not a part: a and b are.
    ...(chain.includes(a.op) && text!.startsWith(a.text!) ? [] : [[kind, a.text!, withoutFirst] as const]),
    [kind, b.text!, a],
  ];
  switch (op) {
    case "+":
    case "-":
      return either("term", op === "+" ? b : apply("negate", b), ["+", "-"]);
    case "*":
    case "/":
      // Taking the 1 out of 1 / b would change nothing, for ever.
      if (op === "/" && a.value === 1) return [["factor", b.text!, a]];
      return either("factor", op === "*" ? b : apply("/", number(1), b), ["*", "/"]);
    case "**":
      return [["exponent", b.text!, a]];
    case "min":
    case "max":
      return either("bound");
    case "and":
    case "or":
      return either("condition");
    case "if":
      return [
        ["branch", b.text!, c],
        ["branch", c.text!, b],
      ];
    default:
      return args.length === 1 ? [[op === "negate" ? "sign" : "function", text!, a]] : [];
  }
}
