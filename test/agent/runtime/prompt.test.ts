import assert from "node:assert/strict";
import { join } from "node:path";
import { openMemory } from "../../../lib/memory/memory.js";
import { call, folderWith, opener, resultOf, said, script, together } from "../../support/agents.js";
import { scratch } from "../../support/scratch.js";

const via = (name, input) => call("call_tool", { name, input });
const frame = ({ system, tools }: any) => JSON.stringify([system, tools]);
const skill = (name, body = "") => `---\nname: ${name}\ndescription: About ${name}.\n---\n${body}`;

describe("an agent's requests", () => {
  const open = opener();

  it("start within 8,000 characters that name every tool, however large the library", async () => {
    const names = Array.from({ length: 300 }, (_, i) => `skill-number-${i}`);
    const skills = folderWith(Object.fromEntries(names.map((name) => [`${name}/SKILL.md`, skill(name)])));
    const agent = await open({ model: script({}), toolkits: true, skills });
    await agent.start("Go.");
    const request = JSON.stringify(agent.context());
    assert.ok(request.length <= 8000, `${request.length} characters`);
    for (const name of [...agent.tools(), "gdb", "skill-number-0"]) assert.ok(request.includes(name), name);
    assert.ok(agent.tools().length > 30);
  });

  it("reach a deferred tool as if it were called by name, and keep their prefix", async () => {
    const model = script({
      main: [
        call("read_tool", { name: "create_agent" }),
        together(via("create_agent", '{"name":"a","instruction":"Be A."}'), via("no_such", {})),
        call("create_agent", { name: "b", instruction: "Be B." }),
        together(via("call_agent", { name: "a", task: "x" }), via("call_agent", { name: "b", task: "y" })),
        "Done.",
      ],
      ...{ a: ["A."], b: ["B."] },
    });
    const agent = await open({ model, confirm: ["call_agent"] });
    assert.equal((await agent.run("Go.")).status, "needs-approval");
    assert.deepEqual(agent.pending[0].input, { name: "a", task: "x" });
    await agent.approve();
    await agent.run();
    assert.match(resultOf(agent, "main.1.1"), /Defines a sub-agent[^]*"instruction"/);
    assert.match(resultOf(agent, "main.2.2"), /no tool no_such/);
    assert.deepEqual([resultOf(agent, "main.4.1"), resultOf(agent, "main.4.2")], ["A.", "B."]);
    assert.equal(frame(model.requests["main.5"]), frame(model.requests["main.1"]));
    assert.equal(frame(model.requests["a.1"]), frame(model.requests["b.1"]));
    assert.match(said(model.requests["b.1"]), /Be B\.[^]*y$/);
  });

  it("give a read-only agent no way to write through call_tool", async () => {
    const model = script({ main: [via("update_memory", { text: "x" }), "Done."] });
    const agent = await open({ model, write: false });
    await agent.run("Go.");
    assert.match(resultOf(agent, "main.1.1"), /You are read-only/);
    assert.doesNotMatch(model.requests["main.1"].system!, /update_memory/);
  });

  it("page a file and a skill by whole lines", async () => {
    const lines = Array.from({ length: 300 }, (_, i) => `<${i} ${"word ".repeat(i === 7 ? 600 : 12)}>`);
    const workspace = folderWith({ file: lines.join("\n") });
    const skills = folderWith({ "long/SKILL.md": skill("long", lines.join("\n")) });
    for (const [name, input] of Object.entries({ view_file: { path: "file" }, read_tool: { name: "long" } })) {
      const pages: string[] = [];
      const complete = async ({ messages }) => {
        if (messages.length > 1) pages.push(messages.at(-1).text);
        const from = pages.length ? Number(/from: (\d+)/.exec(pages.at(-1)!)?.[1]) : 1;
        const toolCalls = from ? [{ id: `c${from}`, name, input: { ...input, from } }] : [];
        return { outcome: "complete", message: { role: "assistant", text: "Read.", toolCalls }, usage: null };
      };
      await (await open({ model: { name: "pager", complete }, budget: {}, workspace, skills })).run("Go.");
      assert.deepEqual([pages.length, pages.join("\n").match(/<.*>/g)], [3, lines]);
    }
  });

  it("hold no colour codes of a command", async () => {
    const model = script({ main: [call("shell", { command: String.raw`printf '\e[1;31mFAILED\e[0m a[0]'` }), "."] });
    const agent = await open({ model });
    await agent.run("Go.");
    assert.match(resultOf(agent, "main.1.1"), /^FAILED a\[0\]\n/);
  });

  it("are not made for a note, which is one fact", async () => {
    const model = script({ main: [via("update_memory", { text: "Okapis are shy. They eat leaves." }), "Done."] });
    const memory = await openMemory({ path: join(scratch(), "m.db"), model });
    const agent = await open({ model, memory });
    await agent.run("Go.");
    assert.deepEqual([(await memory.facts()).length, model.asked], [1, ["main.1", "main.2"]]);
    await agent.close();
    await memory.close();
  });
});
