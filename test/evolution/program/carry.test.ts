import assert from "node:assert/strict";
import { join } from "node:path";
import { evolve } from "../../../lib/evolution/evolve.js";
import { defineTask } from "../../../lib/evolution/define-task.js";
import { replay } from "../../../lib/tasks/restore.js";
import { scratch } from "../../support/scratch.js";

/** Each search adds at most 1 to where it starts, so only a run that hands its best on can pass 1. */
const climb = defineTask({
  name: "climb",
  goal: "Go far.",
  initial: "// EVOLVE-BLOCK-START\nexport function stride() { return 0.5; }\n// EVOLVE-BLOCK-END",
  carry: "start.json",
  async evaluate(program) {
    const start = JSON.parse(program.files["start.json"])?.at ?? 0;
    const at = start + Math.min(1, await program.call<number>("stride"));
    return { score: at, artifact: { at, secret: "carried" } };
  },
});

describe("a carried artifact", () => {
  it("gives each child the best construction of the generation before, and replays", async () => {
    const dir = scratch();
    const run = await evolve(climb, { dir, seed: 1, batch: 6 });
    await run.until({ generation: 5 });
    assert.ok(run.best().score! > 2.5);
    for (const { generation, files } of run.candidates().filter(({ generation, code }) => generation > 0 && code)) {
      assert.equal(JSON.parse(files["start.json"]).at, run.best({ generation: generation - 1 }).score);
    }
    assert.deepEqual(run.artifact(), { at: run.best().score, secret: "carried" });
    assert.doesNotMatch(JSON.stringify(run.preview()), /secret/);
    assert.ok(!("artifact" in run.best()));
    const fork = await run.fork(join(scratch(), "fork"), { generation: 2 });
    assert.equal(fork.artifact<{ at: number }>()!.at, run.best({ generation: 2 }).score);
    await Promise.all([fork.close(), run.close()]);
    assert.deepEqual([...(await replay(dir, { task: climb })).differences], []);
  });

  it("is no part of the size or novelty of a program without markers", async () => {
    const run = await evolve(defineTask({ ...climb, initial: "export const stride = () => 0.5;" }), { dir: scratch() });
    const files = { [climb.entry]: "export const stride = () => 0.5;", "start.json": '{"at": 3, "by": [1, 2]}' };
    await run.inject(files);
    const shapes = run.history.entries(0, 2).map(({ size, novelty }) => [size, novelty]);
    await run.close();
    assert.deepEqual(shapes, [
      [12, 0],
      [12, 0],
    ]);
  });

  it("starts from null outside a run", async () => {
    assert.deepEqual((await climb.try("export const stride = () => 0.25;")).artifact, { at: 0.25, secret: "carried" });
  });

  it("must be JSON of a bounded size", async () => {
    const keeping = (artifact: unknown) => defineTask({ ...climb, evaluate: () => ({ score: 1, artifact }) }).try("");
    assert.deepEqual((await keeping(Float64Array.of(1, 2))).artifact, [1, 2]);
    assert.match((await keeping(1n)).reason!, /not JSON/);
    assert.match((await keeping("x".repeat(500_000))).reason!, /the limit is 500000/);
  });
});
