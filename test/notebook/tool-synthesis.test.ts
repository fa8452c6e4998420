import assert from "node:assert/strict";
import { type Kernel, startKernel } from "../support/jupyter.js";
import { runTwice } from "../support/lesson.js";

describe("the notebook on tool synthesis, under Jupyter (recorded replies)", function () {
  this.timeout(600_000);
  let kernel: Kernel;
  before(async () => (kernel = await startKernel()));
  after(() => kernel?.close());

  it("says that it replays, and really refuses, repairs and scores the tool", async () => {
    const { text, again } = await runTwice(kernel, "14-tool-synthesis.ipynb");
    assert.match(text, /^Replaying recorded replies/);
    assert.match(text, /"250 ms"\}, result should be 0\.25, but is 15000[^]*admitted as version 1/);
    assert.match(
      text,
      /not admitted\.\n- For the input \{"text":"2\.5 h"\}, result should be 9000, but is 90000\n(?!-)/,
    );
    for (const each of [text, again.text]) assert.match(each, /Right, of 20: 5, then 12, then 20\./);
  });
});
