import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { needs } from "../sandbox/needs.js";
import { codeCells, type Kernel, startKernel } from "../support/jupyter.js";
import { testPython } from "../support/python.js";
import { scratch } from "../support/scratch.js";

describe("the notebook on your own problem, under Jupyter", function () {
  this.timeout(900_000);
  needs("python3", "cc");
  let kernel: Kernel;
  before(async () => (kernel = await startKernel()));
  after(() => kernel?.close());

  async function runAllWith(venv: string): Promise<string> {
    await kernel.run(`process.env.VIRTUAL_ENV = ${JSON.stringify(venv)};`);
    let printed = "";
    for (const cell of codeCells("08-your-own-problem.ipynb")) {
      const { outputs, text } = await kernel.run(cell);
      assert.deepEqual(
        outputs.filter((output) => output.name === "stderr"),
        [],
      );
      printed += text;
    }
    return printed;
  }

  it("says how to get numpy and goes on without it, then runs again with it", async () => {
    const bare = scratch();
    execFileSync("python3", ["-m", "venv", "--without-pip", bare]);
    const without = await runAllWith(bare);
    assert.match(without, /pip install numpy[^]*in C too[^]*than Ramanujan's/);
    const whole = await runAllWith(testPython());
    assert.match(whole, /as it did in TypeScript/);
    assert.equal(whole.split("On shapes")[1], without.split("On shapes")[1]);
  });
});
