// Whole runs and agents, against a loopback server that fails as the providers do. The replies are scripted.
import assert from "node:assert/strict";
import { call, opener } from "../support/agents.js";
import { type ModelServer, startModelServer } from "../support/model-server.js";
import * as wire from "../support/model-wire.js";
import { adding } from "../support/scripted.js";
import { closeRuns, curveTask, start } from "../support/tasks.js";

/** An MCP server whose one tool takes either of two forms, and returns what it was given. */
const FINDER = `require("readline").createInterface(process.stdin).on("line", (line) => {
  const { id, method, params } = JSON.parse(line);
  const form = (name, type) => ({ properties: { [name]: { type } }, required: [name] });
  const inputSchema = { type: "object", oneOf: [form("id", "integer"), form("url", "string")] };
  const result = {
    initialize: { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: "f", version: "1" } },
    "tools/list": { tools: [{ name: "find", inputSchema }] },
    "tools/call": { content: [{ type: "text", text: JSON.stringify(params?.arguments) }] },
  }[method];
  if (result) console.log(JSON.stringify({ jsonrpc: "2.0", id, result }));
});`;

describe("runs and agents on each provider (scripted replies)", function () {
  this.timeout(180_000);
  const open = opener();
  let server: ModelServer;
  beforeEach(async () => (server = await startModelServer()));
  afterEach(() => closeRuns().then(() => server.close()));
  const at = (name: string) => ({ name, baseURL: server.url, apiKey: "key", price: { input: 0, output: 0 } });
  const using = (name: string, input = {}) => ({ toolCalls: call(name, input).calls });

  it("stop at Anthropic's cap on spending without asking again, and go on once it is raised", async () => {
    const details = { error_code: "enforced_spend_limit_reached" };
    const error = { type: "rate_limit_error", message: "You have reached your limit.", details };
    server.script = [{ status: 429, body: { type: "error", error } }];
    const model = at("anthropic:m");
    const [run, agent] = [await start(curveTask(), { model, batch: 1 }), await open({ model })];
    await assert.rejects(run.step(), /reached your limit/);
    assert.equal((await agent.run("Go.")).status, "failed");
    assert.deepEqual([server.requests.length, run.candidates().length], [2, 1]);

    server.script = [adding(1)];
    await run.step();
    assert.equal(run.candidates()[1].status, "ok");
  });

  it("go on after Anthropic's blank text block, also when reopened", async () => {
    const content = [
      { type: "text", text: "" },
      { type: "tool_use", id: "c1", name: "list_agents", input: {} },
    ];
    server.script = ({ body }, index) => {
      if (body.messages.some((message) => message.content.some(({ text }) => text === ""))) {
        return { status: 400, text: "messages: text content blocks must be non-empty" };
      }
      return index === 0 ? { body: { ...wire.anthropic({}, "m").whole, content } } : `Answer ${index}.`;
    };
    const first = await open({ model: at("anthropic:m") });
    assert.equal((await first.run("Look.")).text, "Answer 1.");
    await first.close();
    const second = await open({ model: at("anthropic:m"), dir: first.dir });
    assert.equal((await second.run("Look further.")).text, "Answer 2.");
  });

  it("use an MCP tool with alternatives at the top of its schema, which Anthropic refuses", async () => {
    const turns = [using("attach_mcp", { server: "pages" }), using("pages__find", { id: "7" }), "Found."];
    server.script = ({ body }, index) =>
      body.tools.some(({ input_schema }) => input_schema.oneOf)
        ? { status: 400, text: "input_schema does not support oneOf, allOf, or anyOf at the top level" }
        : turns[index];
    const mcp = { pages: { command: "node", args: ["-e", FINDER] } };
    const agent = await open({ model: at("anthropic:m"), toolkits: undefined, mcp });
    assert.equal((await agent.run("Find page 7.")).text, "Found.");
    assert.equal(agent.calls()[1].result, '{"id":7}');
  });

  it("work on a model of OpenAI's that refuses to be asked for reasoning", async () => {
    server.script = ({ body }) =>
      body.include ? { status: 400, text: "Encrypted content is not supported with this model." } : adding(1);
    const run = await (await start(curveTask(), { model: at("openai:gpt-4.1"), batch: 1 })).step();
    assert.equal(run.candidates()[1].status, "ok");
  });

  it("lose no proposal of a batch to Ollama's queue", async () => {
    let [waiting, most] = [0, 0];
    server.script = async (_, index) => {
      most = Math.max(most, ++waiting);
      await new Promise((resolve) => setTimeout(resolve, 10));
      waiting--;
      return { text: adding(index + 1), usage: { input: 3000, output: 20 } };
    };
    const run = await (await start(curveTask(), { model: at("ollama:qwen3"), batch: 8 })).step();
    assert.deepEqual([most, run.candidates().filter(({ status }) => status === "ok").length], [1, 9]);
  });

  it("say how to widen Ollama's context when an agent's first request overflows it, and run no call", async () => {
    // Depending on its version, Ollama cuts a prompt to the whole context or to half of it.
    for (const input of [4096, 2050]) {
      server.script = [{ ...using("list_agents"), usage: { input, output: 20 } }];
      const agent = await open({ model: at("ollama:qwen3"), instruction: "Mind every detail. ".repeat(1200) });
      const { status, text } = await agent.run("Look.");
      assert.deepEqual([status, agent.calls().length], ["failed", 0]);
      assert.match(text, /OLLAMA_CONTEXT_LENGTH=32768/);
    }
  });
});
