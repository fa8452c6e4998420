import assert from "node:assert/strict";
import { cpSync, renameSync } from "node:fs";
import { setVariables, startModelServer } from "../../support/model-server.js";
import { adding, scripted } from "../../support/scripted.js";
import { closeRuns, curveTask, newDir, start, tracked, warningsOf } from "../../support/tasks.js";

const price = { input: 1000, output: 10_000 };
const forever = (run) => warningsOf(() => run.until({ generation: 1e6 }));

describe("a run's budget (scripted model)", () => {
  afterEach(closeRuns);

  it("keeps every child that was paid for, holds across a reopening, and can be raised", async () => {
    const model = scripted();
    const run = await start(curveTask(), { model, budget: { calls: 8 } });
    assert.match(await forever(run), /stopped after generation 2\. The budget of 8 calls is spent/);
    assert.deepEqual([model.prompts.length, run.candidates().length, run.spent.calls], [8, 9, 8]);
    await run.close();

    const again = await start(curveTask(), { dir: run.dir, model });
    await assert.rejects(again.step(), /budget of 8 calls/);
    await forever(await start(curveTask(), { dir: run.dir, model, budget: { calls: 11 } }));
    assert.deepEqual([model.prompts.length, again.candidates().length], [11, 12]);
  });

  it("counts dollars from usage, and refuses a model of unknown price before anything is sent", async () => {
    await assert.rejects(start(curveTask(), { model: scripted(), budget: { usd: 5 } }), /price of scripted is unknown/);
    const model = scripted(undefined, { price });
    const run = await start(curveTask(), { model, budget: { usd: 5 } });
    await forever(run);
    // Each call costs 100 × 0.001 + 10 × 0.01 = 0.2 dollars.
    assert.ok(model.prompts.length > 5 && run.spent.usd <= 5);
    assert.equal(run.spent.usd.toFixed(6), (0.2 * model.prompts.length).toFixed(6));
    assert.equal(run.points().at(-1).usd.toFixed(6), run.spent.usd.toFixed(6));
  });

  it("is shared by forks and by runs that are given it", async () => {
    const model = scripted();
    const run = await (await start(curveTask(), { model, budget: { calls: 20 } })).step();
    const fork = await tracked(await run.fork(newDir(), { generation: 0 })).step();
    const other = await (await start(curveTask(), { model, budget: fork.budget })).step();
    await forever(run);
    await assert.rejects(other.step(), /budget of 20 calls/);
    assert.deepEqual([model.prompts.length, fork.spent.calls], [20, 20]);
  });

  it("is spent once, however the folders are moved or copied", async () => {
    const model = scripted();
    const run = await (await start(curveTask(), { model, budget: { calls: 20 } })).step();
    const fork = await run.fork(newDir());
    await Promise.all([run.close(), fork.close()]);
    const [moved, copied] = [newDir(), newDir()];
    renameSync(run.dir, moved);
    cpSync(moved, copied, { recursive: true });
    for (const dir of [fork.dir, copied, moved]) {
      const again = await start(curveTask(), { dir, model, budget: { calls: 20 } });
      await forever(again);
      assert.equal(again.spent.calls, 20);
      await again.close();
    }
    assert.equal(model.prompts.length, 20);
  });

  it("goes on from the folder's copy on another machine, and counts that on its return", async () => {
    const model = scripted();
    const run = await (await start(curveTask(), { model, budget: { calls: 20 } })).step();
    const fork = await (await run.fork(newDir())).step();
    await Promise.all([run.close(), fork.close()]);
    const restore = setVariables({ XDG_STATE_HOME: newDir() });
    const away = await start(curveTask(), { dir: run.dir, model }).finally(restore);
    assert.deepEqual([away.spent.calls, away.budget.limits], [12, { calls: 20 }]);
    await (await away.step()).close();
    await forever(await start(curveTask(), { dir: run.dir, model }));
    assert.equal(model.prompts.length, 20);
  });

  it("keeps the limits that a reopening leaves out, and what has been spent", async () => {
    const model = scripted(undefined, { price });
    const run = await (await start(curveTask(), { model, budget: { usd: 50 } })).step();
    await start(curveTask(), { dir: run.dir, model, budget: { calls: 200 } });
    assert.deepEqual(run.budget.limits, { usd: 50, calls: 200 });
    await assert.rejects(start(curveTask(), { dir: run.dir, model, budget: (await start()).budget }), /already spent/);
    await start(curveTask(), { dir: run.dir, model, budget: {} });
    assert.deepEqual([run.budget.limits, run.spent.calls], [{}, 6]);
  });

  it("waits for a fork's calls to settle rather than stop", async () => {
    // A worst case is some 2,000 tokens and a real call 110, so only a few fit at once.
    const model = scripted((_, index) => new Promise((resolve) => setTimeout(resolve, 20, adding(index + 1))));
    const run = await start(curveTask(), { model, budget: { tokens: 8000 } });
    const both = [run, tracked(await run.fork(newDir()))];
    await Promise.all(both.map((each) => each.step()));
    assert.deepEqual(
      both.map((each) => each.candidates().length),
      [7, 7],
    );
  });

  it("spends no money and blames no candidate while the server is down", async () => {
    const server = await startModelServer();
    await server.close();
    const run = await start(curveTask(), {
      model: { name: "m", baseURL: server.url, price },
      budget: { usd: 1000 },
      batch: 1,
    });
    await assert.rejects(run.step(), /ECONNREFUSED/);
    assert.deepEqual([run.generation, run.spent.tokens], [0, 0]);
  });

  it("ends at its time limit, even in the middle of a call", async () => {
    const run = await start(curveTask({ recheck: "reopen" }), {
      model: scripted(() => new Promise(() => {})),
      budget: { seconds: 0.3 },
    });
    assert.match(await forever(run), /budget of 0.3 seconds/);
    assert.ok(run.spent.seconds <= 0.3);
    await assert.rejects(run.step(), /budget of 0.3 seconds/);
  });

  it("estimates from the prompt at first, then from the history, and says so before a long run", async () => {
    const model = scripted((_, index) => adding(index + 1), { price });
    const run = await start(curveTask(), { model, budget: { calls: 7 } });
    const first = run.estimate({ generation: 10 });
    assert.deepEqual([first.basis, first.candidates, first.calls, model.prompts.length], ["prompt", 60, 60, 0]);
    const { basis, calls, tokens, usd } = (await run.step()).estimate({ generation: 11 });
    assert.deepEqual([basis, calls, tokens, usd.toFixed(6)], ["history", 60, 6600, "12.000000"]);
    assert.match(await warningsOf(() => run.until({ generation: 101 })), /600 more candidates .* 66000 tokens, \$120,/);
  });
});
