import assert from "node:assert/strict";
import { codeCells, type Kernel, startKernel } from "../support/jupyter.js";

describe("the memory notebook, under Jupyter", function () {
  this.timeout(600_000);
  let kernel: Kernel;
  before(async () => (kernel = await startKernel()));
  after(() => kernel?.close());

  it("runs twice in one kernel, draws its graph and answers as of each date", async () => {
    for (let round = 0; round < 2; round++) {
      const results = [];
      for (const cell of codeCells("12-memory.ipynb")) results.push(await kernel.run(cell));
      const charts = results.flatMap(({ displays }) => displays).filter(({ data }) => data["image/svg+xml"]);
      assert.equal(charts.length, 1);
      assert.match(results.at(-1).text, /Of 3 answers that were once right, the memory gives dcfr today/);
    }
  });
});
