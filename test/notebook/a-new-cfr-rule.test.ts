import assert from "node:assert/strict";
import { type Kernel, startKernel } from "../support/jupyter.js";
import { runTwice } from "../support/lesson.js";

describe("the notebook on a new CFR rule, under Jupyter", function () {
  this.timeout(600_000);
  let kernel: Kernel;
  before(async () => (kernel = await startKernel()));
  after(() => kernel?.close());

  it("finds the built-in rule in the shipped run, checks its claims, and writes a table", async () => {
    const less = {
      "gameSuite.finalTest, roundings": "gameSuite.finalTest.slice(0, 1), roundings",
      "{ games: few }": "{ games: few.slice(1, 3), roundings: 1 }",
      "games: unseen,": "games: unseen.slice(2), roundings: 1,",
      '"evolved", { games: ["random_pursuit(places=5,seed=2)"], iterations: 500': '"cfr+", { games: ["kuhn_poker"]',
    };
    const { charts, text } = await runTwice(kernel, "19-a-new-cfr-rule.ipynb", { less });
    assert.equal(charts.length, 5);
    assert.match(text, /13 replies of a model[^]*\\toprule[^]*\nevolved & \$/);
  });
});
