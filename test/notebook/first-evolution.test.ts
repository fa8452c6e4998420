import assert from "node:assert/strict";
import { type Kernel, startKernel } from "../support/jupyter.js";
import { runTwice } from "../support/lesson.js";

describe("the first notebook, under Jupyter", function () {
  this.timeout(900_000);
  let kernel: Kernel;
  before(async () => (kernel = await startKernel()));
  after(() => kernel?.close());

  it("runs twice in one kernel, to the same answer", async () => {
    const state = `JSON.stringify([best.id, edited.status, run.points().filter((p) => p.origin === "human").length])`;
    const states = [];
    const between = async () => states.push(JSON.parse((await kernel.run(state)).text));
    const first = await runTwice(kernel, "01-first-evolution.ipynb", { between });
    await between();
    assert.equal(first.charts.length, 3);
    const updates = first.outputs.filter(({ type }) => type === "update_display_data");
    assert.match(updates.at(-1).data["image/svg+xml"], /Generation 30 [^]*>hand edit</);
    const [answer, second] = [first, first.again].map(({ results }) => results.findLast(({ text }) => text).text);
    assert.match(answer, /the evolved rule beats CFR[,.]/);
    assert.deepEqual([second, states[1]], [answer, [states[0][0], "ok", 1]]);
  });
});
