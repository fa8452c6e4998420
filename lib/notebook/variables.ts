// In tslab, a cell keeps its own copy of each variable that it declares, and later cells assign only to `exports`.
// A function of that cell would go on with the old value, so each assignment is passed on to the copies.
import { parse } from "@babel/parser";
import { getBindingIdentifiers } from "@babel/types";

/** A compiled cell begins by emptying its variables, so one that failed would lose their earlier values. */
const EMPTYING = /^(exports\.\S+ = )+void 0;$/gm;

type Assign = (value: unknown) => void;

/** Call it once, after tslab's executor has been made. */
export function shareVariables(): void {
  const shared = Reflect.get(globalThis, "__tslab__") as { exports: object; follow(name: string, to: Assign): void };
  const copies = new Map<PropertyKey, Assign[]>();
  shared.follow = (name, assign) => copies.set(name, [...(copies.get(name) ?? []), assign]);
  shared.exports = new Proxy(shared.exports, {
    set(exports, name, value) {
      for (const assign of copies.get(name) ?? []) assign(value);
      return Reflect.set(exports, name, value);
    },
  });
}

/** A compiled cell, which ends by making its `let` and `var` variables follow later assignments. */
export function withSharedVariables(compiled: string): string {
  const { body } = parse(compiled, { allowAwaitOutsideFunction: true, errorRecovery: true }).program;
  const names = body.flatMap((node) =>
    node.type === "VariableDeclaration" && /^(let|var)$/.test(node.kind)
      ? Object.keys(getBindingIdentifiers(node))
      : [],
  );
  // The compiler declares variables of its own, and does not export them.
  const exported = compiled.match(EMPTYING)?.join(" ") ?? "";
  const ending = names
    .filter((name) => exported.includes(`exports.${name} `))
    .map((name) => `exports.${name} = ${name}; __tslab__.follow("${name}", (${name}_) => ${name} = ${name}_);`);
  return [compiled.replace(EMPTYING, ""), ...ending].join("\n");
}
