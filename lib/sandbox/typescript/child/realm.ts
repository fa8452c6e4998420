// Runs inside each context, before the program. Everything that it makes belongs to that context.
import { pack, unpack } from "../../copy.js";
import type { Result } from "../../protocol.js";
import type { Side } from "./compile.js";
import { freezeBuiltIns } from "./freeze.js";
import { adaptGlobals, removeLastMatch, seededRandom } from "./globals.js";
import { type Exports, Modules } from "./modules.js";

type Outcome = Omit<Result, "bytes"> & { readonly bytes: Uint8Array | undefined };

/** The worker's handle on a context. It takes only primitives and that context's own objects, and never throws. */
export interface Realm {
  freeze(): void;
  define(side: Side, path: string, unit: unknown): void;
  load(entry: string, harnessEntry: string | undefined, outputLimit: number): void;
  /** Makes room for the bytes of the next call's arguments. */
  allocate(length: number): Uint8Array;
  call(name: string, text: string): void;
  reportRejection(reason: unknown): void;
  /** How the load or call with this index, counted from the last `clear`, has gone. */
  result(index: number): Outcome;
  clear(): void;
  /** The code of the first WebAssembly module that was compiled here. */
  wasm(): unknown;
}

const MAX_REASON = 2000;
const OUT_OF_MEMORY =
  /^RangeError: (Array buffer allocation failed|WebAssembly.*(could not allocate|Unable to grow|Out of memory))/;

/** `onFlood` is the one function of the host in the context; only this closure holds it, and it does not return. */
export function createRealm(onFlood: () => void): Realm {
  const Bytes = Uint8Array;
  const { create } = Object;
  const modules = { program: new Modules(), harness: new Modules() };
  let program: Exports = {};
  let harness: Exports = {};
  let frozen = false;
  let outputLeft = 0;
  let bytes = new Bytes();
  let outcomes: Record<number, Outcome> = create(null);
  let count = 0;
  let rejection: Outcome | undefined;
  let wasm: Uint8Array | undefined;

  adaptGlobals({
    onCompile: (code) => (wasm ??= code),
    onOutput(length) {
      if ((outputLeft -= length) >= 0) return;
      try {
        onFlood();
      } catch {
        // A stack overflow there is an error of the host's, which the program must not get.
      }
    },
  });

  function freeze(): void {
    if (frozen) return;
    frozen = true;
    const math = create(Object.prototype, Object.getOwnPropertyDescriptors(Math));
    modules.harness.math = Object.freeze(Object.assign(math, { random: seededRandom(2) }));
    removeLastMatch();
    freezeBuiltIns(globalThis);
  }

  function invoke(name: string, args: unknown[]): unknown {
    const [wrapper, own] = [exported(harness, name), exported(program, name)];
    if (wrapper) return wrapper(program, ...args);
    return own ? own(...args) : missing(name);
  }

  function missing(name: string): never {
    const names = Object.keys(program).filter((key) => exported(program, key));
    throw new Missing(`the program exports no function ${name}; it exports ${names.sort().join(", ") || "none"}`);
  }

  async function call(name: string, text: string): Promise<void> {
    const index = count++;
    outcomes[index] = failure("error", `${name} returned a promise that never settles`);
    let value: unknown;
    try {
      value = invoke(name, unpack({ text, bytes }) as unknown[]);
      // Anything else is copied at once, before a later call can change it.
      if (typeof (value as PromiseLike<unknown> | undefined)?.then === "function") value = await value;
    } catch (error) {
      outcomes[index] = thrown(error);
      return;
    }
    try {
      const packed = pack(value);
      outcomes[index] = { status: "ok", text: packed.text, bytes: packed.bytes };
    } catch (error) {
      outcomes[index] = failure("invalid", `the result of ${name} cannot be copied: ${describe(error, true)}`);
    }
  }

  return {
    freeze,
    wasm: () => wasm,
    define: (side, path, unit) => modules[side].define(path, unit),
    load(entry, harnessEntry, outputLimit) {
      outputLeft = outputLimit;
      if (harnessEntry !== undefined) {
        freeze();
        try {
          harness = modules.harness.load(harnessEntry);
        } catch (error) {
          outcomes[0] = failure("harness", modules.harness.syntaxError ?? describe(error));
          return;
        }
      }
      try {
        program = modules.program.load(entry);
        outcomes[0] = { status: "ok", text: "null", bytes: undefined };
      } catch (error) {
        const { syntaxError } = modules.program;
        outcomes[0] = syntaxError ? failure("syntax", syntaxError) : thrown(error);
      }
    },
    allocate: (length) => (bytes = new Bytes(length)),
    call: (name, text) => void call(name, text),
    reportRejection(reason) {
      rejection ??= failure("error", `unhandled rejection: ${describe(reason)}`);
    },
    result: (index) => (outcomes[index].status === "ok" && rejection ? rejection : outcomes[index]),
    clear() {
      outcomes = create(null);
      count = 0;
      rejection = undefined;
      bytes = new Bytes();
    },
  };
}

class Missing extends Error {}

function exported(exports: Exports, name: string): ((...args: unknown[]) => unknown) | undefined {
  const value = Object.hasOwn(exports, name) ? exports[name] : undefined;
  return typeof value === "function" ? (value as () => unknown) : undefined;
}

function failure(status: Outcome["status"], text: string): Outcome {
  return { status, text, bytes: undefined };
}

function thrown(error: unknown): Outcome {
  const text = describe(error);
  try {
    return failure(OUT_OF_MEMORY.test(text) ? "memory" : "error", text);
  } catch {
    return failure("error", text);
  }
}

/** The same words on every run: the message, and the innermost line of the program's own. */
function describe(error: unknown, messageOnly = false): string {
  try {
    if (!(error instanceof Error)) {
      return `threw ${typeof error === "object" ? JSON.stringify(error) : String(error)}`.slice(0, MAX_REASON);
    }
    const message = `${String(error.message).slice(0, MAX_REASON)}`;
    if (messageOnly || error instanceof Missing) return message;
    const name = String(error.name).slice(0, 100);
    // Where the stack overflows depends on what has been optimised.
    if (message === "Maximum call stack size exceeded") return `${name}: ${message}`;
    const place = /\n {4}at (.{1,300}:\d+)$/m.exec(String(error.stack))?.[1];
    return `${name}: ${message}${place ? ` (${place})` : ""}`;
  } catch {
    return "threw a value that cannot be described";
  }
}
