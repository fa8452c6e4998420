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

  it("packs circles to the record, and says where that came from", async () => {
    const less = { "generations = 4": "generations = 2" };
    const { text, charts } = await runTwice(kernel, "09-circle-packing.ipynb", { less });
    assert.match(text, /Exactly verified: 2\.635983085, after \d+ local solves\. The record is 2\.635983085/);
    assert.match(text, /The building block added 0\.2\d+\. Beside its control, evolution added -?0\.0\d+/);
    assert.ok(charts.length >= 3);
  });

  it("multiplies 5 × 5 matrices in 93, and checks a fetched scheme", async () => {
    const cells = codeCells("10-matrix-multiplication.ipynb");
    const less = { "generations = 3": "generations = 1" };
    const { text, charts } = await runTwice(kernel, "10-matrix-multiplication.ipynb", { less });
    assert.match(
      text,
      /has not been fetched[^]*with evolution is \d+, and without \d+[^]*Rank 93 over the whole numbers/,
    );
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
