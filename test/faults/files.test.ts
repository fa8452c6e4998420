import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { openRun } from "../../lib/evolution/evolve.js";
import { Random } from "../../lib/base/random.js";
import { connect } from "../../lib/store/database.js";
import { eventually } from "../support/eventually.js";
import { type Kernel, startKernel } from "../support/jupyter.js";
import { closeRuns, curveTask, fitAt, newDir, start, tracked } from "../support/tasks.js";

describe("a damaged or newer history", () => {
  let whole: Buffer;
  before(async () => {
    const run = await (await start()).until({ generation: 4 });
    await run.close();
    whole = readFileSync(join(run.dir, "history.db"));
  });

  async function assertRefused(bytes, pattern, change = (_path) => {}) {
    const dir = newDir();
    const path = join(dir, "history.db");
    mkdirSync(dir);
    writeFileSync(path, bytes);
    change(path);
    const before = readFileSync(path);
    await assert.rejects(openRun(dir), pattern);
    await assert.rejects(start(curveTask(), { dir }), pattern);
    assert.ok(readFileSync(path).equals(before));
  }

  it("is refused untouched wherever it was cut", async () => {
    const random = new Random(1, "cuts");
    const seeded = Array.from({ length: 20 }, () => 1 + Math.floor(random.next() * (whole.length - 1)));
    for (const length of [1, 15, 100, 4096, ...[4096, 1024, 512, 1].map((cut) => whole.length - cut), ...seeded])
      await assertRefused(whole.subarray(0, length), /history\.db: .*Restore it from a whole copy/);
  });

  it("is refused untouched if its format is newer", () =>
    assertRefused(whole, /format version 99 .* upgrade evosage/, (path) =>
      connect(path).exec("PRAGMA user_version = 99").close(),
    ));
});

describe("two writers", function () {
  this.timeout(300_000);
  const subject = new URL("subject.js", import.meta.url);
  const kernels: Kernel[] = [];
  after(() => Promise.all([closeRuns(), ...kernels.map((kernel) => kernel.close())]));

  it("in two kernels: the second is told who writes, reads along, and takes over once the first has closed", async () => {
    kernels.push(...(await Promise.all([startKernel(), startKernel()])));
    const dir = JSON.stringify(newDir());
    const print = async (kernel, code) =>
      (await kernel.run(code)).outputs
        .map(({ text }) => text)
        .join("")
        .trim();
    const opening = `import { evolve, openRun, tasks } from "evosage";
      const open = () => evolve(tasks.cfr({ games: ["kuhn_poker"], heldOut: [], iterations: 9 }), { dir: ${dir}, batch: 2, workers: 1 });`;
    const [first, second] = kernels;
    const pid = await print(first, `${opening} const run = await open(); console.log(String(process.pid));`);
    const refusal = await print(second, `${opening} await open().catch((error) => console.log(error.message));`);
    assert.match(refusal, new RegExp(`is being written by process ${pid} on .*openRun`));
    await second.run(`const reader = await openRun(${dir});`);
    await first.run("await run.step();");
    assert.equal(await print(second, "console.log(String(reader.candidates().length));"), "3");
    await first.run("await run.close();");
    assert.equal(await print(second, "console.log(String((await (await open()).step()).generation));"), "2");
  });

  it("in two processes: a killed writer's lock is free at once", async () => {
    const dir = newDir();
    const child = spawn(process.execPath, [fileURLToPath(subject), dir, "Infinity"]);
    try {
      let printed = "";
      child.stdout.on("data", (text) => (printed += text));
      await eventually(() => printed.includes("advanced"));
      await assert.rejects(start(curveTask(), { dir }), new RegExp(`written by process ${child.pid} `));
    } finally {
      child.kill("SIGKILL");
    }
    await once(child, "exit");
    await (await start(curveTask({ evaluate: fitAt([1, 2, 3, 5]) }), { dir })).step();
  });
});

describe("a re-scoring fork", () => {
  afterEach(closeRuns);

  it("that is interrupted leaves no run, and resumes to the same history without starting over", async () => {
    const run = await (await start()).until({ generation: 5 });
    let calls = 0;
    const evaluate = (program) => {
      if (++calls === 12) process.listeners("SIGINT").find(({ name }) => name === "interruptAll")("SIGINT");
      return fitAt([2, 7])(program);
    };
    const [task, dir] = [curveTask({ version: 2, evaluate }), newDir()];
    await assert.rejects(run.fork(dir, { task }), /Interrupted/);
    await assert.rejects(openRun(dir), /There is no run/);
    const resumed = tracked(await run.fork(dir, { task }));
    const withInterruption = calls;
    const calm = tracked(await run.fork(newDir(), { task }));
    assert.ok(withInterruption <= calls - withInterruption + 3, `${withInterruption} of ${calls}`);
    assert.deepEqual((await resumed.step()).candidates(), (await calm.step()).candidates());
  });
});

describe("a slip in reading a run", () => {
  afterEach(closeRuns);

  it("is named", async () => {
    const run = await (await start()).step();
    for (const reader of [run, tracked(await openRun(run.dir))]) {
      for (const method of ["best", "elites", "islands", "candidates", "points", "table", "pareto", "guidance"])
        assert.throws(() => reader[method](0), /Expected \{ generation: 0 \} or nothing, but got 0/, method);
      assert.throws(() => reader.best(null), /but got null/);
      assert.throws(() => reader.best({ generation: "1" as any }), /whole number, not '1'/);
    }
    await assert.rejects(run.fork(newDir(), 1 as any), /Expected \{ generation: 1 \}/);
    const { budget } = run;
    await run.close();
    for (const read of [() => budget.spent, () => budget.limits, () => run.spent])
      assert.throws(read, /is closed. Open it again/);
  });
});
