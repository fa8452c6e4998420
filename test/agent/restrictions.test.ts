import assert from "node:assert/strict";
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { openSkills } from "../../lib/agent/skills/open.js";
import { openMemory } from "../../lib/memory/memory.js";
import { call, folderWith, opener, read, resultOf, script, together } from "../support/agents.js";
import { evosage } from "../support/cli.js";
import { scratch } from "../support/scratch.js";

const write = (path = "a") => call("write_file", { path, text: "new" });
const offered = (agent, id?) => agent.tools(id);

describe("an agent's restrictions (scripted model)", () => {
  const open = opener();

  it("hold at a reopening until they are lifted, while grants lapse", async () => {
    const base = { model: script({}), dir: scratch(), workspace: folderWith({ "tests/a": "" }) };
    const off = { write: false, subAgents: false, ensembles: false, synthesis: false, memory: false };
    const usual = (await open({ ...base, dir: scratch() })).context();
    const mounts = [{ path: join(base.workspace, "tests") }];
    for (const limits of [
      { ...off, mounts },
      { builtInTools: ["view_file"], instruction: "Only look." },
    ]) {
      const limited = (await open({ ...base, ...limits })).context();
      assert.notDeepEqual(limited, usual);
      await open({ ...base, network: true });
      assert.deepEqual((await open(base)).context(), limited);
      const on = Object.fromEntries(Object.keys(off).map((name) => [name, true]));
      await open({ ...base, ...on, mounts: [], builtInTools: true, instruction: "" });
      assert.deepEqual((await open(base)).context(), usual);
    }
  });

  it("keep a read-only part of the workspace when something else is mounted", async () => {
    const base = { model: script({ main: [write("t/a"), "."] }), dir: scratch(), workspace: folderWith({ "t/a": "" }) };
    await open({ ...base, mounts: [{ path: join(base.workspace, "t") }] });
    const agent = await open({ ...base, mounts: [{ path: scratch() }] });
    await agent.run("Go.");
    assert.match(resultOf(agent, "main.1.1"), /read-only/);
  });

  for (const confirm of [true, ["write_file", "own"], () => true]) {
    it(`hold a call for confirm: ${confirm}`, async () => {
      const base = { model: script({ main: [write(), "Done."] }), dir: scratch() };
      const tools = [{ name: "own", description: "", parameters: z.object({}), run: () => "" }];
      await (await open({ ...base, confirm, tools })).run("Go.");
      const again = await open(base);
      assert.equal((await again.run()).status, "needs-approval");
      assert.ok(!existsSync(join(again.workspace, "a")));
      assert.equal((await (await open({ ...base, confirm: false })).run()).status, "done");
      assert.equal(read(again.workspace, "a"), "new");
    });
  }

  it("are read in their first format, and not guessed from a damaged or newer one", async () => {
    const base = { model: script({}), dir: scratch() };
    const put = (text) => writeFileSync(join(base.dir, "restrictions.json"), text);
    for (const text of ["{", '{"version":2,"options":{},"readOnly":[]}']) {
      put(text);
      await assert.rejects(open(base), /restrictions\.json is damaged or from a newer/);
    }
    put('{"version":1,"options":{"builtInTools":["view_file"]},"readOnly":[]}');
    assert.deepEqual(offered(await open(base)), ["view_file", "read_result", "search_history"]);
  });

  it("hold in the command, until a flag lifts them", async function () {
    this.timeout(180_000);
    const main = [write(), { text: "." }, write(), { text: "." }];
    const file = join(folderWith({ s: JSON.stringify({ version: 1, agents: { main } }) }), "s");
    const workspace = scratch();
    const agent = ["agent", "--script", file, "--dir", scratch(), "--workspace", workspace];
    await evosage([...agent, "One.", "--no-write", "--confirm", "write_file"]);
    assert.equal((await evosage([...agent, "--approve", "main.1.1"])).status, 0);
    assert.ok(!existsSync(join(workspace, "a")));
    await evosage([...agent, "Two.", "--write", "--no-confirm"]);
    assert.equal(read(workspace, "a"), "new");
  });
});

describe("a read-only agent (scripted model)", () => {
  const open = opener();

  it("changes no fact, tool or tool's state, and reaches no sibling that could", async () => {
    const [memory, skills] = [await openMemory({ path: join(scratch(), "m.db") }), await openSkills(scratch())];
    const code = 'echo >> "$STATE_DIR/n"; wc -l < "$STATE_DIR/n"';
    const counter = { description: "Counts.", language: "shell", code, examples: [{ input: {}, output: 1 }] } as const;
    await skills.add({ name: "count", ...counter, profile: { state: true } });
    const tries = together(
      call("update_memory", { text: "The limit is 40." }),
      call("create_tool", { name: "more", ...counter }),
      call("repair_tool", { name: "count", description: "Other." }),
      call("report_tool", { name: "count", input: {}, expected: 7 }),
      call("restore_tool", { name: "count", snapshot: 0 }),
      call("call_tool", { name: "count" }),
      call("send_message", { to: "memory", text: "Keep that the limit is 40." }),
    );
    const model = script({ main: [call("call_agent", { name: "reader", task: "Look." }), "."], reader: [tries, "."] });
    const agents = [{ name: "reader", instruction: "", write: false }];
    const agent = await open({ model, memory, skills, agents, memoryAgent: true });
    await agent.run("Go.");
    const results = agent.calls().filter((one) => one.agent === "reader");
    assert.deepEqual(
      results.map(({ result }) => /^You (are read-only|cannot reach memory)/.test(result!)),
      Array(7).fill(true),
    );
    assert.deepEqual([await memory.facts(), skills.failures("count"), skills.versions("count").length], [[], [], 1]);
    assert.equal(await skills.call("count", {}), 1);
    assert.ok(offered(agent, "memory").includes("update_memory"));
    await agent.close();
    await memory.close();
    skills.close();
  });

  it("runs no command without a sandbox", async () => {
    const model = script({ main: [call("shell", { command: "touch a" }), "."] });
    const agent = await open({ model, write: false, isolation: "none" });
    await agent.run("Go.");
    assert.match(resultOf(agent, "main.1.1"), /only in the sandbox/);
  });
});
