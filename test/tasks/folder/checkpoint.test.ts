import assert from "node:assert/strict";
import { join } from "node:path";
import { evolve, importCheckpoint, plot, replay, tasks } from "../../../lib/index.js";
import { scratch } from "../../support/scratch.js";
import { OUTPUT } from "./checkpoint-files.js";
import { folder, SQUARE, warnings } from "./support.js";

describe("importCheckpoint", function () {
  this.timeout(120_000);
  warnings();

  it("keeps scores, islands and lineage, through migrants and earlier checkpoints", async () => {
    const [output, dir] = [folder(OUTPUT), scratch()];
    const past = await importCheckpoint(output, { dir });
    const all = past.candidates();
    const rows = all.map((each) => [
      each.generation,
      each.island,
      each.status,
      each.score?.toFixed(2),
      all.findIndex(({ id }) => id === each.parents[0]),
    ]);
    assert.deepEqual(rows, [
      [0, 0, "ok", "0.10", -1],
      [1, 0, "ok", "0.90", 0],
      [4, 1, "ok", "0.30", 1],
      [5, 1, "error", undefined, 2],
      [7, 0, "invalid", undefined, -1],
    ]);
    assert.deepEqual([past.generation, past.best().note], [10, "doubled"]);
    for (const view of [plot.convergence, plot.lineage, plot.islands]) assert.match(view(past).markup, /<svg/);
    assert.deepEqual((await importCheckpoint(output, { dir })).candidates(), all);
    await assert.rejects(importCheckpoint(join(output, "checkpoints/checkpoint_2"), { dir }), /holds another run/);
  });

  it("goes on only in a fork, where every score is the task's own", async () => {
    const [dir, next, task] = [scratch(), scratch(), tasks.fromFolder(folder(SQUARE))];
    const past = await importCheckpoint(folder(OUTPUT), { dir });
    await assert.rejects(evolve(task, { dir }), /never mix/);
    const run = await past.fork(next, { task, batch: 2 });
    assert.deepEqual(
      run.candidates().map(({ score }) => score),
      [-7, -5, -1, null, -5],
    );
    assert.deepEqual(
      run.candidates().map(({ parents }) => parents),
      past.candidates().map(({ parents }) => parents),
    );
    await run.step();
    assert.deepEqual([run.generation, run.candidates().length], [11, 7]);
    await run.close();
    assert.deepEqual((await replay(next, { task })).differences, []);
  });

  it("goes on from a checkpoint whose first program failed", async () => {
    const path = "checkpoints/checkpoint_10/programs/seed.json";
    const past = await importCheckpoint(
      folder({ ...OUTPUT, [path]: OUTPUT[path].replace("0.1", "NaN").replace("1.5", "z") }),
      { dir: scratch() },
    );
    assert.match(plot.convergence(past).markup, /<svg/);
    const run = await past.fork(scratch(), { task: tasks.fromFolder(folder(SQUARE)), batch: 4 });
    await run.step();
    assert.equal(run.best().score, -1);
    await run.close();
  });

  it("names the file and the fault", async () => {
    const bad = (text) =>
      importCheckpoint(folder({ ...OUTPUT, "checkpoints/checkpoint_10/programs/b.json": text }), { dir: scratch() });
    await assert.rejects(bad('{"id": "b", "co'), /b.json is not JSON/);
    await assert.rejects(bad('{"id": "b", "metrics": {}}'), /b.json: code is missing/);
    await assert.rejects(
      bad('{"id": "b", "code": "", "metrics": {}, "iteration_found": 1e9}'),
      /iteration_found.*100000/,
    );
    await assert.rejects(importCheckpoint(scratch(), { dir: scratch() }), /no OpenEvolve checkpoint/);
  });
});
