import MagicString from "magic-string";
import { View } from "../../views/shared/view.js";
import { cellEnd, newOutput } from "../display.js";
import { calleeAt, completeNames } from "./assist.js";
import { forgetfulConverter } from "./converter.js";
import { compileFailure, type Failure, interruption, type Locate, thrownFailure } from "./failures.js";
import { addChecks, deliver, interrupts, waitingAt, watchInterrupts } from "./interrupts.js";
import { setScope } from "./scope.js";
import { expandShorthand, parseCell, parseCompiled, sourceLine } from "./syntax.js";
import { type Converted, type Converter, createExecutor, type Executor } from "./tslab.js";
import { addSharing, partThatRan, shareVariables } from "./variables.js";

interface Cell {
  readonly source: string;
  /** The declarations of the cells before it. */
  readonly before: string;
  /** The number of interrupts before it. */
  readonly since: number;
  converted?: Converted;
}

export interface Cells extends Executor {
  /** Why the last cell failed, if it did. */
  failure(): Failure | undefined;
  /** An error that no cell was waiting for, as text. */
  describe(error: unknown): string;
}

/** tslab's executor, made to keep what a failed cell has set, to say where it failed, and to stop when it is told. */
export function createCells(): Cells {
  setScope();
  const converter = forgetfulConverter();
  const cells: Cell[] = [];
  // tslab has these too, but forgets a cell that failed halfway.
  let declarations = "";
  let errors: unknown[][] = [];
  let failure: Failure | undefined;

  function compile(before: string, source: string): Converted {
    const expanded = expandShorthand(source);
    const result = converter.convert(before, expanded);
    if (result.diagnostics.length === 0 || expanded === source) return result;
    // An error's column has to be that of the cell as it was written.
    return converter.convert(before, source);
  }

  const mended: Converter = {
    ...converter,
    convert(_, source) {
      const cell = cells.at(-1)!;
      const { output } = (cell.converted = compile(declarations, source));
      if (!output) return cell.converted;
      const [tree, text] = [parseCompiled(output), new MagicString(output)];
      addSharing(tree, text);
      addChecks(tree, text, cell.since);
      text.append(`\n//# sourceURL=cell-${cells.length}`);
      // tslab overlooks `await (x)` and `for await`. Taking a cell for asynchronous when it is not does no harm.
      return { ...cell.converted, output: text.toString(), hasToplevelAwait: /\bawait\b/.test(source) };
    },
    inspect(_, source, position) {
      const callee = calleeAt(source, position);
      const found = converter.inspect(declarations, source, position);
      return found ?? (callee === undefined ? undefined : converter.inspect(declarations, source, callee));
    },
    complete: (_, source, position) =>
      completeNames(source, position, () => converter.complete(declarations, source, position)),
  };
  const executor = createExecutor(
    process.cwd(),
    { node: mended, browser: converter, close: () => {} },
    { log: printResult, error: (...args) => errors.push(args) },
  );
  const assigned = shareVariables();
  watchInterrupts();
  process.on("SIGINT", () => executor.interrupt());

  const locate: Locate = (cell, compiledLine) => {
    const { source, before, converted } = cells[cell - 1] ?? {};
    if (!converted?.output) return undefined;
    const line = sourceLine(source, converted.output, compiledLine, (marked) => compile(before, marked).output);
    return line === undefined ? undefined : { cell, line, text: source.split("\n")[line - 1] };
  };

  /** tslab reports a thrown value as one argument, and each type error as a format with its arguments. */
  function explain({ source, converted, since }: Cell): Failure {
    if (converted?.diagnostics.length) return compileFailure(converted.diagnostics, source);
    const [[error]] = errors;
    const waiting = waitingAt === undefined ? undefined : locate(cells.length, waitingAt);
    const { message, code } = Object(error) as NodeJS.ErrnoException;
    const isInterrupt = message === "Interrupted asynchronously" || code === "ERR_SCRIPT_EXECUTION_INTERRUPTED";
    if (!isInterrupt && interrupts[0] === since) return thrownFailure(error, locate, waiting);
    // Node sets listeners aside until a cell's first await, and work that they would stop would go on.
    process.emit("SIGINT");
    return interruption(waiting);
  }

  async function execute(source: string): Promise<boolean> {
    const cell: Cell = { source, before: declarations, since: interrupts[0] };
    cells.push(cell);
    errors = [];
    assigned.clear();
    const running = executor.execute(source).catch((error) => (errors.push([error]), false));
    restoreInterrupts();
    const ok = await running;
    deliver();
    cellEnd.publish(undefined);
    failure = ok ? undefined : explain(cell);
    if (ok) for (const args of errors) console.error(...args);
    if (cell.converted?.declOutput === undefined) return ok;
    const done = ok ? cell.converted : compile(declarations, partThatRan(parseCell(source), source, assigned));
    declarations = done.declOutput ?? cell.converted.declOutput;
    return ok;
  }

  const describe = (error: unknown): string => thrownFailure(error, locate).traceback.join("\n");
  return { ...executor, execute, describe, failure: () => failure };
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
