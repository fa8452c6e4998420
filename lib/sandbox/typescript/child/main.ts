// The worker process. It never touches a program's values: they stay with the realm, which hands back text and bytes.
import { isUint8Array } from "node:util/types";
import { getHeapStatistics } from "node:v8";
import { constants, type Context, createContext, Script } from "node:vm";
import { DEFAULT_LIMITS } from "../../program.js";
import { EXIT_CODES, receive, type Request, type Result, send } from "../../protocol.js";
import { compile, type Unit } from "./compile.js";
import { freezeBuiltIns } from "./freeze.js";
import type { createRealm, Realm } from "./realm.js";

const NO_BYTES = new Uint8Array();

/** V8 shares compiled WebAssembly between contexts for as long as one module made from the same bytes is alive. */
const keptWasm = new Map<string, WebAssembly.Module>();
const MAX_KEPT_WASM = { modules: 4, bytes: 2 ** 20 };

/** Answers requests on standard input. `realmCode` is the bundle of realm.ts, which is run in each new context. */
export function serve(realmCode: string): void {
  const realmScript = new Script(realmCode, { filename: "sandbox" });
  let harness = { entry: "", units: new Map<string, Unit>() };
  let limits = DEFAULT_LIMITS;
  let guarded = false;
  let current = prepare();
  let used = false;

  function prepare(): { context: Context; realm: Realm } {
    // An ordinary context looks up globals such as Math through interceptors, which makes hot loops 18 times slower.
    const context = createContext(constants.DONT_CONTEXTIFY, { codeGeneration: { strings: false, wasm: true } });
    const create: typeof createRealm = realmScript.runInContext(context).createRealm;
    return { context, realm: create(() => process.exit(EXIT_CODES.output)) };
  }

  function load(request: Request & { type: "load" }): void {
    // The waiting context was frozen if the last job had a harness.
    if (used || (guarded && !request.harness)) current = prepare();
    used = true;
    const { context, realm } = current;
    limits = request.limits;
    guarded = request.harness !== undefined;
    if (typeof request.harness === "object") {
      harness = { entry: request.harness.entry, units: compile(request.harness, "harness") };
    }
    if (guarded) for (const [path, unit] of harness.units) realm.define("harness", path, unit(context));
    for (const [path, unit] of compile(request.source, "program")) realm.define("program", path, unit(context));
    realm.load(request.source.entry, guarded ? harness.entry : undefined, limits.outputKB * 1024);
  }

  function reply(count: number): void {
    const results = Array.from({ length: count }, (_, index) => collect(current.realm, index));
    current.realm.clear();
    if (heldMB() > ownMB + limits.memoryMB) {
      globalThis.gc?.();
      if (heldMB() > ownMB + limits.memoryMB) process.exit(EXIT_CODES.memory);
    }
    const { user, system } = process.cpuUsage();
    send(process.stdout, { results, cpuSeconds: (user + system) / 1e6 });
  }

  function handle(request: Request): void {
    if (request.type === "end") {
      if (guarded) keepWasm(current.realm.wasm());
      current = prepare();
      used = false;
      if (guarded) current.realm.freeze();
      return;
    }
    if (request.type === "load") load(request);
    else {
      for (const { name, text, bytes } of request.calls) {
        Uint8Array.prototype.set.call(current.realm.allocate(bytes.length), bytes);
        current.realm.call(name, text);
      }
    }
    // A context has no timers and no I/O, so whatever can happen in it has happened by then.
    setImmediate(reply, request.type === "load" ? 1 : request.calls.length);
  }

  process.on("unhandledRejection", (reason) => current.realm.reportRejection(reason));
  process.on("rejectionHandled", () => {});
  receive(process.stdin, handle);
  // The first use of sucrase is slow, and no program should pay for it.
  compile({ entry: "a.ts", files: { "a.ts": "export function f(x: number): number { return x; }" } }, "program");
  // Node formats stack traces in this realm, so a stack overflow just then throws one of its errors at the program.
  freezeBuiltIns();
  const ownMB = heldMB() + 8;
  reply(0);
}

/** A program without a harness may have changed the built-ins that the realm uses, so each part is checked. */
function collect(realm: Realm, index: number): Result {
  const { status, text, bytes } = realm.result(index);
  if (typeof text !== "string" || (bytes !== undefined && !isUint8Array(bytes))) {
    return { status: "invalid", text: "the program broke the built-ins that copy its result", bytes: NO_BYTES };
  }
  return { status, text, bytes: bytes ? new Uint8Array(bytes) : NO_BYTES };
}

function keepWasm(code: unknown): void {
  if (!isUint8Array(code)) return;
  try {
    const bytes = new Uint8Array(code);
    if (bytes.length > MAX_KEPT_WASM.bytes) return;
    const key = Buffer.from(bytes.buffer).toString("latin1");
    if (keptWasm.has(key)) return;
    if (keptWasm.size === MAX_KEPT_WASM.modules) keptWasm.clear();
    keptWasm.set(key, new WebAssembly.Module(bytes));
  } catch {
    // The bytes were changed after they were compiled.
  }
}

function heldMB(): number {
  const heap = getHeapStatistics();
  return (heap.used_heap_size + heap.external_memory) / 2 ** 20;
}
