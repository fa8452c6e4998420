import assert from "node:assert/strict";
import { join } from "node:path";
import { folderWith } from "../support/agents.js";
import { evosage } from "../support/cli.js";
import { startModelServer } from "../support/model-server.js";
import { echoTask } from "./support.js";

const tasks = [{ ...echoTask("a"), solution: "echo a > answer.txt" }, echoTask("b")];
const folder = () => ({ cwd: folderWith({ "tasks.json": JSON.stringify({ version: 1, tasks }) }) });

describe("evosage agent-eval", function () {
  this.timeout(240_000);

  it("stops at its budget and goes on, with scripted replies on loopback", async () => {
    const write = { toolCalls: [{ name: "write_file", input: { path: "answer.txt", text: "a" } }] };
    const server = await startModelServer(({ body }) => (body.messages.at(-1).role === "tool" ? "Done." : write));
    try {
      const words = `agent-eval tasks.json --dir out --variants full --model small --base-url ${server.url}`.split(" ");
      const place = folder();
      const first = await evosage([...words, "--budget", "calls=3"], place);
      assert.equal(first.status, 1);
      assert.match(first.stdout, /success/);
      assert.match(first.stderr, /a, full, try 1: passed\n.*unfinished.*\nevosage: budget: .* go on with: 1\./);
      const last = await evosage([...words, "--budget", "calls=4", "--json"], place);
      const { status, summary } = JSON.parse(last.stdout);
      assert.deepEqual([last.status, status, summary[0].success, server.requests.length], [0, "done", 0.5, 4]);
    } finally {
      await server.close();
    }
  });

  it("refuses with no model named", async () => {
    const { status, stderr } = await evosage(["agent-eval", "--dir", "out", "--budget", "usd=1"], folder());
    assert.equal(status, 1);
    assert.match(stderr, /^evosage: .*needs a model: give --model/);
  });

  it("checks tasks without one", async () => {
    const { status, stdout } = await evosage(["agent-eval", "--check", join(folder().cwd, "tasks.json")]);
    assert.equal(status, 1);
    assert.match(stdout, /^a: sound\nb: It has no solution/);
  });
});
