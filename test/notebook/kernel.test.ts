import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { eventually } from "../support/eventually.js";
import { type Kernel, processStatus, startKernel } from "../support/jupyter.js";
import { onlyOnLinux } from "../support/skip.js";

describe("the kernel, under Jupyter", function () {
  this.timeout(300_000);
  let kernel: Kernel;
  before(async () => {
    kernel = await startKernel();
    await kernel.run(`import { writeFileSync } from "node:fs"; const kept = 42;`);
  });
  after(() => kernel?.close());

  async function interrupt(name: string, code: string) {
    const cell = kernel.attempt(code.replace("BEGUN", `writeFileSync("${name}", "")`));
    await eventually(() => existsSync(join(kernel.folder, name)), "the cell began");
    kernel.interrupt();
    assert.equal((await cell).ename, "Interrupted");
    assert.equal((await kernel.run("kept")).text, "42\n");
  }

  it("loses none of a flood of output", async () => {
    const { text } = await kernel.run("for (let i = 0; i < 3000; i++) console.log(String(i));");
    assert.equal(text, Array.from({ length: 3000 }, (_, i) => `${i}\n`).join(""));
  });

  it("reports a throw and a type error as errors, without its own stack", async () => {
    const thrown = await kernel.attempt(`throw new RangeError("too far")`);
    assert.deepEqual([thrown.status, thrown.ename, thrown.evalue], ["error", "RangeError", "too far"]);
    assert.doesNotMatch(thrown.outputs.find(({ type }) => type === "error").traceback.join(), /tslab|node:vm/);
    assert.match((await kernel.attempt(`const n: number = "one";`)).evalue, /1:7 - Type 'string' is not assignable/);
    assert.equal((await kernel.attempt("throw null")).evalue, "null");
  });

  it("takes every form of top-level await", async () => {
    assert.equal((await kernel.run("await (Promise.resolve(7))")).text, "7\n");
    assert.equal((await kernel.run("for await (const x of [8]) console.log(x);")).text, "8\n");
  });

  it("finds an earlier cell's variable in a shorthand property", async () => {
    assert.equal((await kernel.run("const own = 1; JSON.stringify({ kept, own })")).text, '{"kept":42,"own":1}\n');
  });

  it("shows a later cell's assignment to an earlier cell's function, and the reverse", async () => {
    await kernel.run("let [rate, calls] = [2, 0]; function fee(km: number) { calls++; return km * rate; } // The end");
    assert.equal((await kernel.run("rate = 3; calls += 10; [fee(5), calls].join()")).text, "15,11\n");
    assert.equal((await kernel.run("let rate = 4; const twice = () => 2 * rate; fee(5)")).text, "20\n");
    assert.equal((await kernel.run("rate++; [fee(5), twice(), calls].join()")).text, "25,10,13\n");
  });

  it("keeps a variable's value if the cell that declares it again fails first", async () => {
    await kernel.run("const costly = 5; let size = 6;");
    await kernel.attempt(`JSON.parse("{"); const costly = 7; let size = 8;`);
    assert.equal((await kernel.run("[costly, size].join()")).text, "5,6\n");
    await kernel.run("let size: number;");
    assert.equal((await kernel.run("typeof size")).text, "undefined\n");
  });

  it("survives an unhandled rejection and a throw in a timer", async () => {
    const { text } = await kernel.run(`
      Promise.reject(new Error("nobody listens"));
      setTimeout(() => { throw new Error("late"); });
      await new Promise((resolve) => setTimeout(resolve, 50));`);
    assert.match(text, /nobody listens[^]*late/);
  });

  it("survives an interrupt of a loop", () => interrupt("loop", "BEGUN; for (;;);"));

  it("survives an interrupt of a cell that listens for it", async () => {
    await kernel.run("let heard = 0;");
    await interrupt("wait", `process.once("SIGINT", () => heard++); await new Promise(() => setTimeout(() => BEGUN));`);
    assert.equal((await kernel.run("heard")).text, "1\n");
  });

  it("ends with its server, even while a cell spins", async function () {
    onlyOnLinux(this);
    kernel.attempt(`await 0; writeFileSync("spin", ""); for (;;);`).catch(() => {});
    await eventually(() => existsSync(join(kernel.folder, "spin")), "the cell began");
    assert.ok(processStatus(kernel.pid));
    kernel.killServer();
    await eventually(() => !processStatus(kernel.pid), "the kernel ended");
  });
});
