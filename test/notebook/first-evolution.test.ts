import assert from "node:assert/strict";
import { codeCells, type Kernel, startKernel } from "../support/jupyter.js";

describe("the first notebook, under Jupyter", function () {
  this.timeout(900_000);
  let kernel: Kernel;
  before(async () => (kernel = await startKernel()));
  after(() => kernel?.close());

  async function runAll() {
    const results = [];
    for (const cell of codeCells("01-first-evolution.ipynb")) results.push(await kernel.run(cell));
    const outputs = results.flatMap((result) => result.outputs);
    assert.deepEqual(
      outputs.filter((output) => output.name === "stderr"),
      [],
    );
    const state = `JSON.stringify({ best: best.id, edits: run.points().filter((p) => p.origin === "human").length })`;
    return {
      outputs,
      answer: results.findLast(({ text }) => text).text,
      ...JSON.parse((await kernel.run(state)).text),
    };
  }

  it("runs twice in one kernel, to the same answer", async () => {
    const first = await runAll();
    const charts = (type) =>
      first.outputs.filter((output) => output.type === type).flatMap(({ data }) => data["image/svg+xml"] ?? []);
    assert.equal(charts("display_data").length, 3);
    assert.match(charts("update_display_data").at(-1), /Generation 30 [^]*>hand edit</);
    assert.match(first.answer, /the evolved rule beats CFR[,.]/);
    assert.equal((await kernel.run("edited.status")).text, "ok\n");

    const second = await runAll();
    assert.deepEqual([second.answer, second.best, second.edits], [first.answer, first.best, 1]);
  });
});
