// The replies here are scripted. They prove the plumbing, never a model's quality.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { createAgent } from "../../../lib/agent/create.js";
import { openSkills } from "../../../lib/agent/skills/open.js";
import { startModelServer } from "../../support/model-server.js";
import { equip, folder } from "../toolkits/support.js";
import { double, tally } from "./support.js";

const fenced = (code) => `Here it is.\n\`\`\`ts\n${code}\n\`\`\`\nCall it so:\n\`\`\`\nrun()\n\`\`\``;
const SQUARE = "export const run = ({ n }) => n * n;";

describe("tool synthesis", () => {
  let kit: ReturnType<typeof equip>;
  beforeEach(() => (kit = equip()));
  afterEach(() => kit.toolset.close());
  const { code: _, ...described } = double;

  it("has the code written from a description, and rewritten from why it was refused", async () => {
    kit.answers.push(fenced("export const run = ({ n }) => n + 1;"), fenced(double.code));
    assert.match(await kit.use("create_tool", described), /admitted as version 1/);
    assert.match(kit.prompts[0], /Doubles a number[^]*\{"input":\{"n":2\},"output":4\}/);
    assert.match(kit.prompts[1], /n \+ 1[^]*should be 4, but is 3/);
    assert.equal(await kit.call("double", '{"n": 21}'), "42");
    await assert.rejects(kit.use("create_tool", described), /double exists[^]*repair_tool/);
    assert.match(
      await kit.use("create_tool", double, { callId: "call-1" }),
      /version \d/,
      "a call that is repeated after a kill",
    );
  });

  it("gives up after three attempts, and asks nothing where no code could pass", async () => {
    await assert.rejects(kit.use("create_tool", { ...described, profile: { network: true } }), /needs the network/);
    assert.equal(kit.prompts.length, 0);
    kit.answers.push("I cannot.", "", fenced("export const run = () => 0;"), fenced(double.code));
    await assert.rejects(kit.use("create_tool", described), /should be 4, but is 0\nThe draft is kept/);
    assert.equal(kit.prompts.length, 3);
    assert.match(await kit.use("read_tool", { name: "double" }), /^A draft was refused[^]*=> 0;/);
  });

  it("feeds use and failures to the next version, and to a similar tool", async () => {
    await kit.use("create_tool", { ...double, code: SQUARE });
    await kit.call("double", { n: 7 });
    await kit.use("report_tool", { name: "double", input: { n: 7 }, expected: 14, reason: "It squares." });
    assert.match(await kit.use("search_tools", { query: "doubling" }), /^double \(version 1; calls 1, failures 1\)/);
    kit.answers.push(fenced(double.code), fenced(double.code));
    assert.match(await kit.use("repair_tool", { name: "double" }), /version 2\. Examples passed: 2/);
    assert.match(kit.prompts[0], /called with\n\n\{"n":7\}[^]*It squares\. The right answer is 14[^]*n \* n/);
    await kit.use("create_tool", { ...described, name: "twice" });
    assert.match(kit.prompts[1], /similar tool, double[^]*It squares/);
  });

  it("repairs a wrong example without asking for code, and goes back to a version", async () => {
    await assert.rejects(
      kit.use("create_tool", { ...double, examples: [{ input: { n: 2 }, output: 5 }] }),
      /should be 5/,
    );
    assert.match(await kit.use("repair_tool", { name: "double", examples: double.examples }), /version 1/);
    const wrong = { name: "double", code: double.code, examples: [{ input: { n: 0 }, output: 1 }] };
    await assert.rejects(kit.use("repair_tool", wrong, { agentId: "other" }), /should be 1/);
    // The other agent's refused example does not come into this repair.
    await kit.use("repair_tool", { name: "double", code: SQUARE });
    assert.equal(await kit.call("double", { n: 3 }), "9");
    assert.match(await kit.use("repair_tool", { name: "double", from: 1 }), /version 3/);
    assert.deepEqual([await kit.call("double", { n: 3 }), kit.prompts], ["6", []]);
  });

  it("snapshots and restores a tool's state", async () => {
    await kit.use("create_tool", tally);
    await kit.call("tally", 2);
    assert.equal(await kit.use("snapshot_tool", { name: "tally" }), "Saved as snapshot 1.");
    await kit.call("tally", 5);
    await kit.use("restore_tool", { name: "tally", snapshot: 1 });
    assert.equal(await kit.call("tally", 1), "3");
  });

  it("can be switched off, which leaves the library to be used", async () => {
    const { tools, toolset } = equip({ synthesis: false });
    assert.deepEqual(
      ["create_tool", "repair_tool", "call_tool"].map((name) => tools.has(name)),
      [false, false, true],
    );
    await toolset.close();
  });

  for (const protocol of ["chat", "responses", "anthropic"] as const) {
    it(`through the ${protocol} SDK: a tool is refused, repaired, and reused in a later process`, async () => {
      const call = (name, input) => ({ toolCalls: [{ name, input }] });
      const examples = [4, 1900].map((year) => ({ input: { year }, output: year === 4 }));
      const draft = {
        name: "leap-year",
        description: "Says whether a year is a leap year.",
        language: "python",
        examples,
      };
      const right = "import calendar\ndef run(input):\n    return calendar.isleap(input['year'])";
      const server = await startModelServer([
        call("create_tool", { ...draft, code: "def run(input):\n    return input['year'] % 4 == 0" }),
        call("repair_tool", { name: "leap-year" }),
        `\`\`\`python\n${right}\n\`\`\``,
        "Made.",
        call("search_tools", { query: "leap years" }),
        call("call_tool", { name: "leap-year", input: { year: 2100 } }),
        "It is not.",
      ]);
      try {
        const options = { model: { name: "m", baseURL: server.url, protocol }, skills: folder() };
        const agent = await createAgent({ ...options, dir: folder() });
        const first = await agent.run("Make a tool for leap years.").finally(() => agent.close());
        assert.deepEqual([first.status, first.spent.calls], ["done", 4]);
        const script = `const { createAgent } = await import("${new URL("../../../dist/agent/create.js", import.meta.url)}");
          const agent = await createAgent(${JSON.stringify({ ...options, dir: folder() })});
          console.log((await agent.run("Is 2100 a leap year?")).text); await agent.close();`;
        const later = await promisify(execFile)(process.execPath, ["--input-type=module", "-e", script]);
        assert.equal(later.stdout, "It is not.\n");

        const sent = server.requests.map(({ text }) => text);
        for (const text of [sent[1], sent[2]])
          assert.match(text, /\{"year":1900\}, result should be false, but is true/);
        assert.match(sent[3], /leap-year is admitted as version 1/);
        assert.match(sent[5], /leap-year \(version 1; calls 0/);
        assert.match(sent[6], /\nfalse$/);
        assert.ok(server.requests.every((request) => request.protocol === protocol));
        const skills = await openSkills(options.skills);
        assert.deepEqual(
          skills.versions("leap-year").map(({ tool, origin }) => [tool!.code, origin.by]),
          [[`${right}\n`, "agent"]],
        );
        assert.deepEqual(
          skills.usage("leap-year").map(({ caller, input }) => [caller, input]),
          [["main", { year: 2100 }]],
        );
        skills.close();
      } finally {
        await server.close();
      }
    });
  }
});
