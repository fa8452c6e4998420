import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { ModelError } from "../../../lib/models/model.js";
import { call, folderWith, opener, read, resultOf, said, script, together } from "../../support/agents.js";
import { scratch } from "../../support/scratch.js";

const look = (path = ".") => call("list_files", { path });
const replying = (outcome, text = "") => ({
  name: outcome,
  complete: async () => ({ outcome, message: { role: "assistant", text }, usage: null }),
});

describe("long results and recovery", () => {
  const open = opener();

  it("shortens a long result before it is sent, and finds the rest again", async () => {
    const model = script({
      main: [
        call("shell", { command: "seq 20000" }),
        together(
          call("read_result", { id: "main.1.1", find: "12345" }),
          call("read_result", { id: "main.1.1", offset: 48888 }),
          call("search_history", { find: "15432" }),
          call("search_history", { find: "(.*" }),
        ),
        call("call_agent", { name: "kid", task: "x" }),
        "Done.",
      ],
      kid: [call("read_result", { id: "main.1.1" }), "No."],
    });
    const agent = await open({ model, maxResult: 1000, agents: [{ name: "kid", instruction: "" }] });
    await agent.run("Go.");
    const shown = model.requests["main.2"].messages.at(-1)!.text;
    assert.ok(shown.length < 1200);
    assert.match(shown, /^1\n2\n[^]*under the id main\.1\.1[^]*\n20000\n/);
    // The numbers below 10,000 take 48,888 characters, and each one after them six.
    assert.match(resultOf(agent, "main.2.1"), new RegExp(`^at ${48888 + 6 * 2345}: [^]*12344\n12345\n12346`));
    assert.match(resultOf(agent, "main.2.2"), /:\n10000\n10001\n/);
    assert.match(resultOf(agent, "main.2.3"), /^result main\.1\.1, [^]*15433/);
    assert.equal(resultOf(agent, "main.2.4"), "Not found.");
    assert.match(resultOf(agent, "kid.1.1"), /no result with the id/);
  });

  it("warns of a repeated call or cycle, and then ends as stuck", async () => {
    for (const cycle of [[look()], [look(), look("./")]]) {
      const model = script({ main: Array(20).fill(cycle).flat() });
      const agent = await open({ model });
      assert.equal((await agent.run("Go.")).status, "stuck");
      assert.equal(model.asked.length, 6 * cycle.length);
      assert.doesNotMatch(said(model.requests[`main.${3 * cycle.length}`]), /same result/);
      assert.match(said(model.requests[`main.${3 * cycle.length + 1}`]), /3 times, with the same result/);
    }
  });

  it("does not take a call with new results for a loop", async () => {
    let count = 0;
    const tools = [{ name: "next", description: "", parameters: {}, run: () => count++ }];
    const agent = await open({ model: script({ main: [...Array(8).fill(call("next")), "Done."] }), tools });
    assert.equal((await agent.run("Go.")).status, "done");
  });

  it("hands a stuck agent to the fallback, with its record as text", async () => {
    const fallback = script({ main: [...Array(6).fill("unused"), "Solved."] }, "strong");
    const agent = await open({ model: script({ main: Array(20).fill(look()) }), fallback });
    assert.equal((await agent.run("The task.")).text, "Solved.");
    assert.ok(fallback.requests["main.7"].messages.every(({ role }) => role === "user"));
    assert.match(said(fallback.requests["main.7"]), /The task[^]*You called list_files[^]*taking over/);
  });

  it("lets an agent choose a stronger model", async () => {
    const model = script({ main: [call("switch_model", { model: "strong", reason: "Too hard." })] });
    const agent = await open({ model, models: [script({ main: ["unused", "Solved."] }, "strong")] });
    assert.equal((await agent.run("Go.")).text, "Solved.");
  });

  it("names each other ending, and takes no refusal to another model", async () => {
    const statusWith = async (options) => (await (await open(options)).run("Go.")).status;
    assert.equal(await statusWith({ model: replying("refused"), fallback: replying("complete", "ok") }), "refused");
    assert.equal(await statusWith({ model: replying("cut-off", "Half") }), "unusable");
    assert.equal(await statusWith({ model: replying("complete") }), "unusable");
    const [dir, model] = [scratch(), script({ main: [look(), "Done."] })];
    assert.equal(await statusWith({ model, dir, maxTurns: 1 }), "turn-limit");
    assert.equal(await statusWith({ model, dir }), "turn-limit");
    assert.equal(await statusWith({ model, dir, maxTurns: 2 }), "done");
  });

  it("tries a model again, pauses if it must, and goes on", async () => {
    const faults = [new ModelError("server", "busy", 0), new ModelError("auth", "bad key")];
    const inner = script({ main: ["Done."] });
    const complete = (request, options) =>
      faults.length ? Promise.reject(faults.shift()) : inner.complete(request, options);
    const agent = await open({ model: { ...inner, complete } });
    const { status, text } = await agent.run("Go.");
    assert.deepEqual([status, text], ["failed", "bad key"]);
    assert.equal((await agent.run("Go.")).status, "done");
    assert.equal(said(inner.requests["main.1"]), "Go.");
  });

  it("keeps the task whole when it is the tools that a model has no room for", async () => {
    const [dir, task] = [scratch(), "Mend the parser in parse.c, and leave its tests as they are."];
    const small = { name: "m", complete: () => Promise.reject(new ModelError("too-long", "No room.")) };
    const { status, text, spent } = await (await open({ model: small, dir })).run(task);
    assert.deepEqual([status, spent.calls], ["failed", 1]);
    assert.match(text, /^No room.*builtInTools/);
    const model = script({ main: ["Done."] }, "m");
    await (await open({ model, dir })).run(task);
    assert.equal(said(model.requests["main.1"]), task);
  });

  it("goes back to a snapshot, and can undo that too", async () => {
    const workspace = folderWith({ a: "good", b: "there" });
    const restore = (name) => call("restore_workspace", { name });
    const wreck = call("shell", { command: "echo -n bad > a; rm b; mkdir c; touch c/d" });
    const model = script({
      main: [together(call("snapshot_workspace", { name: "s" }), wreck, restore("s")), restore("before-main.1.3")],
    });
    const agent = await open({ model, workspace });
    await agent.start("Go.");
    await agent.step();
    assert.deepEqual([readdirSync(workspace), read(workspace, "a")], [["a", "b"], "good"]);
    await agent.step();
    assert.deepEqual([readdirSync(workspace), read(workspace, "a")], [["a", "c"], "bad"]);
  });
});
