import assert from "node:assert/strict";
import { readFileSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { replaceAll } from "../../../lib/agent/toolkits/files.js";
import { call, opener, read, resultOf, script, together } from "../../support/agents.js";
import { equip, folder } from "./support.js";

describe("an agent's edits", () => {
  const open = opener();
  let kit: ReturnType<typeof equip>;
  let dir: string;
  const put = (content) => writeFileSync(join(kit.workspace, "a"), content);
  const write = (text, more = {}) => kit.use("write_file", { path: "a", text }, more);
  const view = (more = {}) => kit.use("view_file", { path: "a" }, more);
  beforeEach(() => (kit = equip({ dir: (dir = folder()) })));
  afterEach(() => kit.toolset.close());

  it("are refused for a file that changed since that agent read it, also after a reopening", async () => {
    put("base\n");
    await view();
    await view({ agentId: "other" });
    await write("base\nother\n", { agentId: "other" });
    await kit.toolset.close();
    kit = equip({ dir, workspace: kit.workspace });
    await assert.rejects(write("base\nmain\n"), /changed since you read it/);
    await assert.rejects(kit.use("replace_in_file", { path: "./a", old: "base", new: "" }), /changed since you read/);
    assert.equal(read(kit.workspace, "a"), "base\nother\n");
    await view();
    await kit.use("replace_in_file", { path: "a", old: "base", new: "main" });
    await write("main\nother\nmore\n");
    assert.equal(read(kit.workspace, "a"), "main\nother\nmore\n");
  });

  it("do not replace an unread file that is newer than the agent (scripted model)", async () => {
    const later = Date.now() / 1000 + 3600;
    put("theirs");
    utimesSync(join(kit.workspace, "a"), later, later);
    const model = script({ main: [call("write_file", { path: "a", text: "mine" }), "."] });
    const agent = await open({ model, workspace: kit.workspace });
    await agent.run("Go.");
    assert.match(resultOf(agent, "main.1.1"), /changed since you began/);
    assert.equal(read(kit.workspace, "a"), "theirs");
  });

  it("keep the byte order mark and CRLF of a file that is written whole", async () => {
    put("\uFEFFa\r\nb\r\n");
    await write("a\nc\n");
    assert.equal(read(kit.workspace, "a"), "\uFEFFa\r\nc\r\n");
  });

  it("match any line ends, and keep those of each line", () => {
    assert.equal(replaceAll("a\nb\r\nc\rd", "a\r\nb\nc", "A\nB\nC\nE").text, "A\nB\r\nC\rE\rd");
    const ends = fc.array(fc.constantFrom("\n", "\r\n", "\r"), { minLength: 1, maxLength: 8 });
    const property = fc.property(ends, fc.nat(), fc.nat(), (ends, a, b) => {
      const [from, to] = [a % ends.length, b % ends.length].sort();
      const before = ends.map((_, row) => `line${row}`);
      const after = before.map((line, row) => (from <= row && row <= to ? line.toUpperCase() : line));
      const [old, fresh] = [before, after].map((lines) => lines.slice(from, to + 1).join("\n"));
      const [text, wanted] = [before, after].map((lines) => lines.map((line, row) => line + ends[row]).join(""));
      assert.deepEqual(replaceAll(text, old, fresh), { text: wanted, lines: [from + 1] });
    });
    fc.assert(property, { seed: 1 });
  });

  it("say so of text that is not UTF-8, and never write it back (scripted model)", async () => {
    const latin = Buffer.from("caf\xe9\n", "latin1");
    put(latin);
    const turn = together(
      call("view_file", { path: "a" }),
      call("search_files", { pattern: "caf" }),
      call("shell", { command: "cat a" }),
      call("write_file", { path: "a", text: "caf\uFFFD!\n" }),
    );
    const agent = await open({ model: script({ main: [turn, "."] }), workspace: kit.workspace });
    await agent.run("Go.");
    const told = agent.context().messages.filter(({ role, text }) => role === "tool" && text.includes("not UTF-8"));
    assert.equal(told.length, 4);
    assert.deepEqual(readFileSync(join(kit.workspace, "a")), latin);
  });
});
