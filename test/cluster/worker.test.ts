import assert from "node:assert/strict";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { runInThisContext } from "node:vm";
import { Queue } from "bullmq";
import { difference, identityOf } from "../../lib/cluster/identity.js";
import { channelOf, QUEUE_PREFIX, runBoard } from "../../lib/cluster/protocol.js";
import { importTask } from "../../lib/evolution/task-module.js";
import { defineTask } from "../../lib/evolution/define-task.js";
import { cfr } from "../../lib/tasks/cfr.js";
import { fromFolder } from "../../lib/tasks/folder/task.js";
import { eventually } from "../support/eventually.js";
import { clientOf, later, newCluster, recordOfRun, stopClusters, taskModule } from "../support/redis.js";
import { programOf, start, warningsOf } from "../support/tasks.js";
import { folder, SQUARE } from "../tasks/folder/support.js";

describe("a worker", function () {
  this.timeout(240_000);
  afterEach(stopClusters);

  it("refuses a task that differs, on both sides, while the run goes on with another", async () => {
    const cluster = await newCluster();
    const task = await importTask(taskModule().path);
    const add = (name, module) => cluster.addWorker({ name, tasks: module ? [module.path] : [] });
    await add("good", taskModule());
    const run = await start(task, { redis: cluster.url });
    const cases = [
      ["newer", taskModule({ fields: "version: 2" }), /the task's version is "2" on the worker and "1" in the run/],
      ["other-data", taskModule({ target: "2" }), /a program that scores -\S+ in the run scores -\S+ on the worker/],
      ["bare", undefined, /the worker was not started with this task's module or folder/],
    ] as const;
    const { warn } = console;
    const said: string[] = [];
    console.warn = (line) => said.push(line);
    later(() => (console.warn = warn));
    const workers = await Promise.all(cases.map(([name, module]) => add(name, module)));
    while (said.filter((line) => /refuses/.test(line)).length < 3) await run.step();
    for (const [i, [name, , reason]] of cases.entries()) {
      assert.match(
        said.find((line) => line.includes(`the worker ${name} refuses curve`)),
        reason,
      );
      await eventually(() => reason.test(workers[i].log));
    }
    const local = await (await start(task)).until({ generation: run.generation });
    assert.deepEqual(recordOfRun(run), recordOfRun(local));
  });

  it("is admitted within a noisy task's noise, and refused outside it", async () => {
    const cluster = await newCluster();
    const moduleOf = (target) =>
      taskModule({ target, fields: `evaluate: () => Number(readFileSync(beside("target.txt"))) + Math.random()` });
    const [own, other] = [moduleOf("-100"), moduleOf("100")];
    const first = await cluster.addWorker({ name: "first", tasks: [own.path] });
    const run = await start(await importTask(own.path), { redis: cluster.url });
    await first.kill();
    await warningsOf(async () => {
      const unlike = await cluster.addWorker({ name: "unlike", tasks: [other.path] });
      const injected = run.inject(programOf("2"));
      await eventually(() => /in the run scores 100\.\d+ on the worker/.test(unlike.log));
      await cluster.addWorker({ name: "alike", tasks: [own.path] });
      assert.equal(Math.floor((await injected).score), -100);
    });
  });

  it("loads no path that a run names, and survives notices and jobs of the wrong shape", async () => {
    const cluster = await newCluster();
    const [client, listener] = [clientOf(cluster.url), clientOf(cluster.url)];
    const [served, bait] = [taskModule(), taskModule()];
    writeFileSync(bait.path, `(await import("node:fs")).writeFileSync(${JSON.stringify(bait.file("loaded"))}, "");`);
    const worker = await cluster.addWorker({ tasks: [served.path] });
    const builtIn = identityOf(cfr({ games: ["kuhn_poker"], heldOut: [] }));
    const claiming = (record) => ({ task: { ...builtIn, record: { ...builtIn.record, ...record } } });
    const notices = {
      path: claiming({ name: bait.path }),
      game: claiming({ options: { ...builtIn.record.options, games: [bait.file("game.efg")] } }),
      garbled: { task: 3 },
      fine: { task: identityOf(await importTask(served.path)) },
    };
    await listener.subscribe(...Object.keys(notices).map(channelOf));
    for (const [id, notice] of Object.entries(notices)) await runBoard.post(client, id, notice as any);
    const replies = [];
    listener.on("message", (_, text) => replies.push(JSON.parse(text)));
    const queue = new Queue("fine", { connection: client, prefix: QUEUE_PREFIX });
    later(() => queue.close());
    const files = { "main.ts": programOf("x") };
    for (const data of [{ files: { ...files, "../up.ts": "" } }, { files, purpose: "try" }, { files: 1 }, { files }])
      await queue.add("evaluate", { purpose: "train", ...data });
    await eventually(() => replies.length === 4 && worker.log.match(/refusing/g)?.length === 2);
    assert.deepEqual(
      replies.map(({ trouble, outcome }) => trouble ?? outcome.status),
      [...Array(3).fill("the job is malformed"), "ok"],
    );
    assert.match(worker.log, /is not built in/);
    assert.match(worker.log, /has a game that is not built in/);
    assert.ok(!existsSync(bait.file("loaded")));
  });

  it("serves a Python task from its own copy of a folder, and refuses a copy with another evaluator", async () => {
    const cluster = await newCluster();
    const edited = { ...SQUARE, "evaluator.py": SQUARE["evaluator.py"].replace("3.0", "4.0") };
    const [, other] = await Promise.all([SQUARE, edited].map((files) => cluster.addWorker({ tasks: [folder(files)] })));
    const task = fromFolder(folder(SQUARE));
    await warningsOf(async () => {
      const runs = [await start(task, { batch: 3, redis: cluster.url }), await start(task, { batch: 3 })];
      await Promise.all(runs.map((run) => run.step()));
      assert.deepEqual(recordOfRun(runs[0]), recordOfRun(runs[1]));
      const [there, here] = runs.map((run) => run.history.last("environment").environment);
      assert.deepEqual(there, { ...here, workers: 0 });
      await eventually(() => /refusing .*option evaluator is/.test(other.log));
    });
  });

  it("does not start without its task, and says why", async () => {
    const cluster = await newCluster();
    await assert.rejects(cluster.addWorker({ tasks: ["missing.ts"] }), /did not start: evosage: .*missing\.ts/);
  });
});

describe("a task's identity in a cluster", () => {
  afterEach(stopClusters);

  it("is refused for a task from a cell, with the way to a module", async () => {
    const cell = runInThisContext(
      `(defineTask, initial) => defineTask({ name: "t", goal: "", initial, evaluate: () => 1 })`,
    );
    const { url } = await newCluster();
    for (const task of [cell(defineTask, programOf("x")), { ...cfr(), evaluate: () => 1 }])
      await assert.rejects(start(task, { redis: url }), /defined in a cell.*importTask\("task.ts"\).*evosage worker/s);
  });

  it("tells a built-in task from a variant with another evaluator", () => {
    const variant = defineTask({ ...cfr(), evaluate: () => 1 });
    assert.equal(difference(identityOf(cfr()), identityOf(cfr())), undefined);
    assert.match(difference(identityOf(variant), identityOf(cfr())), /module's digest is "built in" on the worker/);
  });

  it("follows a module's text, but not its line endings or byte-order mark", async () => {
    const [{ path }, copy] = [taskModule(), taskModule()];
    const [text, original] = [readFileSync(path, "utf8"), identityOf(await importTask(path))];
    writeFileSync(copy.path, `\ufeff${text.replaceAll("\n", "\r\n")}\r\n`);
    assert.equal(difference(original, identityOf(await importTask(copy.path))), undefined);
    writeFileSync(copy.path, text.replace("score: -error", "score: -2 * error"));
    const edited = await importTask(copy.path);
    assert.match(difference(original, identityOf(edited)), /module's digest/);
    const { score, metrics } = await edited.try(programOf("x"));
    assert.equal(score, -2 * metrics.error);
  });
});
