import assert from "node:assert/strict";
import { atEachLevel, source } from "./levels.js";

const harness = "export const f = (program: any, ...args: unknown[]) => program.f(...args);";

atEachLevel("a harness", (level) => {
  const { call, fail } = level;

  it("wraps the names that it exports, and starts afresh for each program", async () => {
    const counting = source("let calls = 0; export const f = (program, x) => [program.f(x), ++calls];");
    const job = { source: source("export const f = (x) => 2 * x, g = () => 7;"), harness: counting };
    for (let i = 0; i < 2; i++) {
      const results = await level.sandbox.run(job, (program) => Promise.all([program.call("f", 3), program.call("g")]));
      assert.deepEqual(results, [[6, 1], 7]);
    }
    assert.equal(await call("", { harness: "export const f = () => 'another';" }), "another");
  });

  it("is not the program's fault when it does not load", async () => {
    await assert.rejects(call("", { harness: "let a = ;" }), /^Error: The task's harness does not load: SyntaxError/);
  });

  it("keeps its modules, last match, callers and random numbers to itself", async () => {
    const files = { "main.ts": `import "./secret.js";`, "secret.ts": "export const secret = 1;" };
    const job = { source: source(`import "./secret.js";`), harness: source(files) };
    await assert.rejects(
      level.sandbox.run(job, async () => {}),
      /cannot import ".\/secret.js"/,
    );

    const matching = `export function f(program) { /(secret)/.exec("secret"); return program.f(); }`;
    const peek = "export const f = () => [RegExp.$1, new Error('e').stack];";
    assert.deepEqual(await call(peek, { harness: matching }), [undefined, "Error: e\n    at main.ts:1"]);
    assert.match(await fail("export function f() { return f.caller; }", { harness }), /TypeError/);

    const drawing = { harness: "export const f = (program) => (program.f(), Math.random());" };
    assert.equal(
      await call("export const f = Math.random;", drawing),
      await call("export const f = () => 0;", drawing),
    );
  });

  it("uses built-ins that the program cannot change", async () => {
    const changes = [
      "Math.max = () => 0",
      "globalThis.Math = {}",
      "globalThis.added = 1",
      "Object.prototype.then = () => {}",
      "Object.prototype.toString = () => ''",
      "Object.defineProperty(Array.prototype, 0, { set() {} })",
      "Object.setPrototypeOf(Float64Array.prototype, {})",
      "Object.getPrototypeOf(Float64Array.prototype).fill = () => {}",
      "Error.prepareStackTrace = () => ''",
    ];
    for (const change of changes) {
      assert.match(await fail(`export function f() { ${change}; }`, { harness }), /^error: TypeError/, change);
    }
  });

  it("leaves no built-in unfrozen, hidden ones included", async () => {
    const code = `export function f() {
      const samples = [[].keys(), new Set().keys(), new Map().keys(), ""[Symbol.iterator](), "".matchAll(/a/g),
        function* () {}, async function* () {}, async () => {}, [].keys().map?.(String) ?? {}];
      const found = new Set<any>([globalThis, ...samples.map(Object.getPrototypeOf), {}.toString, {}.valueOf]);
      for (const object of found) {
        const parts = Reflect.ownKeys(object).flatMap((key) => Object.values(Object.getOwnPropertyDescriptor(object, key)));
        for (const part of [Object.getPrototypeOf(object), ...parts]) if (Object(part) === part) found.add(part);
      }
      return [...found].filter((object) => !Object.isFrozen(object)).length;
    }`;
    assert.equal(await call(code, { harness }), 0);
    assert.ok((await call(code)) > 500);
  });

  it("still lets a program name its errors and define toString", async () => {
    const code = `class Mine extends Error { constructor() { super(); this.name = "Mine"; this.message = "m"; } }
      export function f() { const o = {}; o.toString = () => "o"; return [String(new Mine()), String(o)]; }`;
    assert.deepEqual(await call(code, { harness }), ["Mine: m", "o"]);
  });
});
