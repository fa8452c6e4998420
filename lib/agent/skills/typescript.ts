import { createRequire, isBuiltin } from "node:module";
import { posix } from "node:path";
import type { Node } from "@babel/types";
import type { Tree } from "./tree.js";

/** A file without its types, and the tool's own file for each relative import. */
interface Module {
  readonly code: string;
  readonly imports: Readonly<Record<string, string>>;
}

export interface Compiled {
  readonly modules: Readonly<Record<string, Module>>;
  /** The modules of Node that it imports, without `node:`. */
  readonly builtins: readonly string[];
  /** The exports of the entry file that may be functions. */
  readonly functions: readonly string[];
  readonly problems: readonly string[];
}

const require = createRequire(import.meta.url);

/** Strips the types from a tool's entry file and all that it imports. Runs none of it. */
export function compile(tree: Tree, entry: string): Compiled {
  const { parse } = require("@babel/parser") as typeof import("@babel/parser");
  const { transform } = require("sucrase") as typeof import("sucrase");
  const modules: Record<string, Module> = {};
  const [builtins, functions, problems]: string[][] = [[], [], []];
  const paths = new Set([entry]);
  for (const path of paths) {
    const text = tree.get(path)!.toString().replace(/^#!.*/, "");
    try {
      const { program } = parse(text, { sourceType: "module", plugins: ["typescript"] });
      if (path === entry) functions.push(...program.body.flatMap(exportedFunctions));
      const { code } = transform(text, { transforms: ["typescript", "imports"], disableESTransforms: true });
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
      problems.push(`${path} does not parse: ${message}${line}`);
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

function exportedFunctions(statement: Node): string[] {
  if (statement.type === "ExportDefaultDeclaration") return ["default"];
  if (statement.type !== "ExportNamedDeclaration" || statement.exportKind === "type") return [];
  const { declaration, specifiers } = statement;
  if (declaration?.type === "FunctionDeclaration") return [declaration.id!.name];
  if (declaration?.type !== "VariableDeclaration") {
    return specifiers.map(({ exported }) => (exported.type === "Identifier" ? exported.name : exported.value));
  }
  return declaration.declarations.flatMap(({ id, init }) =>
    id.type === "Identifier" && /Function|Call|Identifier/.test(init?.type ?? "") ? [id.name] : [],
  );
}
