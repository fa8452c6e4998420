import assert from "node:assert/strict";
import { join } from "node:path";
import { openRun } from "../../lib/evolution/evolve.js";
import { type Kernel, startKernel } from "../support/jupyter.js";
import { runTwice } from "../support/lesson.js";

describe("the notebook on search mechanisms, under Jupyter", function () {
  this.timeout(900_000);
  let kernel: Kernel;
  before(async () => (kernel = await startKernel()));
  after(() => kernel?.close());

  it("compares every variant, concludes, and simplifies the winner", async () => {
    const { charts, results, again } = await runTwice(kernel, "06-search-mechanisms.ipynb");
    assert.equal(again.results.at(-1).text, results.at(-1).text);
    assert.equal(charts.filter((chart) => chart.includes('aria-label="area"')).length, 4);
    assert.match(results.at(-1).text, /In training, .*\nOn the held-out cases, /);

    const state = await kernel.run("console.log(JSON.stringify([result, simplified]))");
    const [result, simplified] = JSON.parse(state.text);
    const [standard, independent] = result.variants;
    assert.ok(standard.score.mean > independent.score.mean);
    const restarted = await openRun(join(kernel.folder, result.variants.at(-1).runs[0].dir));
    assert.ok(restarted.islands().some(({ restarts }) => restarts.length > 0));
    await restarted.close();
    assert.ok(simplified.complete && simplified.candidate.score >= simplified.original.score - 0.01);
  });
});
