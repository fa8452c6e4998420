import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { needs } from "../sandbox/needs.js";
import { type Kernel, startKernel } from "../support/jupyter.js";
import { runTwice } from "../support/lesson.js";
import { testPython } from "../support/python.js";
import { scratch } from "../support/scratch.js";

describe("the notebook on your own problem, under Jupyter", function () {
  this.timeout(900_000);
  needs("python3", "cc");
  let kernel: Kernel;
  before(async () => (kernel = await startKernel()));
  after(() => kernel?.close());

  const use = (venv: string) => kernel.run(`process.env.VIRTUAL_ENV = ${JSON.stringify(venv)};`);

  it("says how to get numpy and goes on without it, then runs again with it", async () => {
    const bare = scratch();
    execFileSync("python3", ["-m", "venv", "--without-pip", bare]);
    await use(bare);
    const { text: without, again } = await runTwice(kernel, "08-your-own-problem.ipynb", {
      between: () => use(testPython()),
    });
    assert.match(without, /pip install numpy[^]*in C too[^]*than Ramanujan's/);
    const whole = again.text;
    assert.match(whole, /as it did in TypeScript/);
    assert.equal(whole.split("On shapes")[1], without.split("On shapes")[1]);
  });
});
