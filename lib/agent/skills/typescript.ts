import { createRequire, isBuiltin } from "node:module";
import { posix } from "node:path";
import type { Node } from "@babel/types";
import { stripTypes } from "../../sandbox/bundle.js";
import type { Tree } from "./file-set.js";

/** A file without its types, and the tool's own file for each relative import. */
interface Module {
  readonly code: string;
  readonly imports: Readonly<Record<string, string>>;
}

export interface Compiled {
  readonly modules: Readonly<Record<string, Module>>;
  /** The modules of Node that it imports, without `node:`. */
  readonly builtins: readonly string[];
  /** The exports of the entry file that may be functions, and whether each looks like one. */
  readonly functions: ReadonlyMap<string, boolean>;
  readonly problems: readonly string[];
}

const require = createRequire(import.meta.url);

/** Kinds of syntax, by what their value is. Of the rest, only running them would tell. */
const FUNCTION = /Function|Call|Identifier/;
const NOT_FUNCTION = /Literal|^(Array|Object|Binary|Unary)Expression|^Class|^TS(Enum|Interface|TypeAlias|Module)/;

/** Strips the types from a tool's entry file and all that it imports. Runs none of it. */
export function compile(tree: Tree, entry: string): Compiled {
  const { parse } = require("@babel/parser") as typeof import("@babel/parser");
  const modules: Record<string, Module> = {};
  const [builtins, problems]: string[][] = [[], []];
  const bodies = new Map<string, Node[]>();
  const paths = new Set([entry]);
  for (const path of paths) {
    const text = tree
      .get(path)!
      .toString()
      .replace(/^\uFEFF?(#!.*)?/, "");
    try {
      const { program } = parse(text, { sourceType: "module", plugins: ["typescript"] });
      bodies.set(path, program.body);
      const code = stripTypes(text);
      const imports: Record<string, string> = {};
      // What is left after stripping shows which imports are used, and refuses top-level await and import.meta.
      for (const name of required(parse(code, { sourceType: "script" }).program)) {
        const own = resolveImport(tree, path, name);
        if (own) paths.add((imports[name] = own));
        else if (isBuiltin(name)) builtins.push(name.replace(/^node:/, ""));
        else problems.push(`${path} imports "${name}". A tool can import only its own files and the modules of Node.`);
      }
      modules[path] = { code, imports };
    } catch (error) {
      const { message, loc } = error as Error & { loc?: { line: number } };
      const line = loc ? `, in the line: ${text.split("\n")[loc.line - 1]?.trim().slice(0, 200)}` : "";
      problems.push(
        `${path} does not parse: ${message.replace("Escape sequence in keyword import", "import.meta is not available")}${line}`,
      );
    }
  }
  const files = new Set([entry]);
  const functions = new Map<string, boolean>();
  for (const path of files) {
    for (const statement of bodies.get(path) ?? []) {
      const all = statement.type === "ExportAllDeclaration" && resolveImport(tree, path, statement.source.value);
      if (all) files.add(all);
      for (const [name, value] of exportsOf(statement, bodies.get(path)!)) {
        if (path !== entry && name === "default") continue;
        if (!NOT_FUNCTION.test(value?.type ?? "")) functions.set(name, FUNCTION.test(value?.type ?? ""));
      }
    }
  }
  return { modules, builtins, functions, problems };
}

function resolveImport(tree: Tree, from: string, name: string): string | undefined {
  if (!name.startsWith(".")) return undefined;
  const path = posix.join(from, "..", name);
  return [path, path.replace(/js$/, "ts"), `${path}.ts`, `${path}.js`].find((guess) => tree.has(guess));
}

function required(program: Node): string[] {
  const names: string[] = [];
  (require("@babel/types") as typeof import("@babel/types")).traverseFast(program, (node) => {
    if (node.type !== "CallExpression" || node.callee.type !== "Identifier" || node.callee.name !== "require") return;
    if (node.arguments[0]?.type === "StringLiteral") names.push(node.arguments[0].value);
  });
  return names;
}

type Binding = readonly [name: string, value: Node | null | undefined];

function exportsOf(statement: Node, body: readonly Node[]): Binding[] {
  if (statement.type === "ExportDefaultDeclaration") return [["default", statement.declaration]];
  if (statement.type !== "ExportNamedDeclaration" || statement.exportKind === "type") return [];
  const own = new Map(statement.source ? [] : body.flatMap(declared));
  const listed = statement.specifiers.flatMap((item): Binding[] => {
    if (item.type !== "ExportSpecifier" || item.exportKind === "type") return [];
    const { exported, local } = item;
    return [[exported.type === "Identifier" ? exported.name : exported.value, own.get(local.name) ?? local]];
  });
  return [...declared(statement), ...listed];
}

function declared(statement: Node): Binding[] {
  if (statement.type === "ExportNamedDeclaration") return statement.declaration ? declared(statement.declaration) : [];
  if (statement.type !== "VariableDeclaration") {
    return "id" in statement && statement.id?.type === "Identifier" ? [[statement.id.name, statement]] : [];
  }
  const { getBindingIdentifiers } = require("@babel/types") as typeof import("@babel/types");
  return statement.declarations.flatMap(({ id, init }): Binding[] => {
    while (init?.type === "TSAsExpression" || init?.type === "TSSatisfiesExpression") init = init.expression;
    return id.type === "Identifier"
      ? [[id.name, init]]
      : Object.keys(getBindingIdentifiers(id)).map((name) => [name, undefined]);
  });
}
