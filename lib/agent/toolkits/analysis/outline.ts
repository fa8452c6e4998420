import { createRequire } from "node:module";
import type { Node } from "@babel/types";

export type Language = "c" | "python" | "typescript";

export interface Definition {
  readonly name: string;
  readonly file: string;
  readonly line: number;
  readonly lastLine: number;
}

export interface Call {
  /** The last part of the name that is called. */
  readonly name: string;
  readonly file: string;
  readonly line: number;
  /** The named function that holds the call, or "" at the top of a file. */
  readonly caller: string;
}

/** The functions and classes of some files, and the calls in them. */
export interface Outline {
  readonly definitions: Definition[];
  readonly calls: Call[];
}

type LezerParser = typeof import("@lezer/python").parser;
type LezerNode = ReturnType<LezerParser["parse"]>["topNode"];

const require = createRequire(import.meta.url);

export function languageOf(path: string): Language | undefined {
  if (/\.(c|h|cc|cpp|cxx|hh|hpp)$/i.test(path)) return "c";
  return /\.py$/i.test(path) ? "python" : /\.[cm]?[jt]sx?$/i.test(path) ? "typescript" : undefined;
}

/** `complete` is false if the parser had to skip some of the text. Calls are matched by name, not by type. */
export function outline(file: string, text: string): Outline & { complete: boolean } {
  const language = languageOf(file);
  if (language === "typescript") return withBabel(file, text);
  return language === "c" ? withLezer(file, withoutExportMacros(text), "cpp") : withLezer(file, text, "python");
}

/** What stands before a function's name and its parameters: words, of which a macro may have an argument. */
const HEAD =
  /(?<=^[ \t]{0,40})(?:\w{1,60}(?:\([\w *]{1,100}\)[ \t*\n]{0,40}|[ \t*\n]{1,40})){1,8}(?=\b[\w:]+ ?\([^;{}]{0,2000}\{)/gm;
const STATEMENT = /\b(return|else|if|for|while|switch|do|case|class|namespace)\b/;

/** The parser knows no macros, so `API(char *) f(` and `EXTERN int CALL f(` become `int f(`, with every offset kept. */
function withoutExportMacros(text: string): string {
  return text.replace(HEAD, (head: string, at: number) => {
    const name = /^\w*/.exec(text.slice(at + head.length, at + head.length + 10))![0];
    const isMacro = /^\w{3}/.test(head) && /[A-Z]{3}/.test(head) && !STATEMENT.test(head + name);
    return isMacro ? `int${head.slice(3).replace(/./g, " ")}` : head;
  });
}

function withLezer(file: string, text: string, grammar: "cpp" | "python"): Outline & { complete: boolean } {
  const found = { definitions: [] as Definition[], calls: [] as Call[], complete: true };
  const starts = [0, ...Array.from(text.matchAll(/\n/g), ({ index }) => index + 1)];
  const lineAt = (offset: number): number => {
    let [low, high] = [0, starts.length];
    while (high - low > 1) {
      const middle = (low + high) >> 1;
      [low, high] = starts[middle] <= offset ? [middle, high] : [low, middle];
    }
    return low + 1;
  };
  const isDefinition = ({ name }: { name: string }): boolean => /^(Function|Class)Definition$/.test(name);
  const callers = [""];
  (require(`@lezer/${grammar}`).parser as LezerParser).parse(text).iterate({
    enter({ node, type }) {
      if (type.isError) found.complete = false;
      const word = isDefinition(type)
        ? definedName(node)
        : type.name === "CallExpression"
          ? lastName(node.firstChild)
          : null;
      const name = word && text.slice(word.from, word.to);
      if (isDefinition(type)) callers.push(name ?? callers.at(-1)!);
      if (!word || !name) return;
      if (!isDefinition(type))
        return void found.calls.push({ name, file, line: lineAt(word.from), caller: callers.at(-1)! });
      const end = node.from + text.slice(node.from, node.to).trimEnd().length;
      found.definitions.push({ name, file, line: lineAt(node.from), lastLine: lineAt(end - 1) });
    },
    leave: ({ type }) => void (isDefinition(type) && callers.pop()),
  });
  return found;
}

/** In C the name lies within the declarators, as in `char *(*name(void))(int)`. */
function definedName(node: LezerNode): LezerNode | null {
  for (let child = node.firstChild; child; child = child.nextSibling) {
    if (/Declarator$/.test(child.name)) return definedName(child);
    if (/^(VariableName|(Field|Scoped)?Identifier)$/.test(child.name)) return lastName(child);
  }
  return null;
}

function lastName(node: LezerNode | null): LezerNode | null {
  if (!node || /^(VariableName|PropertyName|(Field)?Identifier)$/.test(node.name)) return node;
  if (node.name === "TemplateFunction") return lastName(node.firstChild);
  return /^(MemberExpression|FieldExpression|ScopedIdentifier)$/.test(node.name) ? lastName(node.lastChild) : null;
}

function withBabel(file: string, text: string): Outline & { complete: boolean } {
  const { parse } = require("@babel/parser") as typeof import("@babel/parser");
  const types = require("@babel/types") as typeof import("@babel/types");
  const found = { definitions: [] as Definition[], calls: [] as Call[], complete: true };
  const nameOf = (node?: Node | null): string | undefined =>
    node?.type === "Identifier" ? node.name : node?.type === "PrivateName" ? `#${node.id.name}` : undefined;
  const member = (node: Node): Node =>
    "property" in node && !("computed" in node && node.computed) ? node.property : node;
  /** A function without a name of its own goes by what it is assigned to. */
  const defined = (node: Node, parent?: Node): string | undefined => {
    if (!types.isFunction(node) && !types.isClass(node)) return undefined;
    const label = (of?: Node): Node | null | undefined => of && ("key" in of ? of.key : "id" in of ? of.id : undefined);
    if (parent?.type === "AssignmentExpression") return nameOf(member(parent.left));
    return nameOf(label(node)) ?? (/Declarator|Property/.test(parent?.type ?? "") ? nameOf(label(parent)) : undefined);
  };
  const visit = (node: Node, parent: Node | undefined, caller: string): void => {
    const name = defined(node, parent);
    if (name) found.definitions.push({ name, file, line: node.loc!.start.line, lastLine: node.loc!.end.line });
    const callee = "callee" in node ? member(node.callee) : undefined;
    if (nameOf(callee)) found.calls.push({ name: nameOf(callee)!, file, line: callee!.loc!.start.line, caller });
    const children = types.VISITOR_KEYS[node.type].flatMap((key) => node[key as keyof Node] as unknown);
    for (const child of children) if (types.isNode(child)) visit(child, node, name ?? caller);
  };
  try {
    const jsx = /\.[cm]?ts$/i.test(file) ? [] : (["jsx"] as const);
    const plugins = ["typescript", "decorators-legacy", ...jsx] as const;
    visit(
      parse(text, { sourceType: "unambiguous", errorRecovery: true, plugins: [...plugins] }).program,
      undefined,
      "",
    );
  } catch {
    found.complete = false;
  }
  return found;
}
