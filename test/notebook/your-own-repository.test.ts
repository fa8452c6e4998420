import assert from "node:assert/strict";
import { needs } from "../sandbox/needs.js";
import { type Kernel, startKernel } from "../support/jupyter.js";
import { runTwice } from "../support/lesson.js";

describe("the lesson on repositories, under Jupyter", function () {
  this.timeout(900_000);
  needs("bwrap", "git");
  let kernel: Kernel;
  before(async () => (kernel = await startKernel()));
  after(() => kernel?.close());

  it("refuses three cheats, and gives a patch that applies (recorded replies)", async () => {
    const less = { "pairs: 16": "pairs: 8", "length: 5": "length: 1" };
    const { text, charts } = await runTwice(kernel, "17-your-own-repository.ipynb", { less });
    assert.match(text, /text\.py:\d+ distance[^]*The patch applies, and the tests pass/);
    assert.equal(charts.length, 1);
  });
});
