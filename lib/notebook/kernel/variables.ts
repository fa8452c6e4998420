// In tslab, a cell keeps its own copy of each variable that it declares, and later cells assign only to `exports`.
// A function of that cell would go on with the old value, so each assignment is passed on to the copies.
import { type File, getBindingIdentifiers, getOuterBindingIdentifiers } from "@babel/types";
import type MagicString from "magic-string";

/** A compiled cell begins by emptying its variables, so one that failed would lose their earlier values. */
const EMPTYING = /^(exports\.\S+ = )+void 0;$/gm;

type Assign = (value: unknown) => void;

/** Call it once, after tslab's executor has been made. Each name that gets a value is added to the result. */
export function shareVariables(): Set<PropertyKey> {
  const shared = Reflect.get(globalThis, "__tslab__") as { exports: object; follow(name: string, to: Assign): void };
  const copies = new Map<PropertyKey, Assign[]>();
  const assigned = new Set<PropertyKey>();
  shared.follow = (name, assign) => copies.set(name, [...(copies.get(name) ?? []), assign]);
  shared.exports = new Proxy(shared.exports, {
    set(exports, name, value) {
      for (const assign of copies.get(name) ?? []) assign(value);
      assigned.add(name);
      return Reflect.set(exports, name, value);
    },
    // An import arrives here.
    defineProperty: (exports, name, property) => (assigned.add(name), Reflect.defineProperty(exports, name, property)),
  });
  return assigned;
}

/** Makes the `let` and `var` variables of a compiled cell follow later assignments. No line moves. */
export function addSharing(tree: File, text: MagicString): void {
  const emptying = [...text.original.matchAll(EMPTYING)];
  for (const { index, 0: line } of emptying) text.remove(index, index + line.length);
  for (const node of tree.program.body) {
    if (node.type !== "VariableDeclaration" || !/^(let|var)$/.test(node.kind)) continue;
    for (const name of Object.keys(getBindingIdentifiers(node))) {
      // The compiler declares variables of its own, and does not export them.
      if (!emptying.some(([line]) => line.includes(`exports.${name} `))) continue;
      const follow = `__tslab__.follow("${name}", (${name}_) => ${name} = ${name}_);`;
      text.appendLeft(node.end!, ` exports.${name} = ${name}; ${follow}`);
    }
  }
}

/** A failed cell up to the last variable that it set, with its types and the functions that have a value. */
export function partThatRan(tree: File, source: string, assigned: ReadonlySet<PropertyKey>): string {
  const { body } = tree.program;
  const isHoisted = ({ type }: { type: string }): boolean => /^(Function|TSInterface|TSTypeAlias)Decl/.test(type);
  const last = body.findLastIndex(
    (node) => !isHoisted(node) && Object.keys(getOuterBindingIdentifiers(node)).some((name) => assigned.has(name)),
  );
  const hasRun = body.map(
    (node, i) => i <= last || (node.type === "FunctionDeclaration" ? assigned.has(node.id!.name) : isHoisted(node)),
  );
  return body.flatMap((node, i) => (hasRun[i] ? [`${source.slice(node.start!, node.end!)};`] : [])).join("\n");
}
