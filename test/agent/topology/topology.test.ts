import assert from "node:assert/strict";
import { existsSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { call, folderWith, opener, read, resultOf, said, script, statuses, together } from "../../support/agents.js";
import { processesWith } from "../../support/agents.js";
import { eventually } from "../../support/eventually.js";

const create = (name, more = {}) => call("create_agent", { name, instruction: `You are ${name}.`, ...more });
const ask = (name, task = "Work.", wait = true) => call("call_agent", { name, task, wait });

describe("topology", () => {
  const open = opener();

  it("gives a child its own context, model, tools and memory, and continues it", async () => {
    const small = script({ kid: ["First answer.", "Second answer."] }, "small");
    const definition = { model: "small", tools: ["view_file"], memory: "The code is in src." };
    const model = script({
      main: [together(create("kid", definition), ask("kid", "One?")), call("list_agents"), ask("kid", "Two?"), "Done."],
    });
    const agent = await open({ model, models: [small] });
    assert.equal((await agent.run("A secret task.")).status, "done");
    const request = small.requests["kid.2"];
    assert.match(said(request), /You are kid[^]*The code is in src.\n\nYour task:\nOne\?\nFirst answer.\nTwo\?$/);
    assert.doesNotMatch(JSON.stringify(request), /secret task/);
    assert.deepEqual(
      request.tools!.map(({ name }) => name),
      ["view_file", "read_result", "search_history", "send_message"],
    );
    assert.deepEqual([resultOf(agent, "main.1.2"), resultOf(agent, "main.3.1")], ["First answer.", "Second answer."]);
    assert.match(resultOf(agent, "main.2.1"), /"name":"kid".*"model":"small","status":"done"/);
    assert.equal(
      agent.agents().reduce((sum, { spent }) => sum + spent.tokens, 0),
      agent.spent.tokens,
    );
  });

  it("runs children side by side, and wakes a parent with their answers", async () => {
    let arrived = 0;
    const meet = {
      name: "meet",
      description: "",
      parameters: {},
      run: () => (arrived++, eventually(() => arrived === 2, "both")),
    };
    const model = script({
      main: [
        together(create("a"), create("b"), ask("a", "x", false), ask("b", "y", false), call("wait_agents")),
        ask("a", "z", false),
        "Too early.",
        "Done.",
      ],
      a: [call("meet"), "From a.", call("list_files"), call("list_jobs"), "Late."],
      b: [call("meet"), "From b."],
    });
    const agent = await open({ model, tools: [meet] });
    await agent.start("Go.");
    while ((await agent.step()).status === "working");
    assert.match(said(model.requests["main.2"]), /a: done\nb: done\n(\[[ab] has ended: done\] From [ab].\n?){2}/);
    assert.match(said(model.requests["main.4"]), /Too early.\n\[a has ended: done\] Late/);
    assert.equal((await agent.run()).text, "Done.");
  });

  it("ends a wait at a message, and terminates a child with its child and their processes", async () => {
    const sleeper = `sleep 1000.${process.pid}`;
    const model = script({
      main: [
        together(create("kid"), ask("kid", "x", false), call("wait_agents")),
        call("terminate_agent", { name: "kid" }),
        "Done.",
      ],
      kid: [
        together(
          create("grandkid"),
          ask("grandkid", "x", false),
          call("seen"),
          call("send_message", { to: "main", text: "Lost." }),
          call("wait_agents"),
        ),
      ],
      grandkid: [together(call("send_message", { to: "main", text: "Hi" }), call("shell", { command: sleeper }))],
    });
    const seen = {
      name: "seen",
      description: "",
      parameters: {},
      run: () => eventually(() => processesWith(sleeper).length, "a sleep"),
    };
    const agent = await open({ model, tools: [seen] });
    await agent.run("Go.");
    assert.deepEqual(statuses(agent), { main: "done", kid: "cancelled", grandkid: "cancelled" });
    assert.match(said(model.requests["main.2"]), /\[From kid\] Lost/);
    assert.match(resultOf(agent, "grandkid.1.1"), /cannot reach main/);
    assert.equal(resultOf(agent, "grandkid.1.2"), "Cancelled while it ran.");
    await eventually(() => processesWith(sleeper).length === 0, "no process");
  });

  it("lets a person cancel the whole tree while it runs", async () => {
    const sleeper = `sleep 1001.${process.pid}`;
    const model = script({ main: [together(create("kid"), ask("kid"))], kid: [call("shell", { command: sleeper })] });
    const agent = await open({ model });
    const running = agent.run("Go.");
    await eventually(() => processesWith(sleeper).length, "a sleep");
    await agent.cancel();
    assert.equal((await running).status, "cancelled");
    assert.deepEqual(statuses(agent), { main: "cancelled", kid: "cancelled" });
    await eventually(() => processesWith(sleeper).length === 0, "no process");
  });

  it("gives no descendant a right that its parent lacks", async () => {
    const shared = realpathSync(folderWith({ note: "kept" }));
    const tools = ["create_agent", "call_agent", "shell", "restore_workspace"];
    const greedy = [
      { write: true },
      { network: true },
      { tools: ["write_file"] },
      { mounts: [{ path: shared, write: true }] },
      { model: "dear" },
    ];
    const model = script({
      main: [together(create("kid", { write: false, tools }), ask("kid")), "Done."],
      kid: [
        together(...greedy.map((more) => create("greedy", more)), create("plain"), ask("plain"), ask("main")),
        "ok",
      ],
      plain: [
        together(
          call("shell", { command: `cat ${shared}/note; echo x > new; echo x > ${shared}/note` }),
          call("write_file", { path: "new", text: "" }),
          call("restore_workspace", { name: "any" }),
        ),
        "ok",
      ],
    });
    const agent = await open({ model, mounts: [{ path: shared, write: true }] });
    await agent.run("Go.");
    assert.deepEqual(Object.keys(statuses(agent)), ["main", "kid", "plain"]);
    for (const n of [1, 2, 3, 4, 5]) assert.match(resultOf(agent, `kid.1.${n}`), /parent lacks|not allowed/);
    assert.match(resultOf(agent, "kid.1.8"), /no sub-agent main/);
    assert.match(resultOf(agent, "plain.1.1"), /kept/);
    assert.match(resultOf(agent, "plain.1.3"), /read-only/);
    assert.deepEqual([existsSync(join(agent.workspace, "new")), read(shared, "note")], [false, "kept"]);
  });

  /** Every agent starts a process and two children, for ever. */
  function runaway(sleeper: string) {
    const model = { name: "runaway", calls: 0, complete };
    async function complete(_, { label }) {
      const [id, turn] = label.split(".");
      const names = [`${id}-a`, `${id}-b`];
      const { calls } = together(
        call("shell", { command: sleeper, seconds: 0 }),
        ...names.flatMap((name) => [create(name), ask(name, "x", false)]),
        call("wait_agents"),
      );
      const toolCalls = turn === "1" ? calls.map((one, i) => ({ ...one, id: `c${i}` })) : [];
      model.calls++;
      return { outcome: "complete", message: { role: "assistant", text: "ok", toolCalls }, usage: null };
    }
    return model;
  }

  it("stops runaway spawning at the budget, and leaves no process", async () => {
    const sleeper = `sleep 1002.${process.pid}`;
    const model = runaway(sleeper);
    const agent = await open({ model, budget: { calls: 9 }, maxDepth: 15, maxAgents: 1000 });
    assert.equal((await agent.run("Go.")).status, "budget");
    assert.equal(model.calls, 9);
    assert.ok(agent.calls().filter(({ result }) => /as job/.test(result ?? "")).length >= 4);
    await eventually(() => processesWith(sleeper).length === 0, "no process");
  });

  it("stops it at the depth, and at the number of agents", async () => {
    for (const [limit, size] of [
      [{ maxDepth: 2 }, 7],
      [{ maxAgents: 4 }, 4],
    ] as const) {
      const agent = await open({ model: runaway("true"), ...limit });
      assert.equal((await agent.run("Go.")).status, "done");
      assert.equal(agent.agents().length, size);
    }
  });
});
