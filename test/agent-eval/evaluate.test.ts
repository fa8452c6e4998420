import assert from "node:assert/strict";
import { cpSync, existsSync } from "node:fs";
import { join } from "node:path";
import { evaluateAgent } from "../../lib/agent-eval/evaluate.js";
import { ModelError } from "../../lib/models/model.js";
import { connect } from "../../lib/store/database.js";
import { table } from "../../lib/views/shared/table.js";
import { scratch } from "../support/scratch.js";
import { answering, echo, echoTask, planned, toolNames } from "./support.js";

const tasksOf = (names: string) => [...names].map(echoTask);
const base = (names = "ab") => ({ dir: scratch(), budget: {}, tasks: tasksOf(names), variants: ["full" as const] });
const verdicts = ({ attempts }) => attempts.map(({ passed }) => passed);

describe("evaluateAgent, with scripted replies,", () => {
  it("takes one ability from each variant, and tables success and cost", async () => {
    const abilities = ["create_agent", "run_ensemble", "create_tool", "search_memory"];
    const model = planned((task, request) =>
      task.includes(" a ") || toolNames(request).includes("create_tool") ? echo(task) : ["I cannot."],
    );
    const { status, summary, attempts, spent } = await evaluateAgent({ ...base(), model, variants: undefined });
    const firsts = model.asked.filter(({ messages }) => messages.length === 1).slice(0, 5);
    assert.deepEqual(
      firsts.map((request) => abilities.filter((name) => !toolNames(request).includes(name))),
      [[], ...abilities.map((name) => [name])],
    );
    assert.deepEqual(
      summary.map(({ variant, success, worse, calls, tokens }) => [variant, success, worse, calls, tokens]),
      [
        ["full", 1, null, 2, 220],
        ["no-sub-agents", 1, 0, 2, 220],
        ["no-ensemble", 1, 0, 2, 220],
        ["no-synthesis", 0.5, 1, 1.5, 165],
        ["no-memory", 1, 0, 2, 220],
      ],
    );
    assert.deepEqual([status, attempts.length, spent.calls, spent.usd.toFixed(5)], ["done", 10, 19, "0.00228"]);
    assert.equal(summary[0].usd!.toFixed(5), "0.00024");
    assert.ok(summary[0].seconds! > 0);
    assert.match(String(table(summary)), /no-synthesis +2 +2 +0\.5/);
  });

  it("holds attempts side by side to one budget, and goes on without asking anything twice", async () => {
    const options = { ...base("abcd"), model: planned(echo), concurrency: 3 };
    const first = await evaluateAgent({ ...options, budget: { calls: 5 } });
    assert.deepEqual([first.status, options.model.asked.length], ["budget", 5]);
    assert.ok(first.remaining >= 2 && !verdicts(first).includes(false));
    assert.equal((await evaluateAgent({ ...options, budget: undefined })).status, "budget");
    const last = await evaluateAgent({ ...options, budget: { calls: 8 } });
    assert.deepEqual([last.status, last.remaining, options.model.asked.length], ["done", 0, 8]);
    assert.deepEqual(
      last.attempts.map(({ passed, calls, tokens }) => [passed, calls, tokens]),
      Array(4).fill([true, 2, 220]),
    );
    assert.deepEqual(await evaluateAgent({ ...options, budget: undefined }), last);
  });

  it("keeps the limits that a later call leaves out", async () => {
    const options = { ...base("a"), model: planned(echo) };
    await evaluateAgent({ ...options, budget: { calls: 0 } });
    assert.equal((await evaluateAgent({ ...options, budget: { usd: 5 } })).status, "budget");
    assert.equal(options.model.asked.length, 0);
    assert.equal((await evaluateAgent({ ...options, budget: {} })).status, "done");
  });

  it("adds repeats, and runs a changed task anew", async () => {
    const options = { ...base("a"), model: planned(echo) };
    await evaluateAgent(options);
    assert.equal((await evaluateAgent({ ...options, repeats: 2 })).spent.calls, 4);
    const tasks = [{ ...echoTask("a"), checks: [{ run: "cat answer.txt", output: "z" }] }];
    assert.deepEqual(verdicts(await evaluateAgent({ ...options, tasks })), [false]);
  });

  it("stops at Ctrl-C, and loses nothing", async () => {
    const model = planned((task) => (model.asked.length === 3 && process.emit("SIGINT"), echo(task)));
    const options = { ...base("abc"), model };
    // Mocha would take the signal as meant for itself.
    const others = process.listeners("SIGINT");
    process.removeAllListeners("SIGINT");
    try {
      await assert.rejects(evaluateAgent(options), /Interrupted/);
    } finally {
      for (const listener of others) process.on("SIGINT", listener);
    }
    assert.equal(model.asked.length, 3);
    assert.deepEqual(verdicts(await evaluateAgent(options)), [true, true, true]);
    assert.equal(model.asked.filter(({ messages }) => messages[0].text.includes(" a ")).length, 2);
  });

  it("does not blame the agent for a model that gives no reply", async () => {
    const broken = planned((task) => {
      if (!task.includes(" d ")) throw new ModelError("rejected", "No such thing.");
      return echo(task);
    });
    const options = base("abcd");
    const first = await evaluateAgent({ ...options, model: { ...broken, name: "mistyped" } });
    assert.deepEqual([first.status, first.reason, first.summary[0].success], ["failed", "No such thing.", null]);
    assert.deepEqual(verdicts(first), [null, null, null]);
    assert.deepEqual(verdicts(await evaluateAgent({ ...options, model: broken })), [null, null, null, true]);
    assert.deepEqual(verdicts(await evaluateAgent({ ...options, model: planned(echo) })), [true, true, true, true]);
  });

  it("never mixes two agents, and gives no dollars for an unknown price", async () => {
    const options = { ...base("a"), model: { ...planned(() => answering("b")), price: undefined } };
    const { summary, attempts } = await evaluateAgent(options);
    assert.deepEqual([summary[0].usd, attempts[0].usd], [null, null]);
    await assert.rejects(evaluateAgent({ ...options, model: { ...options.model, name: "other" } }), /value of model/);
    await assert.rejects(evaluateAgent({ ...options, agent: { instruction: "Hurry." } }), /value of instruction/);
    await assert.rejects(evaluateAgent({ ...options, budget: { usd: 1 } }), /price of planned is unknown/);
    assert.equal((await evaluateAgent({ ...options, budget: undefined })).status, "done");
  });

  it("refuses bad options before it makes anything", async () => {
    const options = { ...base(), dir: join(scratch(), "new"), model: planned(echo) };
    const cases: [object, RegExp][] = [
      [{ model: undefined }, /needs a model/],
      [{ budget: { dollars: 1 } }, /unknown option dollars/],
      [{ variants: ["no-tools"] }, /no-synthesis/],
      [{ agent: { isolation: "none" } }, /unknown option isolation in agent/],
      [{ agent: { maxTurns: 0 } }, /maxTurns/],
    ];
    for (const [change, message] of cases) await assert.rejects(evaluateAgent({ ...options, ...change }), message);
    assert.ok(!existsSync(options.dir));
  });

  it("lets one evaluation have a folder at a time", async () => {
    const options = { ...base("a"), model: planned(echo) };
    const first = evaluateAgent(options);
    await assert.rejects(evaluateAgent(options), /is running in process/);
    assert.equal((await first).status, "done");
  });

  it("goes on from version 1 of its folder, and refuses a newer one", async () => {
    const options = { ...base("abc"), budget: undefined, model: planned(echo) };
    cpSync(new URL("fixtures/evaluation-1", import.meta.url), options.dir, { recursive: true });
    const result = await evaluateAgent(options);
    assert.deepEqual([verdicts(result), result.spent.calls, options.model.asked.length], [[true, false, true], 6, 2]);
    const file = connect(join(options.dir, "results.db"));
    file.pragma("user_version = 2");
    file.close();
    await assert.rejects(evaluateAgent(options), /format version 2/);
  });
});
