import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { eventually } from "../support/eventually.js";
import { descendants, type Kernel, processStatus, startKernel } from "../support/jupyter.js";
import { onlyOnLinux } from "../support/skip.js";

const CONTRACT = String.raw`
import { evolve, openRun, defineTask, tasks, rules, plot, show, openMemory } from "evosage";

const run = await evolve(tasks.cfr(), { dir: "runs/cfr", seed: 1, batch: 20 });
await run.until({ generation: 5 });
show(plot.convergence(run));
const best = run.best({ generation: 5 });
await run.inject(rules.source("dcfr"));
const branch = await run.fork("runs/cfr-b", { generation: 3 });
await branch.step();
const past = await openRun("runs/cfr");
past.elites(); past.candidates();
past.table();

const task = defineTask({
  name: "square", goal: "Make f(x) equal x squared.",
  initial: "// EVOLVE-BLOCK-START\nexport function f(x: number) { return x * 1.5; }\n// EVOLVE-BLOCK-END",
  async evaluate(program) {
    const y = await program.call<number>("f", 3);
    return { score: -Math.abs(y - 9), metrics: { y }, feedback: "f(3) = " + y };
  },
});
const mine = await evolve(task, { dir: "runs/square" });
const child = await mine.edit(mine.candidates()[0].id, code => code.replace("1.5", "x"), { note: "by hand" });
await mine.close();

const memory = await openMemory({ path: "memory.db" });
const id = await memory.remember({ text: "DCFR wins on Leduc.", speaker: "run 1", thread: "cfr", at: new Date() });
const found = await memory.search("What wins on Leduc?", { limit: 10 });
await memory.close();
`;

describe("the library in cells, under Jupyter", function () {
  this.timeout(600_000);
  let kernel: Kernel;
  before(async () => (kernel = await startKernel()));
  after(() => kernel?.close());
  const value = async (code: string) => JSON.parse((await kernel.run(`JSON.stringify(${code})`)).text);

  it("keeps the public contract, twice in one kernel", async () => {
    const state =
      "{ best: best.id, child: child.id, y: child.metrics.y, rows: past.table().numRows(), branch: branch.generation }";
    const { displays } = await kernel.run(CONTRACT);
    assert.match(displays[0].data["image/svg+xml"], /^<svg [^]*Generation 5 /);
    const first = await value(state);
    assert.deepEqual([first.y, first.rows, first.branch], [9, 102, 4]);
    await kernel.run(CONTRACT);
    assert.deepEqual(await value(state), { ...first, branch: 5 });
    assert.ok(await value(`found.some((hit) => hit.id === id && hit.text === "DCFR wins on Leduc." && hit.score > 0)`));
    await kernel.run("await run.close(); await branch.close();");
  });

  it("knows the library's types", async () => {
    const { evalue } = await kernel.attempt(
      `import { plot } from "evosage"; plot.convergence(null).with({ width: "wide" })`,
    );
    assert.match(evalue, /'string' is not assignable to type 'number'/);
  });

  const SLOW = `
    import { writeFileSync } from "node:fs";
    import { defineTask, evolve, live } from "evosage";
    const mode = { spin: false };
    const slow = await evolve(defineTask({
      name: "slow", goal: "More.", recheck: "reopen", limits: { seconds: 3600 },
      initial: "export function wait(spin) { while (spin); }\\n// EVOLVE-BLOCK-START\\nexport function f(x: number) { return x * 1.5; }\\n// EVOLVE-BLOCK-END",
      async evaluate(program) {
        await program.call("wait", false);
        if (mode.spin) writeFileSync("spinning", "");
        await program.call("wait", mode.spin);
        return program.call<number>("f", 3);
      },
    }), { dir: "runs/slow", batch: 4, workers: 1 });`;

  it("stops the work when a cell is interrupted, and goes on afterwards", async function () {
    onlyOnLinux(this);
    await kernel.run(SLOW);
    await kernel.run("await slow.step();");
    const cell = kernel.attempt("mode.spin = true; await slow.until({ generation: 1000 });");
    await eventually(() => existsSync(join(kernel.folder, "spinning")), "a candidate began to spin");
    const sandbox = descendants(kernel.pid);
    const ticks = () => sandbox.map((pid) => processStatus(pid)?.ticks ?? 0);
    const before = ticks();
    const findBusy = () => sandbox.find((_, i) => ticks()[i] > before[i] + 20);
    await eventually(findBusy, "a sandbox process was busy");
    const busy = findBusy()!;

    kernel.interrupt();
    assert.equal((await cell).ename, "Interrupted");
    await eventually(() => !processStatus(busy), "the busy process ended");
    await eventually(async () => !(await value("slow.running")), "the run stopped");
    await kernel.run("mode.spin = false;");
    await sleep(500);
    assert.deepEqual(await value("[slow.generation, slow.points().length]"), [1, 5]);
    await kernel.run("await slow.step();");
    assert.deepEqual(await value("[slow.generation, slow.points().length]"), [2, 9]);
  });

  it("updates a live chart from later cells, in the background and on a hand edit", async () => {
    await kernel.run(SLOW);
    await kernel.run("live(slow)");
    const { displays, text } = await kernel.run("live(slow)");
    assert.deepEqual([displays.length, text], [1, ""]);
    const background = await kernel.run(`
      slow.start({ generation: 4 });
      while (slow.running) await new Promise((resolve) => setTimeout(resolve, 20));`);
    const edit = await kernel.run(
      `void (await slow.edit(slow.candidates()[0].id, (code) => code.replace("1.5", "1234")));`,
    );
    assert.match(background.displays.at(-1).data["image/svg+xml"], /Generation 4 /);
    assert.match(edit.displays.at(-1).data["image/svg+xml"], />hand edit</);
    for (const { type, transient } of [...background.displays, ...edit.displays]) {
      assert.deepEqual([type, transient], ["update_display_data", displays[0].transient]);
    }
  });
});
