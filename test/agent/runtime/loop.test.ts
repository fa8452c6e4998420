import assert from "node:assert/strict";
import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { createAgent } from "../../../lib/agent/create.js";
import { scriptedModel } from "../../../lib/agent/scripted.js";
import { defineTool } from "../../../lib/agent/tools/tool.js";
import { evolve } from "../../../lib/evolution/evolve.js";
import { defineTask } from "../../../lib/evolution/define-task.js";
import { openMemory } from "../../../lib/memory/memory.js";
import { call, folderWith, opener, read, resultOf, said, script, together } from "../../support/agents.js";
import { scratch } from "../../support/scratch.js";

const write = (path, text = "x") => call("write_file", { path, text });

/** A tool that counts its runs, and with `hang` waits to be aborted on the first. */
function counter({ hang = false, repeatable = false } = {}) {
  let begin;
  const tool = { runs: 0, begun: new Promise((resolve) => (begin = resolve)) };
  const run = async (_, { signal }) => {
    begin();
    if (++tool.runs === 1 && hang) await new Promise((_, reject) => signal.addEventListener("abort", reject));
    return `run ${tool.runs}`;
  };
  return Object.assign(tool, { name: "count", description: "Counts.", parameters: {}, repeatable, run });
}

describe("the agent loop", () => {
  const open = opener();

  it("runs calls in order and returns the answer", async () => {
    const model = script({
      main: [together(write("a.txt", "hello"), call("shell", { command: "cat a.txt" })), "Done."],
    });
    const agent = await open({ model, instruction: "Be terse." });
    const { status, text, spent } = await agent.run("Write a.txt.");
    assert.deepEqual([status, text, spent.calls], ["done", "Done.", 2]);
    assert.equal(read(agent.workspace, "a.txt"), "hello");
    assert.match(resultOf(agent, "main.1.2"), /^hello/);
    assert.match(model.requests["main.1"].system!, /Be terse/);
    assert.deepEqual(
      model.requests["main.2"].messages.map(({ role }) => role),
      ["user", "assistant", "tool", "tool"],
    );
  });

  it("steps, with a person reading the context and adding a message", async () => {
    const model = script({ main: [write("a"), write("b"), "Done."] });
    const agent = await open({ model });
    await agent.start("Go.");
    assert.deepEqual([model.asked, said(agent.context())], [[], "Go."]);
    assert.equal((await agent.step()).status, "working");
    assert.deepEqual(
      ["a", "b"].map((name) => existsSync(join(agent.workspace, name))),
      [true, false],
    );
    await agent.send("Also b.");
    const next = agent.context();
    await agent.step();
    assert.deepEqual(model.requests["main.2"].messages, next.messages);
    assert.equal(next.messages.at(-1)!.text, "Also b.");
    assert.equal((await agent.step()).status, "done");
    assert.equal((await agent.step()).spent.calls, 3);
  });

  it("holds calls for approval, a child's too", async () => {
    const model = script({
      main: [write("no"), call("call_agent", { name: "kid", task: "t" }), "Done."],
      kid: [write("yes"), "ok"],
    });
    const agent = await open({ model, confirm: ["write_file"], agents: [{ name: "kid", instruction: "" }] });
    assert.equal((await agent.run("Go.")).status, "needs-approval");
    await assert.rejects(agent.approve("main.9.9"), /No call with the id/);
    await agent.refuse("main.1.1", "Not that one.");
    assert.equal((await agent.run()).status, "needs-approval");
    assert.deepEqual(agent.pending, [
      { id: "kid.1.1", agent: "kid", name: "write_file", input: { path: "yes", text: "x" } },
    ]);
    await agent.approve();
    assert.equal((await agent.run()).status, "done");
    assert.deepEqual(
      ["no", "yes"].map((name) => existsSync(join(agent.workspace, name))),
      [false, true],
    );
    assert.match(said(model.requests["main.2"]), /refused[^]*Not that one/);
  });

  it("reports an unknown tool, wrong arguments and a throw to the model", async () => {
    const half = defineTool({
      ...{ name: "half", description: "Halves.", parameters: z.object({ n: z.number() }) },
      run: ({ n }) => (n % 2 ? assert.fail("odd") : { half: n / 2 }),
    });
    const calls = [call("nothing"), call("half", { n: "x" }), call("half", { n: 1 }), call("half", { n: 4 })];
    const agent = await open({ model: script({ main: [together(...calls), "Done."] }), tools: [half] });
    await agent.run("Go.");
    assert.deepEqual(
      agent.calls().map(({ isError }) => isError),
      [true, true, true, false],
    );
    assert.match(
      agent
        .calls()
        .map(({ result }) => result)
        .join("|"),
      /no tool nothing.*\|Wrong arg[^]*\|odd\|\{"half":2\}$/,
    );
  });

  it("can have its cell run again, and takes further tasks", async () => {
    const [dir, model, tool] = [
      scratch(),
      script({ main: [call("count"), "One.", "Two.", "Three.", "Four."] }),
      counter(),
    ];
    const agents = [];
    for (let time = 0; time < 2; time++) {
      const agent = await open({ model, dir, tools: [tool] });
      assert.deepEqual([(await agent.run("First.")).text, (await agent.run("First.")).text], ["One.", "One."]);
      agents.push(agent);
    }
    assert.deepEqual([tool.runs, model.asked.length], [1, 2]);
    assert.deepEqual(agents[1].context(), agents[0].context());
    await assert.rejects(agents[0].run("Third."), /closed, or opened again/);
    assert.equal((await agents[1].run("Second.")).text, "Two.");
    assert.equal((await agents[1].run("First.")).text, "Three.");
    await agents[1].send("First.");
    assert.equal((await agents[1].run()).text, "Four.");
  });

  it("answers without its reasoning, and asks again if that never ends", async () => {
    const agent = await open({ model: script({ main: ["<think>It may be", "<think>It is 4.</think>\n4"] }) });
    assert.equal((await agent.run("2 + 2?")).text, "4");
  });

  for (const repeatable of [false, true]) {
    it(`stops at an interrupt, and ${repeatable ? "repeats a safe" : "reports an unsafe"} call`, async () => {
      const [model, tool] = [script({ main: [call("count"), "Done."] }), counter({ hang: true, repeatable })];
      const agent = await open({ model, tools: [tool] });
      const running = agent.run("Go.");
      await tool.begun;
      // Mocha's own listener would end the tests.
      process.listeners("SIGINT").at(-1)!("SIGINT");
      await assert.rejects(running, /Interrupted/);
      assert.deepEqual([agent.status, model.asked], ["interrupted", ["main.1"]]);
      assert.equal((await agent.run("Go.")).status, "done");
      assert.equal(tool.runs, repeatable ? 2 : 1);
      assert.match(resultOf(agent, "main.1.1"), repeatable ? /run 2/ : /was interrupted/);
    });
  }

  it("pauses at the budget, keeps it, and goes on when it is raised", async () => {
    const [dir, model] = [scratch(), script({ main: [write("a"), write("b"), "Done."] })];
    assert.match((await (await open({ model, dir, budget: { calls: 1 } })).run("Go.")).text, /budget of 1 calls/);
    assert.equal((await (await open({ model, dir })).run("Go.")).status, "budget");
    assert.equal((await (await open({ model, dir, budget: { seconds: 600 } })).run("Go.")).status, "budget");
    assert.equal((await (await open({ model, dir, budget: { calls: 3 } })).run("Go.")).status, "done");
    assert.deepEqual(model.asked, ["main.1", "main.2", "main.3"]);
  });

  it("stops a call when the time is spent", async () => {
    const tool = counter({ hang: true });
    const agent = await open({ model: script({ main: [call("count")] }), tools: [tool], budget: { seconds: 0.3 } });
    assert.match((await agent.run("Go.")).text, /0.3 seconds/);
    assert.equal(agent.status, "budget");
  });

  it("does not ask again what a tool has asked, when the budget ran out in the middle of it", async () => {
    const run = async (_, { ask }) => `${await ask("a")} ${await ask("b")}`;
    const tools = [{ name: "twice", description: "", parameters: {}, repeatable: true, run }];
    const [dir, model] = [scratch(), script({ main: [call("twice", {}, ["A", "B"]), "Done."] })];
    assert.equal((await (await open({ model, dir, tools, budget: { calls: 2 } })).run("Go.")).status, "budget");
    const agent = await open({ model, dir, tools, budget: {} });
    await agent.run();
    assert.equal(resultOf(agent, "main.1.1"), "A B");
    assert.deepEqual(model.asked, ["main.1", "main.1.1.ask1", "main.1.1.ask2", "main.2"]);
  });

  it("tells an agent of a tool that cannot be made again, and withdraws rights, at a reopening", async () => {
    const made = counter();
    const tools = [{ ...made, name: "make", run: (_, { addTools }) => addTools([made], { unknown: true }) }];
    const agents = [{ name: "kid", instruction: "" }];
    const model = script({
      main: [together(call("make"), call("count")), call("call_agent", { name: "kid", task: "x" }), "Done."],
      kid: [write("a"), "No."],
    });
    const [dir, first] = [scratch(), { model, tools, agents }];
    const agent = await open({ ...first, dir });
    await agent.start("Go.");
    await agent.step();
    assert.equal(made.runs, 1);
    const again = await open({ ...first, dir, write: false });
    await again.run();
    assert.match(said(model.requests["main.2"]), /no longer have count/);
    assert.deepEqual([again.status, existsSync(join(again.workspace, "a"))], ["done", false]);
  });

  it("shares a run's budget", async () => {
    const task = defineTask({
      name: "t",
      goal: "g",
      initial: "// EVOLVE-BLOCK-START\nexport const x = 1;\n// EVOLVE-BLOCK-END",
      evaluate: () => ({ score: 1 }),
    });
    const run = await evolve(task, { dir: scratch(), budget: { calls: 1 }, workers: 1 });
    const agent = await open({ model: script({ main: [write("a"), "Done."] }), budget: run.budget });
    assert.deepEqual([(await agent.run("Go.")).status, run.budget.spent.calls], ["budget", 1]);
    await run.close();
    await agent.close();
  });

  it("keeps its events in the given memory, and says when they are not there", async () => {
    const [dir, memory] = [scratch(), await openMemory({ path: join(scratch(), "m.db") })];
    const model = script({ main: [call("shell", { command: "echo $((6*7))zebra" }), "Done."] });
    const agent = await open({ model, dir, memory });
    await agent.run("Go.");
    const [hit] = await memory.traces.search("42zebra");
    assert.deepEqual([hit.run, hit.kind, hit.links[0].type], [agent.trace, "result", "answers"]);
    await assert.rejects(open({ model, dir }), /in another memory/);
    await memory.erase(hit.id);
    await assert.rejects(open({ model, dir, memory }), /were erased/);
    await memory.close();
  });

  it("has a memory agent that finds what an earlier tree stored", async () => {
    const memory = await openMemory({ path: join(scratch(), "m.db") });
    await memory.remember({ text: "The build needs the flag --zebra.", source: "notes" });
    const model = script({
      main: [call("call_agent", { name: "memory", task: "Flags?" }), "Done."],
      memory: [
        call("search_memory", { query: "build flag" }),
        call("update_memory", { text: "Okapis are shy.", source: "x" }),
        "Use --zebra.",
      ],
    });
    const agent = await open({ model, memory, memoryAgent: true });
    await agent.run("Go.");
    assert.match(resultOf(agent, "memory.1.1"), /--zebra/);
    assert.match((await memory.search("okapi"))[0]?.text ?? resultOf(agent, "memory.2.1"), /^Okapis/);
    assert.equal(agent.spent.calls, model.asked.length);
    assert.ok(!agent.context("memory").tools!.some(({ name }) => /shell|file|agent/.test(name)));
    await agent.close();
    await memory.close();
  });

  it("takes tools away by each switch", async () => {
    const names = async (options) => (await open({ model: script({}), ...options })).tools();
    const all = await names({});
    const switches = {
      subAgents: "create_agent",
      ensembles: "run_ensemble",
      synthesis: "create_tool",
      memory: "search_memory",
    };
    for (const [option, tool] of Object.entries(switches)) {
      const left = await names({ [option]: false });
      assert.deepEqual(
        Object.values(switches).filter((name) => all.includes(name) && !left.includes(name)),
        [tool],
      );
    }
  });

  it("offers the whole tree only the built-in tools that are named", async () => {
    const create = call("create_agent", { name: "kid", instruction: "", tools: ["write_file"] });
    const model = script({ main: [together(write("a"), create), "Done."] });
    const agent = await open({ model, builtInTools: ["view_file", "create_agent"], tools: [counter()] });
    assert.deepEqual(
      agent.context().tools!.map(({ name }) => name),
      ["view_file", "read_result", "search_history", "create_agent", "count"],
    );
    await agent.run("Go.");
    assert.deepEqual([existsSync(join(agent.workspace, "a")), agent.agents().length], [false, 1]);
  });

  it("refuses bad options by name", async () => {
    const [model, workspace] = [script({}), folderWith({ file: "" })];
    const faults: [object, RegExp][] = [
      [{ model: undefined }, /needs a model/],
      [{ maxdepth: 1 }, /unknown option maxdepth/],
      [{ budget: { dollars: 1 } }, /unknown option dollars/],
      [{ workspace: join(workspace, "file") }, /not a folder/],
      [{ workspace, dir: join(workspace, "state") }, /dir must be outside/],
      [{ model: { ...model, price: undefined }, budget: { usd: 1 } }, /price of scripted is unknown/],
      [{ confirm: ["shel"] }, /no tool shel,/],
      [{ builtInTools: ["shel"] }, /builtInTools: there is no tool shel,/],
      [{ builtInTools: [], agents: [{ name: "a", instruction: "" }] }, /needs call_agent/],
      [{ tools: [{ ...counter(), name: "shell" }] }, /two tools called shell/],
      [{ agents: [{ name: "a", instruction: "", network: true }] }, /parent lacks: the network/],
      [{ memory: false, memoryAgent: true }, /needs a memory/],
    ];
    for (const [options, message] of faults) await assert.rejects(open({ model, ...options }), message);
    const agent = await createAgent({ model, workspace });
    await assert.rejects(agent.step(), /no task/);
    await assert.rejects(agent.run(" "), /not blank/);
    await assert.rejects(open({ model, dir: agent.dir, workspace: scratch() }), /works in/);
    rmSync(agent.dir, { recursive: true });
  });

  it("reads a script as people save it, and names what is wrong with one", async () => {
    const text = JSON.stringify({ version: 1, agents: { main: [{ text: "Hi." }] } }, null, 2);
    const folder = folderWith({
      good: `\uFEFF${text.replaceAll("\n", "\r\n")}\r\n\r\n`,
      broken: "{",
      odd: '{"version":1}',
    });
    assert.equal((await (await open({ model: scriptedModel(join(folder, "good")) })).run("Go.")).text, "Hi.");
    assert.throws(() => scriptedModel(join(folder, "broken")), /is not JSON/);
    assert.throws(() => scriptedModel(join(folder, "odd")), /agents is missing/);
  });
});
