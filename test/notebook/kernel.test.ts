import assert from "node:assert/strict";
import { existsSync, writeFileSync } from "node:fs";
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

  it("finds a file that was written after an import of it failed", async () => {
    const cell = `import { added } from "./added"; added + kept`;
    assert.match((await kernel.attempt(cell)).evalue, /Cannot find module/);
    writeFileSync(join(kernel.folder, "added.ts"), "export const added: number = 1;");
    assert.equal((await kernel.run(cell)).text, "43\n");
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

  it("keeps what a cell set before it failed or was interrupted, and declares nothing after that", async () => {
    await kernel.run("const same = { n: 1 };");
    await kernel.attempt(`import { sep } from "node:path"; let early = 1; const more = () => early + 1;
      await 0; JSON.parse("{"); const late = 2; const same = "text";`);
    assert.equal((await kernel.run("early = 5; [sep, more(), same.n].join()")).text, "/,6,1\n");
    assert.equal((await kernel.attempt("late")).evalue, "late is not defined");
    await interrupt("half", "const half = await 3; BEGUN; await new Promise(() => {}); const whole = 6;");
    assert.equal((await kernel.run("half")).text, "3\n");
  });

  it("gives an error as its message and the user's own lines", async () => {
    const { execution_count: first } = await kernel.run(
      `interface Shape {\n  w: number;\n}\n\nfunction area(shape: Shape) {\n  const k = 1;\n  return k * shape.w;\n}`,
    );
    assert.deepEqual((await kernel.attempt("type A = 1;\n\n// Why\nif (kept) area(undefined);")).traceback, [
      "TypeError: Cannot read properties of undefined (reading 'w')",
      `Cell [${first}], line 7: return k * shape.w;`,
      `Cell [${first + 1}], line 4: if (kept) area(undefined);`,
    ]);
    const { traceback } = await kernel.attempt(
      `import { solve } from "evosage";\n\nawait solve("chess", { rule: "cfr" });`,
    );
    assert.match(traceback[0], /^Error: .*chess/);
    assert.deepEqual(traceback.slice(1), [`Cell [${first + 2}], line 3: await solve("chess", { rule: "cfr" });`]);
    assert.equal((await kernel.attempt("(kept as any)()")).evalue, "kept is not a function");
  });

  it("knows no names but the cell's, and says what to do about one that is missing", async () => {
    const { traceback } = await kernel.attempt("await run.step(); describe(it);");
    assert.match(traceback.join("\n"), /^ReferenceError: run, describe, it are not defined\n[^]*Run the cells above/);
    assert.deepEqual((await kernel.assist("complete", "afterE")).matches, []);
  });

  it("shows the signature within parentheses, and offers names within strings", async () => {
    await kernel.run(`import { rules, solve, tasks, verify, type Run } from "evosage"; let open: Run;`);
    for (const [before, after] of [
      ["open.until(", ""],
      ["await open.until( ", ")"],
      ["open.until({ ", " });"],
    ]) {
      assert.match(
        (await kernel.assist("inspect", before, after)).data["text/plain"],
        /until\(goal: Goal\)[^]*Evolves/,
      );
    }
    const offered = async (before, after?) => {
      const { matches, cursor_start } = await kernel.assist("complete", before, after);
      return matches.map((name) => before.slice(0, cursor_start) + name);
    };
    assert.ok((await offered(`solve("`)).includes(`solve("kuhn_poker`));
    assert.deepEqual(await offered(`solve("le`, `")`), [`solve("leduc_poker`]);
    assert.deepEqual(await offered(`solve("x", { rule: "dc`, `" })`), [
      `solve("x", { rule: "dcfr`,
      `solve("x", { rule: "dcfr+`,
    ]);
    assert.deepEqual(await offered(`verify('kiss`), [`verify('kissing`]);
    assert.deepEqual(await offered(`const side: "up" | "down" = "d`, `"`), [`const side: "up" | "down" = "down`]);
    assert.ok((await offered("tasks.")).includes("tasks.cfr"));
  });

  it("survives an unhandled rejection and a throw in a timer", async () => {
    const { text } = await kernel.run(`
      Promise.reject(new Error("nobody listens"));
      setTimeout(() => { throw new Error("late"); });
      await new Promise((resolve) => setTimeout(resolve, 50));`);
    assert.match(text, /nobody listens[^]*late/);
  });

  it("survives an interrupt of a loop", () => interrupt("loop", "BEGUN; for (;;);"));

  it("stops a loop after an await, in a function, or around one", async () => {
    await interrupt("after", "await 0; BEGUN; outer: for (;;) { try { while (true) continue outer; } catch {} }");
    await kernel.run("function spin() { let n = 0; do n++; while (n); }");
    await interrupt("within", "await 0; setTimeout(() => {}); BEGUN; spin();");
    await interrupt("starved", "BEGUN; for (;;) await 0;");
    await kernel.run(`import { setTimeout as sleep } from "node:timers/promises"; let ticks = 0;`);
    await interrupt("slow", "await (async () => { while (true) { ticks++; BEGUN; await sleep(5); } })();");
    assert.equal((await kernel.run("const seen = ticks; await sleep(50); ticks - seen")).text, "0\n");
    assert.equal(
      (await kernel.run("console.log(String(spin))")).text.replace(/\s+/g, " "),
      "function spin() { let n = 0; do n++; while (n); } ",
    );
  });

  it("does not go on with an interrupted cell when what it waited for comes", async () => {
    await kernel.run("let [release, went] = [undefined, false];");
    await interrupt("held", "await new Promise((resolve) => { release = resolve; BEGUN; }); went = true;");
    assert.equal((await kernel.run("release(); await new Promise(setImmediate); went")).text, "false\n");
  });

  it("does not blame a candidate for an interrupt of its evaluator's loop", async () => {
    await kernel.run(`import { defineTask, evolve } from "evosage"; let spins = false;
      const evaluate = async (program) => { if (spins) { writeFileSync("judge", ""); for (;;); } return program.call("f"); };
      const task = defineTask({ name: "one", goal: "", initial: "export const f = () => 1.5;", evaluate, recheck: "reopen" });
      const judged = await evolve(task, { dir: "runs/judged", batch: 2, workers: 1 });`);
    await interrupt("judge", "spins = true; await judged.step();");
    const { text } = await kernel.run(
      "spins = false; await judged.step(); [judged.generation, judged.candidates().filter((c) => c.reason?.includes('Interrupt')).length].join()",
    );
    assert.equal(text, "1,0\n");
  });

  it("stops code from elsewhere before an await, and says what to do after one", async () => {
    await interrupt("foreign", `BEGUN; eval("for (;;);");`);
    const wait = `while (!require("node:fs").existsSync("free"));`;
    const { ename, text } = await kernel.attempt(`await 0; console.log("in"); eval('${wait}'); await 0;`, (text) =>
      text === "in\n" ? kernel.interrupt() : writeFileSync(join(kernel.folder, "free"), ""),
    );
    assert.match(text, /^in\n.*restart the kernel/);
    assert.equal(ename, "Interrupted");
  });

  it("survives an interrupt of a cell that listens for it", async () => {
    await kernel.run("let heard = 0;");
    await interrupt("wait", `process.once("SIGINT", () => heard++); await new Promise(() => setTimeout(() => BEGUN));`);
    assert.equal((await kernel.run("heard")).text, "1\n");
  });

  it("shuts down cleanly", async () => assert.equal(await (await startKernel()).close(), 0));

  it("ends with its server, even while a cell spins", async function () {
    onlyOnLinux(this);
    kernel.attempt(`await 0; writeFileSync("spin", ""); for (;;);`).catch(() => {});
    await eventually(() => existsSync(join(kernel.folder, "spin")), "the cell began");
    assert.ok(processStatus(kernel.pid));
    kernel.killServer();
    await eventually(() => !processStatus(kernel.pid), "the kernel ended");
  });
});
