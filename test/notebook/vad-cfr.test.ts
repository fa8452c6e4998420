import assert from "node:assert/strict";
import { codeCells, type Kernel, startKernel } from "../support/jupyter.js";
import { runTwice } from "../support/lesson.js";

describe("the VAD-CFR notebook, under Jupyter", function () {
  this.timeout(600_000);
  let kernel: Kernel;
  before(async () => (kernel = await startKernel()));
  after(() => kernel?.close());

  it("runs, warns of the warm start, and draws its five charts", async () => {
    const { charts, text } = await runTwice(kernel, "03-vad-cfr.ipynb", { warning: /Warning: at iteration/ });
    assert.equal(charts.length, 5);
    assert.match(text, /Warning: at iteration 500/);
  });

  it("has a working exercise: a tighter tie", async () => {
    const cells = codeCells("03-vad-cfr.ipynb");
    const [tie, nudged] = ["const [tie, far]", "type Nudged"].map((text) => cells.find((cell) => cell.includes(text))!);
    for (const cell of [tie.replace("1.25", "1.05"), nudged, tie]) await kernel.run(cell);
  });

  it("computes a cell, as its full switch does, to the stored value", async () => {
    const { text } = await kernel.run(`const recomputed = await compute("Kuhn 3p", "reverse order");
      console.log(recomputed.exploitability.length - stored.checkpoints.length,
        (recomputed.exploitability.at(-1) / final("Kuhn 3p", "reverse order")).toFixed(1));`);
    assert.equal(text.trim(), "0 1.0");
  });

  it("computes its verdicts from the cells", async () => {
    // Made-up cells in which VAD-CFR ends at one value, and every other rule at another.
    async function verdictsIf(vad: number, others: number) {
      const { text } = await kernel.run(`
        for (const cell of cells) cell.exploitability = cell.variant === "vad" ? [${vad}] : [${others}];
        console.log(Object.values(claims).map((judge) => judge("vad").split(" ")[0]).join());`);
      return text.trim();
    }
    assert.equal(await verdictsIf(1e-4, 1e-2), "holds,does,holds,holds,holds");
    assert.equal(await verdictsIf(1e-2, 1e-4), "does,holds,does,does,does");
    assert.equal(await verdictsIf(1.2e-3, 1e-3), "holds,does,does,too,holds");
    assert.equal(await verdictsIf(1e-15, 1e-20), "holds,does,does,holds,holds");
  });
});
