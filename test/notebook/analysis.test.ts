import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fromCSV } from "arquero";
import { type Kernel, startKernel } from "../support/jupyter.js";
import { runTwice } from "../support/lesson.js";

describe("the analysis notebook, under Jupyter", function () {
  this.timeout(900_000);
  let kernel: Kernel;
  before(async () => (kernel = await startKernel()));
  after(() => kernel?.close());

  const saved = (name) => readFileSync(join(kernel.folder, "runs/results", name), "utf8");

  it("finds the forged run and exports its results, twice in one kernel", async () => {
    let csv;
    await runTwice(kernel, "07-analysis.ipynb", { between: async () => (csv = saved("ranking.csv")) });
    const rows = Object.fromEntries(
      fromCSV(csv)
        .objects()
        .map((row: any) => [row.run, row]),
    );
    const { status, claimed, verified } = rows["run-d"];
    assert.deepEqual([status, claimed, verified], ["differs", 3, rows["run-a"].claimed]);
    assert.deepEqual([rows["run-b"].edits, rows["run-b"].looks], [1, 2]);
    assert.match(saved("winner.svg"), /^<svg/);
    assert.match(saved("winner.html"), /The best program/);
    assert.equal(saved("ranking.csv"), csv);
  });
});
