import assert from "node:assert/strict";
import { codeCells, type Kernel, startKernel } from "../support/jupyter.js";
import { runCells, runTwice } from "../support/lesson.js";
import { startModelServer } from "../support/model-server.js";

describe("the notebook on evolving with a model, under Jupyter (recorded and scripted replies)", function () {
  this.timeout(600_000);
  let kernel: Kernel;
  before(async () => (kernel = await startKernel()));
  after(() => kernel?.close());

  const LESSON = "05-evolving-with-a-model.ipynb";
  async function endOf({ text }) {
    const state = `JSON.stringify({
      scores: Object.values(stages).map(({ score }) => score),
      proposers: [...new Set(proposals.map(({ proposer }) => proposer))],
      calls: team.spent.calls,
    })`;
    return { text, ...JSON.parse((await kernel.run(state)).text) };
  }

  it("replays with no model named, and says so", async () => {
    const { text, scores, proposers } = await endOf(await runTwice(kernel, LESSON));
    assert.match(text, /^Replaying recorded replies/);
    assert.match(text, /→ Rejected\. .*outside the EVOLVE-BLOCK[^]*→ Applied/);
    assert.match(text, /# Hints from the researcher\n\n- A small gap/);
    assert.ok(scores[0] < scores[1] && scores[1] <= scores[2], String(scores));
    assert.ok(proposers.includes("tuner"));
  });

  it("is live with EVOSAGE_MODEL", async () => {
    const server = await startModelServer(
      (_, index) => `\`\`\`ts\nconst priority = (item, room) => -Math.abs(room - item - ${index + 1});\n\`\`\``,
    );
    try {
      await kernel.run(`Object.assign(process.env, { EVOSAGE_MODEL: "ollama:m", OLLAMA_HOST: "${server.url}" }), 0`);
      const { text, calls } = await endOf(await runCells(kernel, codeCells(LESSON)));
      assert.match(text, /^Live, with ollama:m/);
      assert.ok(calls >= 6 && calls === server.requests.length, `${calls} calls`);
    } finally {
      await server.close();
    }
  });
});
