import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { atEachLevel, source } from "./levels.js";

atEachLevel("limits", (level) => {
  const { call, fail } = level;
  const body = (code: string) => `export async function f() { const kept = []; ${code} }`;

  it("stop loops, at loading, in promises and in getters", async () => {
    for (const code of ["for (;;);", body("for (;;) await 0;"), body("return { get a() { for (;;); } };")]) {
      assert.equal(await fail(code, { limits: { seconds: 0.1 } }), "timeout: ran for more than 0.1 s");
    }
    assert.equal(await call(body("return 1;")), 1);
  });

  it("sum time over calls, retry once in a new process, and are final even if caught", async () => {
    await call(body(""));
    let tries = 0;
    const job = { source: source(body("for (let i = 0; i < 1e5; i++) kept.push(i);")), limits: { seconds: 0.2 } };
    const run = level.sandbox.run(job, async (program) => {
      tries++;
      try {
        for (;;) await program.call("f");
      } catch {
        return "swallowed";
      }
    });
    await assert.rejects(run, { status: "timeout" });
    assert.equal(tries, 2);
  });

  it("do not count the evaluator's time", async () => {
    const job = { source: source(body("return 1;")), limits: { seconds: 0.3 } };
    assert.equal(await level.sandbox.run(job, (program) => sleep(400).then(() => program.call("f"))), 1);
  });

  const hoards = {
    heap: body("for (;;) kept.push(new Array(1e5).fill(0.5));"),
    "typed arrays": body("for (;;) kept.push(new Uint8Array(1e7).fill(1));"),
    "untouched buffers": "export const kept = new Uint8Array(1e8);",
    "WebAssembly memory": body(
      "const m = new WebAssembly.Memory({ initial: 1 }); for (;;) m.grow(200), new Uint8Array(m.buffer).fill(1);",
    ),
  };
  for (const [kind, code] of Object.entries(hoards)) {
    it(`cover ${kind}`, async () => {
      assert.equal(await fail(code, { limits: { memoryMB: 32 } }), "memory: needed more than 32 MB of memory");
    });
  }

  it("do not count garbage", async () => {
    const code = body("for (let i = 0; i < 100; i++) new Uint8Array(4e6).fill(1); return 1;");
    assert.equal(await call(code, { limits: { memoryMB: 32 } }), 1);
  });

  it("stop a flood, even one that catches errors", async () => {
    const limits = { outputKB: 1 };
    assert.equal(await call(body("console.log('x'.repeat(1000)); return 1;"), { limits }), 1);
    const flood = body("for (;;) try { console.error({ a: 1 }); } catch {}");
    assert.equal(await fail(flood, { limits }), "output: wrote more than 1 KB to the console");
  });

  it("must make sense", async () => {
    await assert.rejects(call("", { limits: { seconds: NaN } }), /limits.seconds must be a positive number, not NaN/);
    assert.equal(await fail(" ".repeat(2 ** 24 + 1)), "invalid: its files are larger than 16 MB");
  });
});
