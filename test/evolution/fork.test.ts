import assert from "node:assert/strict";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { evolve, openRun } from "../../lib/evolution/evolve.js";
import { scratch } from "../support/scratch.js";
import {
  closeRuns,
  curveTask,
  eventually,
  fitAt,
  newDir,
  programOf,
  start,
  tracked,
  warningsOf,
} from "../support/tasks.js";

describe("forks", () => {
  afterEach(closeRuns);

  it("go back to a generation, and from there repeat the run or, with another seed, depart from it", async () => {
    const run = await (await start()).until({ generation: 4 });
    const same = tracked(await run.fork(newDir(), { generation: 2 }));
    assert.deepEqual(same.candidates(), run.candidates({ generation: 2 }));
    assert.deepEqual((await same.until({ generation: 4 })).candidates(), run.candidates());
    const other = tracked(await run.fork(newDir(), { generation: 2, seed: 9 }));
    assert.notDeepEqual((await other.until({ generation: 4 })).candidates(), run.candidates());
    assert.equal(run.generation, 4);
  });

  it("reopen when repeated, and never overwrite another run", async () => {
    const run = await (await start()).until({ generation: 2 });
    const branch = await tracked(await run.fork(newDir(), { generation: 1 })).step();
    await branch.close();
    assert.equal(tracked(await run.fork(branch.dir, { generation: 1 })).generation, 2);
    await assert.rejects(run.fork(branch.dir, { generation: 2 }), /from generation 1, not 2/);
    await assert.rejects(run.fork((await start()).dir), /not a fork of this one/);
    await assert.rejects(run.fork(run.dir), /not a fork of this one/);
  });
});

describe("a changed evaluator", () => {
  afterEach(closeRuns);

  it("is noticed through a captured variable, before anything is recorded", async () => {
    const xs = [1, 2];
    const run = await (await start(curveTask({ evaluate: fitAt(xs) }))).step();
    const before = run.events();
    xs.push(3);
    const dir = newDir();
    for (const act of [
      () => run.step(),
      () => run.inject(programOf("1")),
      () => evolve(run.task, { dir: run.dir }),
      () => run.fork(dir),
    ]) {
      await assert.rejects(act(), /The evaluator has changed[^]*fork\(.*\{ task \}\)/);
    }
    assert.deepEqual([run.events(), existsSync(dir)], [before, false]);
    xs.pop();
    assert.equal((await run.step()).generation, 2);
  });

  it("stops a run in the background before a score of the new one is stored", async () => {
    const xs = [1, 2];
    const run = await start(curveTask({ evaluate: (program) => fitAt([...xs])(program) }));
    const undo = run.on("change", () => run.generation === 2 && xs.length === 2 && xs.push(3));
    await warningsOf(() => eventually(() => (run.running || run.error || run.start(), run.error)));
    assert.match(run.error.message, /The evaluator has changed/);
    undo();
    xs.pop();
    const steady = await (await start(curveTask({ evaluate: fitAt(xs) }))).until({ generation: 4 });
    assert.deepEqual((await run.until({ generation: 4 })).candidates(), steady.candidates());
  });

  it("leaves no lasting verdict through a bug in heldOut or a missing file", async () => {
    let run;
    const broken = curveTask({ heldOut: () => (undefined as any).score });
    assert.match(await warningsOf(async () => (run = await start(broken))), /fails on the held-out cases.*TypeError/);
    const path = join(scratch(), "cases.json");
    const evaluate = (program) => (program.code.includes("42") && readFileSync(path), fitAt([1, 2, 3])(program));
    await start(curveTask({ heldOut: () => 7, evaluate }), { dir: run.dir });
    assert.equal(run.best().heldOut.score, 7);
    await assert.rejects(run.inject(programOf("42")), /ENOENT/);
    writeFileSync(path, "");
    assert.equal((await run.inject(programOf("42"))).status, "ok");
  });

  it("is noticed by version, options or held-out scores, and noise is not taken for it", async () => {
    const { dir } = await start(curveTask({ heldOut: fitAt([9]) }));
    await assert.rejects(evolve(curveTask({ version: 2 }), { dir }), /version changed from "1" to "2"/);
    await assert.rejects(evolve(curveTask({ options: { n: 1 } }), { dir }), /options changed/);
    await assert.rejects(evolve(curveTask({ heldOut: fitAt([8]) }), { dir }), /on the held-out cases/);
    let calls = 0;
    const noisy = await start(curveTask({ noisy: true, evaluate: () => calls++ % 7 }));
    assert.equal((await noisy.until({ generation: 2 })).generation, 2);
  });

  it("re-scores into a fork that keeps ids, lineage and notes", async () => {
    const run = await (await start(curveTask({ baselines: { one: programOf("1") } }))).until({ generation: 2 });
    const flat = await run.edit(run.best().id, programOf("42"), { note: "flat" });
    await run.close();
    const task = curveTask({
      version: 2,
      baselines: { one: programOf("1") },
      evaluate: async (program) => -Math.abs((await program.call("f", 0)) - 42),
    });
    const past = tracked(await openRun(run.dir));
    await assert.rejects(past.fork(newDir()), /has no task/);
    const fork = tracked(await past.fork(newDir(), { task }));
    const lineage = (each) =>
      each.candidates().map(({ id, parents, note, code, origin }) => ({ id, parents, note, code, origin }));
    assert.deepEqual(lineage(fork), lineage(past));
    assert.deepEqual([fork.best().id, fork.candidates()[0].score, fork.baselines()[0].score], [flat.id, -42, -41]);
    assert.equal((await fork.step()).generation, 3);
  });
});
