import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { codeCells, type Kernel, startKernel } from "../support/jupyter.js";
import { runCells, runTwice } from "../support/lesson.js";
import { scratch } from "../support/scratch.js";

describe("the gallery's notebooks, under Jupyter", function () {
  this.timeout(900_000);
  let kernel: Kernel;
  let data: string;
  beforeEach(async () => {
    kernel = await startKernel();
    await kernel.run(`process.env.EVOSAGE_DATA = ${JSON.stringify((data = scratch()))};`);
  });
  afterEach(() => kernel?.close());

  it("packs circles to an exactly verified 2.635, and says where that came from", async () => {
    const { text, charts } = await runTwice(kernel, "09-circle-packing.ipynb");
    assert.match(text, /Exactly verified: 2\.635\d+\. The record is 2\.6359831/);
    assert.match(text, /Evolution added 0\.\d+; running the initial program as often added 0\.\d+/);
    assert.ok(charts.length >= 3);
  });

  it("finds Strassen's 7, builds 49, and checks a fetched scheme", async () => {
    const cells = codeCells("10-matrix-multiplication.ipynb");
    const { text, charts } = await runTwice(kernel, "10-matrix-multiplication.ipynb");
    assert.match(text, /Rank 2[3-6], checked mod 2 only[^]*has not been fetched/);
    assert.equal(charts.length, 4);
    // The 49 under the name of the 48 must not pass for it.
    writeFileSync(
      join(data, "matmul_4x4x4_rank48.json"),
      (await kernel.run("console.log(JSON.stringify(nested))")).text,
    );
    const forged = await kernel.attempt(cells.find((cell) => cell.includes("published("))!);
    assert.match(JSON.stringify(forged), /49 == 48/);
  });

  it("beats best fit on held-out items, and scores fetched instances", async () => {
    const cells = codeCells("11-bin-packing.ipynb");
    const { text, charts } = await runTwice(kernel, "11-bin-packing.ipynb", { less: { "score: -3.2": "score: -4.7" } });
    assert.match(text, /OR3 has not been fetched[^]*held out: at [\d.]+%, the evolved rule beats best fit's 5\.33%/);
    assert.equal(charts.length, 1);
    writeFileSync(join(data, "binpack_or3.json"), '{"instances": [{"capacity": 100, "items": [40, 40, 60, 60]}]}');
    assert.match((await runCells(kernel, cells.slice(-2))).text, /OR3: at [\d.]+%, .* best fit's 50%/);
  });
});
