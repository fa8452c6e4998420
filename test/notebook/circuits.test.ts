import assert from "node:assert/strict";
import { startKernel } from "../support/jupyter.js";
import { runTwice } from "../support/lesson.js";

describe("the lesson on circuits, under Jupyter", function () {
  this.timeout(900_000);

  it("shrinks a multiplier beside a control, refuses a wrong rewrite and proves a smaller one", async () => {
    const kernel = await startKernel();
    try {
      const less = { "[6, 4, [1, 2, 3]]": "[1, 1, [1]]", "steps: 100": "steps: 20", "batch: 6": "batch: 1" };
      const { text, charts } = await runTwice(kernel, "18-circuits.ipynb", { less });
      assert.match(text, /Running it again and again leaves [\d.]+ on average, and evolving it leaves [\d.]+/);
      const [a, b, c, wrong, right] = /a = (\d+), b = (\d+), c = (\d+) it gives y = (\d+).* y = (\d+)/
        .exec(text)!
        .slice(1)
        .map(Number);
      assert.deepEqual([wrong, right], [a * ((b + c) % 16), a * b + a * c]);
      assert.match(text, /Synthesis alone gives 167 cells. The proved rewrite has 101/);
      assert.equal(charts.length, 3);
    } finally {
      await kernel.close();
    }
  });
});
