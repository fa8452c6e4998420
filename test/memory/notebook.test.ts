import assert from "node:assert/strict";
import { type Kernel, startKernel } from "../support/jupyter.js";
import { runTwice } from "../support/lesson.js";

describe("the memory notebook, under Jupyter", function () {
  this.timeout(600_000);
  let kernel: Kernel;
  before(async () => (kernel = await startKernel()));
  after(() => kernel?.close());

  it("runs twice in one kernel, draws its graph and answers as of each date", async () => {
    const { charts, text, again } = await runTwice(kernel, "12-memory.ipynb");
    assert.equal(charts.length, 1);
    for (const each of [text, again.text])
      assert.match(each, /Of 3 answers that were once right, the memory gives dcfr today/);
    assert.doesNotMatch(again.text, /merged/);
  });
});
