// Node can stop a cell only before its first await. So each loop and each top-level await of a cell watches a count of
// interrupts, which another thread raises, and throws when it moves.
import { type File, isFunction, isLabeledStatement, isLoop, traverse } from "@babel/types";
import type MagicString from "magic-string";
import { Interrupted } from "../../base/interrupt.js";

/** The number of interrupts that were asked for, and the number that have been delivered. */
export const interrupts = new Int32Array(new SharedArrayBuffer(8));

/** Tells the work under way, and the executor, of an interrupt that they have not heard of. */
export function deliver(): void {
  const count = Atomics.load(interrupts, 0);
  if (Atomics.exchange(interrupts, 1, count) !== count) process.emit("SIGINT");
}

function halt(): never {
  // First, or a run would take this throw in an evaluator for its candidate's failure.
  deliver();
  throw new Interrupted();
}

const added = (code: string): string => `/*<*/${code}/*>*/`;
const ADDED = /\/\*<\*\/.*?\/\*>\*\//g;

/** The line of compiled code at which the running cell last began to wait. */
export let waitingAt: number | undefined;

/** Call it once, after tslab's executor has been made. */
export function watchInterrupts(): void {
  Object.assign(Reflect.get(globalThis, "__tslab__"), {
    interrupts,
    halt,
    pause: (line?: number) => ((waitingAt = line), interrupts[1]),
    resume: (since: number, value: unknown) => (interrupts[0] === since ? value : halt()),
  });
  // A function's text may become a program, which must be what its author wrote.
  const { toString } = Function.prototype;
  Function.prototype.toString = function () {
    return toString.call(this).replace(ADDED, "");
  };
}

/** Makes a compiled cell stop at any interrupt after number `since`. No line moves. */
export function addChecks(tree: File, text: MagicString, since: number): void {
  text.prepend(`const __interrupts = __tslab__.interrupts; __tslab__.pause(); __tslab__.resume(${since}); `);
  traverse(tree, (node, ancestors) => {
    if (isLoop(node)) {
      const outermost = ancestors.findLastIndex((each) => !isLabeledStatement(each.node)) + 1;
      const { start } = ancestors[outermost]?.node ?? node;
      text.appendRight(start!, added("{ const __since = __interrupts[1]; "));
      text.appendRight(node.body.start!, added("{ if (__interrupts[0] !== __since) __tslab__.halt(); "));
      for (const { end } of [node, node.body]) text.prependLeft(end!, added("}"));
    } else if (node.type === "AwaitExpression" && !ancestors.some((each) => isFunction(each.node))) {
      // Otherwise a cell that was interrupted would go on when what it waited for came.
      text.appendRight(node.start!, `__tslab__.resume(__tslab__.pause(${node.loc!.start.line}), `);
      text.prependLeft(node.end!, ")");
    }
  });
}
