import assert from "node:assert/strict";
import { codeCells, type Kernel, startKernel } from "../support/jupyter.js";

describe("the notebook CFR from scratch, under Jupyter", function () {
  this.timeout(600_000);
  let kernel: Kernel;
  before(async () => (kernel = await startKernel()));
  after(() => kernel?.close());

  it("passes its own assertions, and draws its three charts", async () => {
    const results = [];
    for (const cell of codeCells("02-cfr-from-scratch.ipynb")) results.push(await kernel.run(cell));
    const charts = results.flatMap(({ displays }) => displays).filter(({ data }) => data["image/svg+xml"]);
    assert.equal(charts.length, 3);
    assert.match(results.map(({ text }) => text).join(), /Kuhn's equilibrium with α = 0\.[0-3]/);
  });

  it("has working exercises: never bluffing costs P0, and Leduc has six openings", async () => {
    const { text } = await kernel.run(`
      console.log(Math.min(...deviations({ ...equilibrium(0), "P0 K": 1 }, "P1")) < -1 / 18 - 0.01);
      console.log(String(plot.policy(after, { match: /^P0 \\w+$/ })));`);
    assert.match(text, /^true\nPolicy\n6 of 936 information sets/);
  });
});
