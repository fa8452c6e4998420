import assert from "node:assert/strict";
import { atEachLevel, source } from "./levels.js";

atEachLevel("a program in the sandbox", (level) => {
  const { call, fail } = level;

  it("is given copies and returns copies", async () => {
    const big = Float64Array.from({ length: 70_000 }, (_, i) => i / 7);
    const value = [big, new Map([[1n, new Set([NaN, undefined])]]), -0, JSON.parse('{"__proto__":{"a":1}}')];
    const code = "export const f = (x: any) => [x, x[0] instanceof Float64Array, x instanceof Array, x[3].a];";
    assert.deepEqual(await call(code, { args: [value] }), [value, true, true, undefined]);
  });

  it("imports its own files in every spelling, and no types", async () => {
    const files = {
      "main.ts": `\uFEFFimport type { T } from "elsewhere";\r\nimport { a } from "./x/a"; import { b } from "./y/b.ts";
        export const f = (): T => [a, b, "import(x)"];`,
      "x/a.ts": `import { b } from "../y/b.js"; export const a = b + 1;`,
      "y/b.ts": "enum E { one = 1 }\nexport const b: number = E.one;",
      "unused.ts": "not a program (",
    };
    assert.deepEqual(await call(files), [2, 1, "import(x)"]);
  });

  it("exports every variable of a declaration, and keeps them live", async () => {
    const files = {
      "main.ts": `import * as x from "./x.js"; export const f = () => (x.bump(), { ...x, bump: 0, E: 0 });`,
      "x.ts": `export const a: Map<1, 2> | 1 = 1, { b = [1, 2], k: [c] } = { k: [3] }, d = (1, a)
        export let e: number, n = 0
        const hidden = "export const z = 1"
        export const enum E { one }
        export function bump() { n++; e = 5; }`,
    };
    assert.deepEqual(await call(files), { a: 1, b: [1, 2], c: 3, d: 1, e: 5, n: 1, bump: 0, E: 0 });
  });

  it("can import nothing else", async () => {
    assert.match(await fail(`import fs from "node:fs"; fs;`), /^error: .*cannot import "node:fs".*\(main.ts:1\)$/);
    assert.match(await fail(`export const f = () => import("node:fs");`), /^error: .*cannot import "node:fs"/);
    assert.match(await fail(`import "./nope";`), /cannot import ".\/nope": the modules are main.ts/);
    assert.match(await fail(`export const f = () => import.meta.url;`), /^syntax: .*import.meta/);
  });

  it("is told its own file and line", async () => {
    const main = `import { g } from "./a/g.js";\nexport const f = () => g();`;
    const failing = (g: string) => fail({ "main.ts": main, "a/g.ts": g });
    assert.equal(
      await failing(`type A = 1;\nexport function g() { throw Error("no"); }`),
      "error: Error: no (a/g.ts:2)",
    );
    assert.equal(await failing(`\n\nexport const g = ;`), "syntax: SyntaxError: Unexpected token (a/g.ts:3)");
    assert.match(await failing(`\nlet a; let a;`), /^syntax: .*already been declared \(a\/g.ts:2\)$/);
    assert.equal(await fail("export const f = () => new Error('e').stack.x.y;").then((r) => r.includes("/")), false);
  });

  it("gets a reason for each way of giving no result", async () => {
    const reasons = {
      "export const h = () => 1, g = h, n = 1;": "error: the program exports no function f; it exports g, h",
      "export function f() { throw { code: 7 }; }": 'error: threw {"code":7}',
      "export function f() { f(); }": "error: RangeError: Maximum call stack size exceeded",
      "export function f() { x = 1; }": "error: ReferenceError: x is not defined (main.ts:1)",
      "export const f = () => new Promise(() => {});": "error: f returned a promise that never settles",
      "export function f() { Promise.reject(Error('e')); }": "error: unhandled rejection: Error: e (main.ts:1)",
      "export const f = () => f;":
        "invalid: the result of f cannot be copied: it holds a function, which is not plain data",
    };
    for (const [code, reason] of Object.entries(reasons)) assert.equal(await fail(code), reason);
  });

  it("keeps its state between calls, which may be concurrent, async, or fail", async () => {
    const code = `const seen: number[] = [];
      export function add(x: number) { if (x < 0) throw new Error("negative"); seen.push(x); return seen; }
      export async function size() { await null; return seen.length; }`;
    await level.sandbox.run({ source: source(code) }, async (program) => {
      assert.equal(program.code, code);
      await assert.rejects(program.call("add", -1), { status: "error" });
      const results = await Promise.all([program.call("add", 1), program.call("add", 2), program.call("size")]);
      assert.deepEqual(results, [[1], [1, 2], 2]);
    });
  });

  it("passes on the evaluator's own mistakes", async () => {
    const job = { source: source("export const f = () => 1;") };
    const mine = new Error("mine");
    await assert.rejects(
      level.sandbox.run(job, () => Promise.reject(mine)),
      (error) => error === mine,
    );
    await assert.rejects(call("", { args: [() => 1] }), /^TypeError: An argument of f cannot be copied/);
    const kept = await level.sandbox.run(job, async (program) => program);
    await assert.rejects(kept.call("f"), /after the program's evaluation had ended/);
  });

  it("draws the same, evenly spread random numbers in every job", async () => {
    const code = "export const f = () => Array.from({ length: 10_000 }, Math.random);";
    const draws: number[] = await call(code);
    assert.deepEqual(await call(code), draws);
    for (let tenth = 0; tenth < 10; tenth++) {
      assert.ok(Math.abs(draws.filter((x) => Math.floor(x * 10) === tenth).length - 1000) < 120);
    }
  });

  it("runs WebAssembly", async () => {
    // A module that exports g, which returns 42.
    const wasm = Buffer.from("0061736d010000000105016000017f03020100070501016700000a06010400412a0b", "hex");
    const code = "export const f = async (b: Uint8Array) => (await WebAssembly.instantiate(b)).instance.exports.g();";
    assert.equal(await call(code, { args: [wasm] }), 42);
    for (let i = 0; i < 2; i++) assert.equal(await call(code, { args: [wasm], harness: "export {};" }), 42);
  });

  it("has none of Node's globals, and cannot make code from text", async () => {
    const names = ["process", "fetch", "Buffer", "setTimeout", "FinalizationRegistry", "Atomics", "gc"];
    assert.deepEqual(await call("export const f = (n) => n.filter((k) => globalThis[k]);", { args: [names] }), []);
    for (const maker of ["eval", "console.log.constructor", "globalThis.constructor.constructor"]) {
      assert.match(await fail(`export const f = () => ${maker}("1");`), /^error: EvalError/);
    }
  });

  it("holds only objects of its own context", async () => {
    const code = `export async function f(...args: object[]) {
      const found = new Set<any>([globalThis, require, exports, args, await import("x").catch((error) => error)]);
      for (const object of found) {
        const parts = Object.values(Object.getOwnPropertyDescriptors(object)).flatMap(Object.values);
        for (const part of [Object.getPrototypeOf(object), ...parts]) if (Object(part) === part) found.add(part);
      }
      return [found.size > 500, [...found].filter((x) => typeof x === "function" && !(x instanceof Object)).length];
    }`;
    assert.deepEqual(await call(code, { args: [{ a: [new Uint8Array(1), new Map()] }] }), [true, 0]);
  });

  it("does not affect the next", async () => {
    const vandals = [
      "globalThis.left = 1; Object.prototype.left = 1; Math.max = () => 0; export const f = () => 1;",
      "Array.prototype.push = JSON.stringify = () => ({}); export const f = () => [1];",
      "Promise.reject(1); export const f = () => 1;",
      "export function f() { import('x'); }",
    ];
    for (const vandal of vandals) {
      await call(vandal).catch((error) => assert.equal(error.name, "ProgramError"));
      assert.deepEqual(await call("export const f = () => [globalThis.left, Math.max(1, 2)];"), [undefined, 2]);
    }
  });
});
