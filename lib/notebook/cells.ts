import { format, inspect } from "node:util";
import { View } from "../views/shared/view.js";
import { cellEnd, newOutput } from "./display.js";
import { expandShorthand } from "./shorthand.js";
import { createConverter, createExecutor, type Executor } from "./tslab.js";
import { shareVariables, withSharedVariables } from "./variables.js";

/** A cell's failure, as Jupyter's protocol has it. */
export interface Failure {
  readonly ename: string;
  readonly evalue: string;
  readonly traceback: string[];
}

/** tslab's executor, with failures passed to `onFailure` and interrupts made safe. */
export function createCells(onFailure: (failure: Failure) => void): Executor {
  const converter = createConverter({ isJS: false, isBrowser: false });
  const convert: typeof converter.convert = (declarations, source) => {
    const expanded = expandShorthand(source);
    let result = converter.convert(declarations, expanded);
    // An error's column has to be that of the cell as it was written.
    if (result.diagnostics.length > 0 && expanded !== source) result = converter.convert(declarations, source);
    const output = result.output && withSharedVariables(result.output);
    // tslab overlooks `await (x)` and `for await`. Taking a cell for asynchronous when it is not does no harm.
    return { ...result, output, hasToplevelAwait: /\bawait\b/.test(source) };
  };
  const converters = { node: { ...converter, convert }, browser: converter, close: () => {} };
  let errors: unknown[][] = [];
  const executor = createExecutor(process.cwd(), converters, {
    log: printResult,
    error: (...args) => errors.push(args),
  });
  shareVariables();
  process.on("SIGINT", () => executor.interrupt());

  async function execute(source: string): Promise<boolean> {
    errors = [];
    const running = executor.execute(source);
    restoreInterrupts();
    const ok = await running;
    cellEnd.publish(undefined);
    if (ok) for (const args of errors) console.error(...args);
    else onFailure(describe(errors));
    return ok;
  }
  return { ...executor, execute };
}

/** Prints the value of a cell's last expression. */
function printResult(value: object): void {
  if (value instanceof View) newOutput()(value);
  else if (!(Symbol.for("evosage.silent") in Object(value))) console.log(value);
}

/**
 * Node takes SIGINT over while a cell runs up to its first await, and resets it to "exit" afterwards. If the cell added
 * a listener meanwhile, as every run does, Node does not install its handler again, and an interrupt kills the kernel.
 */
function restoreInterrupts(): void {
  const listeners = process.rawListeners("SIGINT") as NodeJS.SignalsListener[];
  process.removeAllListeners("SIGINT");
  for (const listener of listeners) process.on("SIGINT", listener);
}

/** tslab reports a thrown value as one argument, and each type error as a format with its arguments. */
function describe(errors: unknown[][]): Failure {
  if (errors[0]?.length !== 1) {
    const lines = errors.map((args) => format(...args));
    return { ename: "TypeScriptError", evalue: lines.join("\n"), traceback: ["The cell does not compile:", ...lines] };
  }
  const [[error]] = errors;
  const { name = "Error", message = inspect(error), code } = Object(error) as Partial<NodeJS.ErrnoException>;
  if (message === "Interrupted asynchronously" || code === "ERR_SCRIPT_EXECUTION_INTERRUPTED") {
    // Listeners are not told of an interrupt that stops a synchronous loop, and work that the cell began would go on.
    if (code) process.emit("SIGINT");
    return { ename: "Interrupted", evalue: "", traceback: ["Interrupted."] };
  }
  const isMachinery = (line: string): boolean =>
    /^\s+at .*(node:|tslab[\\/]dist|notebook[\\/]cells\.js)[^{]*$/.test(line);
  const lines = inspect(error).split("\n");
  return { ename: String(name), evalue: String(message), traceback: lines.filter((line) => !isMachinery(line)) };
}
