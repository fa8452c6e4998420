import assert from "node:assert/strict";
import { loadTasks } from "../../lib/agent-eval/tasks.js";
import { evolve } from "../../lib/evolution/evolve.js";
import { digest } from "../../lib/evolution/program/source.js";
import { defineTask } from "../../lib/evolution/define-task.js";
import { evolveAgent } from "../../lib/fusion/evolve-agent.js";
import { ModelError } from "../../lib/models/model.js";
import { planned } from "../agent-eval/support.js";
import { call, script } from "../support/agents.js";
import { block } from "../support/model-server.js";
import { scripted } from "../support/scripted.js";
import { closeRuns, newDir, tracked, warningsOf } from "../support/tasks.js";

const taskOf = (name, split) => ({
  name,
  split,
  instruction: `Write 42 to a.txt (${name}).`,
  checks: [{ run: "cat a.txt", output: "42" }],
});
const tasks = [taskOf("seen", "train"), taskOf("unseen", "held-out")];
const WITH_SCRIBE = 'const agents = [{ name: "scribe", instruction: "Write." }];';

/** Hands the task to a sub-agent, so only a design that has one passes. Two calls without it, and four with. */
const delegating = () =>
  script({
    main: [call("call_agent", { name: "scribe", task: "Write." }), "Done."],
    scribe: [call("write_file", { path: "a.txt", text: "42" }), "Written."],
  });

describe("evolveAgent (scripted replies, which prove the plumbing only)", function () {
  this.timeout(180_000);
  afterEach(closeRuns);
  const begin = async (model, options = {}) =>
    tracked(
      await evolveAgent({ dir: newDir(), agent: { model, toolkits: false }, tasks, batch: 1, workers: 1, ...options }),
    );
  const designer = () =>
    scripted(() => `${block("const agents = [];", WITH_SCRIBE)}\n${block("Do the task.", "Delegate.")}`);

  it("runs each design as a real agent, on both splits, within one budget", async () => {
    const [worker, model, dir] = [delegating(), designer(), newDir()];
    const run = await (await begin(worker, { model, dir })).step();
    assert.deepEqual(
      run.candidates().map(({ score, heldOut }) => [score, heldOut!.score]),
      [
        [0, 0],
        [1, 1],
      ],
    );
    assert.equal(run.artifact<any>().agents[0].name, "scribe");
    assert.match(worker.requests["main.1"].system!, /Delegate\./);
    assert.match(model.prompts[0], /seen: /);
    assert.doesNotMatch(model.prompts[0], /unseen/);
    // Each design has an attempt on each split, and five more to measure it.
    assert.deepEqual([worker.asked.length, run.spent.calls], [42, 43]);
    await run.close();
    assert.equal((await begin(worker, { model, dir })).spent.calls, 43);
  });

  it("records no score when the budget ends in an attempt, and pays for no reply twice", async () => {
    const [worker, model, dir] = [delegating(), designer(), newDir()];
    const run = await begin(worker, { model, dir, budget: { calls: 17 } });
    assert.match(await warningsOf(() => run.until({ generation: 1 })), /budget of 17 calls/);
    assert.equal(run.candidates().length, 1);
    await (await begin(worker, { model, dir, budget: { calls: 43 } })).step();
    assert.deepEqual([run.best().score, worker.asked.length, model.prompts.length], [1, 42, 1]);
  });

  it("stores no limit that it refused, and holds a reopened fork to the budget", async () => {
    const [worker, model, dir, branch] = [delegating(), designer(), newDir(), newDir()];
    const unpriced = { ...model, price: undefined };
    const given = { model: unpriced, tasks: tasks.slice(0, 1) };
    await assert.rejects(begin(worker, { ...given, dir, budget: { usd: 1 } }), /price of .* is unknown/);
    assert.equal(worker.asked.length, 0);
    const run = await begin(worker, { ...given, dir, budget: { calls: 2 } });
    const shared = await run.fork(branch);
    assert.equal(shared.budget.ledger.id, run.budget.ledger.id);
    await shared.close();
    const fork = await begin(worker, { ...given, dir: branch });
    assert.deepEqual([fork.budget.limits, fork.spent.calls], [{ calls: 2 }, 2]);
    await assert.rejects(fork.step(), /budget of 2 calls/);
  });

  it("reports the best from fresh attempts, and reopens a fork whose agent's luck has turned", async () => {
    const worker = planned(() =>
      worker.asked.length <= 4 ? [call("write_file", { path: "a.txt", text: "42" }), "Done."] : ["No."],
    );
    const [given, branch] = [{ model: designer(), tasks: tasks.slice(0, 1) }, newDir()];
    const run = await begin(worker, given);
    const { score, measured } = run.best();
    assert.deepEqual([score.toFixed(2), measured!.recorded, measured!.count], ["0.20", 1, 5]);
    assert.ok(measured!.high > measured!.low);
    await (await run.fork(branch)).close();
    assert.equal((await begin(worker, { ...given, dir: branch })).best().score, score);
    assert.equal(worker.asked.length, 8);
  });

  it("records no score when a sub-agent's model is down", async () => {
    const worker = delegating();
    const run = await begin(worker, { tasks: tasks.slice(0, 1) });
    const { complete } = worker;
    worker.complete = (request, options) =>
      options!.label!.startsWith("scribe")
        ? Promise.reject(new ModelError("auth", "Down."))
        : complete(request, options);
    const edit = () => run.edit(run.candidates()[0].id, (code) => code.replace("const agents = [];", WITH_SCRIBE));
    await assert.rejects(edit(), /Down/);
    worker.complete = complete;
    assert.equal((await edit()).score, 1);
  });

  it("refuses other settings of the model, also in a run whose identity has none", async () => {
    const [worker, dir, older] = [delegating(), newDir(), newDir()];
    const given = { tasks: tasks.slice(0, 1), budget: { calls: 2 } };
    const run = await begin(worker, { ...given, dir });
    const { code: initial } = run.best();
    await run.close();
    await assert.rejects(begin({ ...worker, maxTokens: 7 }, { ...given, dir }), /options changed/);

    const loaded = digest(loadTasks(given.tasks).map(({ source, ...task }) => task));
    const options = { model: worker.name, toolkits: false, tasks: loaded };
    const task = defineTask({
      name: "agent-design",
      goal: "Design.",
      initial,
      options,
      noisy: true,
      evaluate: () => 0,
    });
    await (await evolve(task, { dir: older, islands: 1 })).close();
    await (await begin(worker, { ...given, dir: older })).close();
    await assert.rejects(begin({ ...worker, maxTokens: 7 }, { ...given, dir: older }), /another maxTokens/);
  });

  it("takes tasks of the built-in set", async () => {
    const [{ solution }] = loadTasks(["sales-totals"]);
    const solver = script({ main: [call("shell", { command: solution }), "Done."] });
    const { score, heldOut } = (await begin(solver, { tasks: ["sales-totals", "visit-sessions"] })).best();
    assert.deepEqual([score, heldOut!.score], [1, 0]);
  });

  it("fails a design that asks for rights, but not one whose model is down", async () => {
    const worker = delegating();
    const run = await begin(worker, { tasks: tasks.slice(0, 1) });
    const greedy = await run.edit(run.best().id, (code) => code.replace("subAgents: false", "network: true"));
    assert.deepEqual([greedy.status, greedy.reason], ["invalid", "The design: unknown option network."]);
    worker.complete = () => Promise.reject(new ModelError("auth", "Wrong key."));
    await assert.rejects(
      run.edit(run.best().id, (code) => code.replace("Do the", "Do a")),
      /Wrong key/,
    );
    assert.equal(run.candidates().length, 2);
    await assert.rejects(begin(worker, { tasks: ["held-out"] }), /no task has split/);
  });
});
