import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { watchCluster } from "../../lib/cluster/watch.js";
import { importTask } from "../../lib/evolution/task-module.js";
import { cfr } from "../../lib/tasks/cfr.js";
import { cluster as plotCluster } from "../../lib/views/cluster/queue.js";
import { launch } from "../support/cli.js";
import { eventually } from "../support/eventually.js";
import { clientOf, later, newCluster, recordOfRun, stopClusters, taskModule } from "../support/redis.js";
import { newDir, start, tracked, warningsOf } from "../support/tasks.js";

describe("a run on a cluster", function () {
  this.timeout(240_000);
  afterEach(stopClusters);

  it("has the local run's history, though a worker is killed mid-job and Redis restarts empty", async () => {
    const cluster = await newCluster();
    const [own, a, b] = [taskModule(), taskModule(), taskModule()];
    const [task, options] = [await importTask(own.path), { seed: 7, batch: 8, lag: 2 }];
    const [first] = await Promise.all([a, b].map(({ path }) => cluster.addWorker({ tasks: [path] })));
    const local = await (await start(task, options)).until({ generation: 9 });
    // The run's own copy could not score anything now.
    rmSync(own.file("target.txt"));

    const run = await start(task, { ...options, redis: cluster.url });
    await run.until({ generation: 3 });
    writeFileSync(a.file("hold"), "");
    writeFileSync(b.file("hold"), "");
    const stuck = run.until({ generation: 6 });
    await eventually(() => a.held() > 0);
    await first.kill();
    rmSync(b.file("hold"));
    await stuck;

    writeFileSync(b.file("hold"), "");
    const before = b.held();
    await warningsOf(async () => {
      const going = run.until({ generation: 9 });
      await eventually(() => b.held() > before);
      await cluster.restartRedis();
      await eventually(() => b.held() > before + 1);
      rmSync(b.file("hold"));
      await going;
    });
    assert.equal(run.candidates().length, 73);
    assert.ok(run.artifact());
    assert.deepEqual(recordOfRun(run), recordOfRun(local));

    await run.close();
    const password = new URL(cluster.url).password;
    for (const name of readdirSync(run.dir)) assert.ok(!readFileSync(join(run.dir, name)).includes(password), name);
  });

  it("says that it waits, and gives a built-in task and its fork to a worker that joins later", async () => {
    const cluster = await newCluster();
    const task = cfr({ games: ["kuhn_poker"], heldOut: [], iterations: 20 });
    const { warn } = console;
    const said = new Promise<string>((resolve) => (console.warn = resolve));
    const opening = start(task, { redis: cluster.url });
    const text = await said.finally(() => (console.warn = warn));
    assert.match(text, /waiting for a worker that has the task cfr, at 127.0.0.1:\d+\. Start one: evosage worker/);
    const worker = await cluster.addWorker();
    const run = await (await opening).step();
    const fork = await tracked(await run.fork(newDir())).step();
    assert.deepEqual(recordOfRun(fork), recordOfRun(await (await start(task)).until({ generation: 2 })));
    assert.equal(worker.log.match(/serving a run of cfr/g).length, 2);
  });

  it("takes back its work when paused, shows it in a watch, and leaves nothing in Redis", async () => {
    const cluster = await newCluster();
    const [module, client, watch] = [taskModule(), clientOf(cluster.url), await watchCluster(cluster.url)];
    later(() => watch.close());
    await cluster.addWorker({ tasks: [module.path], slots: 2, name: "<w>" });
    const run = await start(await importTask(module.path), { redis: cluster.url, batch: 12 });
    writeFileSync(module.file("hold"), "");
    run.start();
    const shows = (test) => eventually(() => watch.samples.length > 0 && test(watch.samples.at(-1)));
    await shows(({ active, waiting, slots }) => active === 2 && waiting >= 5 && slots === 2);
    await eventually(async () => (await watch.workers())[0].busy === 2);
    assert.deepEqual(
      (await watch.workers()).map(({ name, serves }) => [name, serves]),
      [["<w>", "curve"]],
    );
    await run.pause();
    await shows(({ active, waiting }) => active + waiting === 0);
    // A job that was being sent at that moment may still start, but not the five or more that waited.
    assert.ok(module.held() < 7, `${module.held()} evaluations started`);
    assert.match(plotCluster(watch).markup, /up to 1 worker and \d+ waiting/);

    rmSync(module.file("hold"));
    await run.until({ candidates: 300 });
    await eventually(async () => (await client.dbsize()) <= 8);
    const [events] = await client.keys("*:events");
    assert.ok((await client.xlen(events)) < 300);
    await run.close();
    await eventually(async () => (await client.keys("*")).join() === "evosage:1:workers");
  });

  it("has its queue cleared by the workers when it is killed", async () => {
    const cluster = await newCluster();
    const [module, client] = [taskModule(), clientOf(cluster.url)];
    await cluster.addWorker({ tasks: [module.path] });
    const child = launch(["run", module.path, "--dir", newDir(), "--generations", "9999", "--redis", cluster.url]);
    later(() => child.kill("SIGKILL"));
    await eventually(async () => (await client.keys("*:wait")).length > 0);
    child.kill("SIGKILL");
    await eventually(async () => (await client.keys("*")).join() === "evosage:1:workers");
  });

  it("lets a script end that never closes it", async () => {
    const cluster = await newCluster();
    const { path } = taskModule();
    await cluster.addWorker({ tasks: [path] });
    const script = `import { evolve, importTask } from ${JSON.stringify(new URL("../../dist/index.js", import.meta.url))};
      const [path, dir, redis] = process.argv.slice(1);
      console.log((await (await evolve(await importTask(path), { dir, redis })).step()).generation);`;
    const args = ["--input-type=module", "-e", script, path, newDir(), cluster.url];
    assert.equal((await promisify(execFile)(process.execPath, args, { timeout: 120_000 })).stdout, "1\n");
  });

  it("blames no candidate for a worker's own trouble, and stops if every worker has it", async () => {
    const cluster = await newCluster();
    const [a, b] = [taskModule(), taskModule()];
    const task = await importTask(taskModule().path);
    await cluster.addWorker({ tasks: [a.path] });
    const run = await (await start(task, { redis: cluster.url })).step();
    rmSync(a.file("target.txt"));
    await warningsOf(() => assert.rejects(run.step(), /No worker could evaluate a program.*ENOENT/));
    const second = await cluster.addWorker({ tasks: [b.path] });
    await eventually(() => /serving/.test(second.log));
    await warningsOf(() => run.until({ generation: 3 }));
    assert.deepEqual(recordOfRun(run), recordOfRun(await (await start(task)).until({ generation: 3 })));
  });
});
