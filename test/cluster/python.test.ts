import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { fromFolder } from "../../lib/tasks/folder/task.js";
import { evosage, launch } from "../support/cli.js";
import { eventually } from "../support/eventually.js";
import { testPython } from "../support/python.js";
import { later, newCluster, recordOfRun, stopClusters } from "../support/redis.js";
import { scratch } from "../support/scratch.js";
import { newDir, start, warningsOf } from "../support/tasks.js";
import { folder, PROGRAM, SQUARE } from "../tasks/folder/support.js";

describe("Python on a cluster", function () {
  this.timeout(240_000);
  afterEach(stopClusters);

  const module = `export default {
    name: "square", goal: "Square x.", language: "python", initial: ${JSON.stringify(PROGRAM)},
    evaluate: async (program) => -Math.abs((await program.call("f", 3)) - 9),
  };`;
  const tasks = { module: () => join(folder({ "task.mjs": module }), "task.mjs"), folder: () => folder(SQUARE) };

  for (const [kind, copy] of Object.entries(tasks)) {
    it(`gives evosage run --redis the local history, for a task's ${kind}`, async () => {
      const cluster = await newCluster();
      const worker = await cluster.addWorker({ tasks: [copy()] });
      const historyOf = async (...flags: string[]) => {
        const dir = newDir();
        const result = await evosage(["run", copy(), "--dir", dir, "--generations", "2", "--batch", "3", ...flags]);
        assert.equal(result.status, 0, result.stderr);
        return (await evosage(["export", dir])).stdout.trim().split("\n");
      };
      const [there, here] = await Promise.all([historyOf("--redis", cluster.url), historyOf()]);
      assert.match(worker.log, /serving a run/);
      assert.equal(there.length, 7);
      assert.deepEqual(there, here);
    });
  }

  it("blames no candidate of a reopened run for a worker that lacks a package", async () => {
    const [cluster, python] = [await newCluster(), testPython()];
    const path = folder({ ...SQUARE, "evaluator.py": `import numpy\n${SQUARE["evaluator.py"]}` });
    const bare = scratch();
    execFileSync("python3", ["-m", "venv", "--without-pip", bare]);
    const logs = [python, bare].map((each) => {
      const args = ["worker", "--redis", cluster.url, "--slots", "1", "--python", each, path];
      const [worker, log] = [launch(args, { stdio: "pipe" }), { text: "" }];
      later(() => worker.kill("SIGKILL"));
      worker.stderr.on("data", (text) => (log.text += text));
      return log;
    });
    const [task, dir] = [fromFolder(path, { python }), newDir()];
    await (await start(task, { dir })).close();
    await eventually(() => logs.every(({ text }) => /has joined/.test(text)));
    await warningsOf(async () => {
      const run = await start(task, { dir, redis: cluster.url });
      await eventually(() => logs.every(({ text }) => /serving/.test(text)));
      await run.step();
      assert.deepEqual(recordOfRun(run), recordOfRun(await (await start(task)).step()));
    });
  });
});
