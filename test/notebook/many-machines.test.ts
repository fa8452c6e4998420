import assert from "node:assert/strict";
import { eventually } from "../support/eventually.js";
import { descendants, type Kernel, processStatus, startKernel } from "../support/jupyter.js";
import { runTwice } from "../support/lesson.js";

describe("the notebook on many machines, under Jupyter", function () {
  this.timeout(900_000);
  let kernel: Kernel;
  before(async () => (kernel = await startKernel()));
  after(() => kernel?.close());

  it("gets the local history from a cluster that it harms, and shows no password", async () => {
    const { outputs } = await runTwice(kernel, "16-many-machines.ipynb", { warning: /Redis|worker/ });
    const text = JSON.stringify(outputs);
    for (const part of [/All 97 candidates are the same/, /worker-3/, /Queue depth and workers/, /module's digest/])
      assert.match(text, part);
    const password = (await kernel.run(`console.log(cluster.url.split(/[:@]/)[2])`)).text.trim();
    assert.ok(password.length === 32 && !text.includes(password));
  });

  it("refuses a task from a cell", async () => {
    const { text } = await kernel.run(`import { defineTask } from "evosage";
      const mine = defineTask({ ...task, evaluate: () => 1 });
      await evolve(mine, { dir: "runs/cell", redis: cluster.url }).catch((error) => console.log(error.message));`);
    assert.match(text, /defined in a cell[^]*importTask/);
  });

  it("says how to install a missing redis-server", async () => {
    const { text } = await kernel.run(`const path = process.env.PATH; process.env.PATH = "/nowhere";
      await localCluster().catch((error) => console.log(error.message)); process.env.PATH = path;`);
    assert.match(text, /redis-server is not installed.*apt install/);
  });

  it("leaves no Redis and no worker behind when its kernel is killed", async () => {
    await kernel.run("await (await localCluster()).addWorker();");
    const family = descendants(kernel.pid);
    assert.ok(family.length >= 2);
    process.kill(kernel.pid, "SIGKILL");
    await eventually(() => family.every((pid) => !processStatus(pid)), "the end of the cluster");
  });
});
