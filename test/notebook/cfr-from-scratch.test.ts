import assert from "node:assert/strict";
import { type Kernel, startKernel } from "../support/jupyter.js";
import { runTwice } from "../support/lesson.js";

describe("the notebook CFR from scratch, under Jupyter", function () {
  this.timeout(600_000);
  let kernel: Kernel;
  before(async () => (kernel = await startKernel()));
  after(() => kernel?.close());

  it("passes its own assertions, and draws its three charts", async () => {
    const { charts, text, again } = await runTwice(kernel, "02-cfr-from-scratch.ipynb");
    assert.equal(charts.length, 3);
    assert.match(text, /Kuhn's equilibrium with α = 0\.[0-3]/);
    assert.equal(again.text, text);
  });

  it("has working exercises: never bluffing costs P0, and Leduc has six openings", async () => {
    const { text } = await kernel.run(`
      console.log(Math.min(...deviations({ ...equilibrium(0), "P0 K": 1 }, "P1")) < -1 / 18 - 0.01);
      console.log(String(plot.policy(after, { match: /^P0 \\w+$/ })));`);
    assert.match(text, /^true\nPolicy\n6 of 936 information sets/);
  });
});
