import { pack, unpack } from "../../copy.js";

/** Ways to block, or to run code after a job has ended or when the garbage collector chooses. */
const REMOVED = ["FinalizationRegistry", "WeakRef", "SharedArrayBuffer", "Atomics", "gc"];

export interface Observers {
  /** Told the length of each line written to the console. */
  onOutput(length: number): void;
  /** Given the code of each WebAssembly module that is compiled. */
  onCompile(code: Uint8Array): void;
}

/** Adapts a new context's globals for a program. */
export function adaptGlobals({ onOutput, onCompile }: Observers): void {
  const global = globalThis as Record<string, unknown>;
  for (const name of REMOVED) if (!Reflect.deleteProperty(global, name)) global[name] = undefined;
  // Its prototypes are hidden behind objects that are slow to make, so they could not be frozen cheaply.
  Reflect.deleteProperty(Intl, "Segmenter");
  Math.random = seededRandom(1);
  const started = Date.now();
  global.performance = { now: () => Date.now() - started };
  global.structuredClone = (value: unknown) => unpack(pack(value));
  const write = (...values: unknown[]) => onOutput(values.reduce<number>((sum, value) => sum + textLength(value), 1));
  // V8's own console reports to Node's inspector.
  const methods: Record<string, unknown> = {};
  for (const name of Object.keys(console)) methods[name] = write;
  global.console = { ...methods, assert: (holds: unknown, ...values: unknown[]) => void (holds || write(...values)) };
  adaptWebAssembly(onCompile);
  adaptStackTraces();
}

/** Numbers in [0, 1) with 53 random bits, from the sfc32 generator. */
export function seededRandom(seed: number): () => number {
  const state = Int32Array.of(0x9e3779b9, 0x243f6a88, 0xb7e15162, Math.imul(seed, 0x85ebca6b));
  function next(): number {
    const sum = (state[0] + state[1] + state[3]++) | 0;
    state[0] = state[1] ^ (state[1] >>> 9);
    state[1] = state[2] + (state[2] << 3);
    state[2] = ((state[2] << 21) | (state[2] >>> 11)) + sum;
    return sum;
  }
  return () => ((next() >>> 5) * 2 ** 26 + (next() >>> 6)) / 2 ** 53;
}

function textLength(value: unknown): number {
  try {
    return (typeof value === "object" ? JSON.stringify(value) : String(value)).length;
  } catch {
    return 1;
  }
}

/** Compiles at once, so that nothing is left to happen later. The streaming forms would call into Node. */
function adaptWebAssembly(onCompile: (code: Uint8Array) => void): void {
  const { Instance } = WebAssembly;
  const Module = new Proxy(WebAssembly.Module, {
    construct(target, args, newTarget) {
      const module = Reflect.construct(target, args, newTarget);
      if (args[0] instanceof Uint8Array || args[0] instanceof ArrayBuffer) onCompile(new Uint8Array(args[0]));
      return module;
    },
  });
  Reflect.deleteProperty(WebAssembly, "compileStreaming");
  Reflect.deleteProperty(WebAssembly, "instantiateStreaming");
  Object.assign(WebAssembly, {
    Module,
    compile: async (bytes: BufferSource) => new Module(bytes),
    async instantiate(source: BufferSource | WebAssembly.Module, imports?: WebAssembly.Imports) {
      if (source instanceof Module) return new Instance(source, imports);
      const module = new Module(source as BufferSource);
      return { module, instance: new Instance(module, imports) };
    },
  });
}

/** Traces show only the program's own lines. Node would hand its call sites to any hook, so the hook is fixed. */
function adaptStackTraces(): void {
  function prepareStackTrace(error: Error, sites: NodeJS.CallSite[]): string {
    let stack = `${error.name}: ${error.message}`;
    for (let i = 0; i < sites.length; i++) {
      const file = `${sites[i].getFileName()}`;
      if (file.startsWith("program:")) stack += `\n    at ${file.slice(8)}:${sites[i].getLineNumber()}`;
    }
    return stack;
  }
  Object.defineProperty(Error, "prepareStackTrace", { value: prepareStackTrace, writable: false, configurable: false });
  Object.defineProperty(globalThis, "Error", { writable: false, configurable: false });
}

/** `RegExp.$1` and its kin would show the program what the harness last matched. */
export function removeLastMatch(): void {
  for (const key of Object.getOwnPropertyNames(RegExp)) {
    if (Object.getOwnPropertyDescriptor(RegExp, key)?.get) Reflect.deleteProperty(RegExp, key);
  }
}
