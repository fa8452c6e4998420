import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { eventually } from "../support/eventually.js";
import { type Kernel, startKernel } from "../support/jupyter.js";
import { runTwice } from "../support/lesson.js";

describe("the notebook on agent topology, under Jupyter", function () {
  this.timeout(600_000);
  let kernel: Kernel;
  before(async () => (kernel = await startKernel()));
  after(() => kernel?.close());

  it("passes its own assertions and draws its four charts, twice in one kernel", async () => {
    const { charts, text, again } = await runTwice(kernel, "13-agent-topology.ipynb");
    assert.deepEqual([charts.length, again.charts.length], [4, 4]);
    assert.match(text, /^Replaying/);
    for (const each of [text, again.text]) assert.match(each, /sum-3 wins[^]*sum-1 failed the test/);
  });

  it("has a working exercise: without protection, the member that relaxed the test wins", async () => {
    const { text, displays } = await kernel.run(`
      replies.open = JSON.parse(JSON.stringify(replies.ensemble));
      delete replies.open.agents.main[0].calls[0].input.protect;
      const open = await agentFor("open", project);
      await open.run("Go.");
      console.log(open.calls()[0].result);
      show(open);`);
    assert.match(text, /^sum-1 wins/);
    assert.equal(displays.length, 4);
  });

  it("stops an agent when its cell is interrupted", async () => {
    await kernel.run(`
      const state = { calls: 0, aborted: false };
      const endless = await createAgent({ dir: "runs/endless", model: { name: "slow", complete(_, { signal }) {
        state.calls++;
        writeFileSync("asked", "");
        return new Promise(() => signal.addEventListener("abort", () => (state.aborted = true)));
      } } });`);
    const running = kernel.attempt(`await endless.run("Go.");`);
    await eventually(() => existsSync(join(kernel.folder, "asked")), "a call");
    kernel.interrupt();
    assert.equal((await running).status, "error");
    const look = async () => (await kernel.run("console.log(endless.status, JSON.stringify(state))")).text;
    await eventually(async () => (await look()).startsWith("interrupted"), "the pause");
    assert.match(await look(), /"calls":1,"aborted":true/);
  });
});
