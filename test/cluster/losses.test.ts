import assert from "node:assert/strict";
import { once } from "node:events";
import { rmSync, writeFileSync } from "node:fs";
import { importTask } from "../../lib/evolution/task-module.js";
import { launch } from "../support/cli.js";
import { eventually } from "../support/eventually.js";
import { later, newCluster, recordOfRun, stopClusters, taskModule } from "../support/redis.js";
import { start, warningsOf } from "../support/tasks.js";

describe("a job whose workers go", function () {
  this.timeout(240_000);
  afterEach(stopClusters);

  it("stops the run once three have died of it, which spares the fourth and blames no candidate", async () => {
    const [cluster, module] = [await newCluster(), taskModule()];
    const task = await importTask(module.path);
    await Promise.all([1, 2, 3, 4].map(() => cluster.addWorker({ tasks: [module.path] })));
    const run = await start(task, { redis: cluster.url, batch: 1 });
    writeFileSync(module.file("fatal"), "");
    await warningsOf(() => assert.rejects(run.step(), /^Error: 3 workers died.*while evaluating one program/));
    rmSync(module.file("fatal"));
    await run.step();
    assert.deepEqual(recordOfRun(run), recordOfRun(await (await start(task, { batch: 1 })).step()));
  });

  it("is passed on by any number that leave of their own accord", async () => {
    const [cluster, module] = [await newCluster(), taskModule()];
    writeFileSync(module.file("hold"), "");
    await warningsOf(async () => {
      const opening = start(await importTask(module.path), { redis: cluster.url });
      for (const count of [1, 2, 3]) {
        const worker = launch(["worker", "--redis", cluster.url, module.path]);
        later(() => worker.kill("SIGKILL"));
        await eventually(() => module.held() === count);
        worker.kill("SIGTERM");
        await once(worker, "exit");
      }
      rmSync(module.file("hold"));
      await Promise.all([opening, cluster.addWorker({ tasks: [module.path] })]);
      assert.equal((await opening).best().status, "ok");
    });
  });
});
