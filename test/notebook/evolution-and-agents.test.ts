import assert from "node:assert/strict";
import { type Kernel, startKernel } from "../support/jupyter.js";
import { runTwice } from "../support/lesson.js";

describe("the notebook on evolution and agents, under Jupyter (recorded replies)", function () {
  this.timeout(900_000);
  let kernel: Kernel;
  before(async () => (kernel = await startKernel()));
  after(() => kernel?.close());

  it("says that it replays, and really evolves, refuses and promotes", async () => {
    const { text, again } = await runTwice(kernel, "15-evolution-and-agents.ipynb");
    assert.match(text, /^Replaying recorded replies/);
    // With three sites in play, the value is 2 / (1/9 + 1/7 + 1/6).
    assert.match(text, /The exact value is 4\.755\./);
    assert.match(text, /it has 10 right, against 21.*no clear win/);
    for (const each of [text, again.text])
      assert.match(each, /held-out parcels: 21, then \d+(, \d+){2}\.[^]*gave 10, then 12\./);
    assert.match(text, /# Lessons from earlier runs\n\n- In the task patrol/);
  });
});
