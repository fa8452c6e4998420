import assert from "node:assert/strict";
import { type Kernel, startKernel } from "../support/jupyter.js";
import { runTwice } from "../support/lesson.js";

describe("the SHOR-PSRO notebook, under Jupyter", function () {
  this.timeout(900_000);
  let kernel: Kernel;
  before(async () => (kernel = await startKernel()));
  after(() => kernel?.close());

  it("runs, and draws its four charts", async () => {
    const { charts, results } = await runTwice(kernel, "04-shor-psro.ipynb");
    assert.equal(charts.length, 4);
    assert.match(results.at(-1).text, /beats Uniform on [123] of 3 held-out games/);
  });

  it("has evolved, with no model, a meta-solver that beats Uniform on the held-out games", async () => {
    const state = "[run.best().origin, run.baselines()[0].heldOut.score, (await run.heldOut(run.best().id)).score]";
    const [origin, uniform, evolved] = JSON.parse((await kernel.run(`console.log(JSON.stringify(${state}))`)).text);
    assert.equal(origin, "mutator");
    assert.ok(evolved > uniform + 0.02, `${evolved} against ${uniform}`);
  });

  it("computes its verdicts from the cells", async () => {
    // Made-up cells in which SHOR ends at one value and every baseline at another.
    async function verdictsIf(shor: number, others: number) {
      const { text } = await kernel.run(`for (const cell of cells) {
        const value = cell.solver === "shor" ? ${shor} : ${others};
        cell.curve = [{ iteration: 100, exploitability: value, training: value }];
      }
      console.log(Object.values(claims).map((judge) => judge("exploitability").split(/[ :]/)[0]).join());`);
      return text.trim();
    }
    assert.equal(await verdictsIf(1e-4, 1e-2), "holds,holds,holds,holds,holds");
    assert.equal(await verdictsIf(1e-2, 1e-4), "does,does,does,does,does");
    assert.equal(await verdictsIf(1.2e-4, 1e-4), "holds,does,does,holds,does");
  });
});
