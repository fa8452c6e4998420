import assert from "node:assert/strict";
import { loadTasks } from "../../lib/agent/harness/tasks.js";
import { evolveAgent } from "../../lib/fusion/evolve-agent.js";
import { ModelError } from "../../lib/models/model.js";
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
    assert.deepEqual([worker.asked.length, run.spent.calls], [12, 13]);
    await run.close();
    assert.equal((await begin(worker, { model, dir })).spent.calls, 13);
  });

  it("records no score when the budget ends in an attempt, and pays for no reply twice", async () => {
    const [worker, model, dir] = [delegating(), designer(), newDir()];
    const run = await begin(worker, { model, dir, budget: { calls: 7 } });
    assert.match(await warningsOf(() => run.until({ generation: 1 })), /budget of 7 calls/);
    assert.equal(run.candidates().length, 1);
    await (await begin(worker, { model, dir, budget: { calls: 13 } })).step();
    assert.deepEqual([run.best().score, worker.asked.length, model.prompts.length], [1, 12, 1]);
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
