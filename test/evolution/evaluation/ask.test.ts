// The model is scripted: this proves who pays and what is kept, and nothing of a judge's quality.
import assert from "node:assert/strict";
import { replayRun } from "../../../lib/analysis/replay.js";
import { defineTask } from "../../../lib/evolution/define-task.js";
import { ModelError } from "../../../lib/models/model.js";
import { scripted } from "../../support/scripted.js";
import { closeRuns, curveTask, newDir, programOf, start, tracked, warningsOf } from "../../support/tasks.js";

/** Its every reply differs, so a score is repeated only if the reply is. */
const judge = (fields = {}) => scripted((_, index) => String(index + 1), { price: { input: 1, output: 1 }, ...fields });
const judged = (model, fields = {}, words = "Rate") =>
  curveTask({
    evaluate: async (program, { ask }) => Number(await ask(model, `${words} ${await program.call("f", 3)}`)),
    ...fields,
  });
const replayed = (run, task) => replayRun(run.dir, { task }, () => task);

describe("an evaluator's ask", () => {
  afterEach(closeRuns);

  it("is paid for by the run from the first program on, and never again in a check, a fork or a replay", async () => {
    const model = judge();
    const [task, dir] = [judged(model), newDir()];
    const first = await start(task, { dir, budget: { usd: 1 } });
    await first.inject(programOf("x * x"));
    await first.inject(programOf("x + 6"));
    assert.deepEqual(
      first.candidates().map(({ score }) => score),
      [1, 2, 2],
    );
    const { candidates, calls, usd } = first.estimate({ candidates: 63 })!;
    assert.deepEqual([candidates, calls, usd!.toFixed(6)], [60, 40, "0.004400"]);
    await first.close();
    const run = await start(task, { dir });
    const fork = tracked(await run.fork(newDir()));
    assert.deepEqual((await replayed(fork, task)).differences, []);
    assert.equal(model.prompts.length, 2);
    assert.deepEqual([run.spent.usd.toFixed(8), run.spent.tokens, run.spent.calls], ["0.00022000", 220, 2]);
    assert.deepEqual(run.budget.limits, { usd: 1 });
    assert.deepEqual(
      run.consultations().map(({ request, reply }) => [request.messages[0].text, reply.message.text]),
      [
        ["Rate 4.5", "1"],
        ["Rate 9", "2"],
      ],
    );

    const other = judged(model, { version: 2 }, "Grade");
    const rescored = tracked(await run.fork(newDir(), { task: other }));
    assert.equal(rescored.spent.calls, 4);
    assert.equal((await replayed(run, judged(model, {}, "Mark"))).ok, false);
    assert.equal(model.prompts.length, 4);
  });

  it("stops at the budget, also before the run exists, and blames no program", async () => {
    const model = judge();
    const dir = newDir();
    const two = judged(model, { initial: [programOf("x"), programOf("2 * x")] });
    for (let attempt = 0; attempt < 2; attempt++) {
      await assert.rejects(start(two, { dir, budget: { calls: 1 } }), /budget of 1 calls is spent/);
    }
    assert.equal(model.prompts.length, 1);
    const run = await start(two, { dir, budget: { calls: 5 } });
    await warningsOf(() => run.until({ generation: 9 }));
    assert.equal(model.prompts.length, 5);
    assert.ok(run.candidates().every(({ reason }) => !/budget/.test(reason ?? "")));
  });

  it("is retried, and a model that refuses the key stops the run", async () => {
    const failures = [new ModelError("server", "busy", 0)];
    const model = scripted(() => {
      if (failures.length > 0) throw failures.pop();
      return "7";
    });
    const run = await start(judged(model), { budget: {} });
    assert.equal(run.best().score, 7);
    failures.push(new ModelError("auth", "wrong key"));
    await assert.rejects(run.inject(programOf("x")), /wrong key/);
    assert.equal(run.candidates().length, 1);
  });

  it("asks anew for each repeat, and for each measurement of a noisy task", async () => {
    assert.equal((await start(judged(judge(), { repeats: 3 }), { budget: {} })).best().score, 2);
    const [model, dir] = [judge(), newDir()];
    const task = judged(model, { noisy: true });
    await (await start(task, { dir, budget: {} })).close();
    const run = await start(task, { dir });
    assert.equal(run.best().score, (2 + 3 + 4 + 5 + 6) / 5);
    assert.deepEqual((await replayed(run, task)).differences, []);
    assert.equal(model.prompts.length, 6);
  });

  it("runs a prompt that evolves as text, and its wait is not the program's time", async () => {
    const runner = scripted(
      async (text) => (await new Promise((done) => setTimeout(done, 300)), /digits/.test(text) ? "4" : "four"),
    );
    const task = defineTask({
      ...{ name: "prompt", goal: "Get a bare number.", initial: { "prompt.md": "Add.\n" }, limits: { seconds: 0.1 } },
      evaluate: async ({ files }, { ask }) => Number((await ask(runner, `${files["prompt.md"]} 2 + 2`)) === "4"),
    });
    const writer = scripted(() => "```\nAdd, in digits.\n```", { name: "writer" });
    const run = await (
      await start(task, { model: writer, batch: 1, budget: {}, prompt: { operators: ["rewrite"] } })
    ).step();
    assert.deepEqual([run.best().code, run.best().score], ["Add, in digits.\n", 1]);
    assert.doesNotMatch(writer.prompts[0], /program|TypeScript/);
  });
});
