// Runs, agents and memories against a scripted loopback server. The bill is worked out apart from the budget.
import assert from "node:assert/strict";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { calcPrice } from "@pydantic/genai-prices";
import { z } from "zod";
import { defineTool } from "../../lib/agent/tools/tool.js";
import { openMemory } from "../../lib/memory/memory.js";
import { replayModel } from "../../lib/models/replay.js";
import { resolveModel } from "../../lib/models/resolve.js";
import { costOf } from "../../lib/models/budget/spend.js";
import { call, opener, script } from "../support/agents.js";
import { type ModelServer, type Reply, startModelServer } from "../support/model-server.js";
import * as wire from "../support/model-wire.js";
import { adding, scripted } from "../support/scripted.js";
import { closeRuns, curveTask, start, warningsOf } from "../support/tasks.js";

const PROVIDERS = { anthropic: "anthropic", openai: "openai", gemini: "google" };

function billFor(name: string, input_tokens: number, output_tokens: number, cache = {}): number {
  const [provider, id] = name.split(":");
  return calcPrice({ input_tokens, output_tokens, ...cache }, id, { providerId: PROVIDERS[provider] })!.total_price;
}

describe("spending (scripted replies)", () => {
  const open = opener();
  let server: ModelServer;
  beforeEach(async () => (server = await startModelServer()));
  afterEach(() => closeRuns().then(() => server.close()));
  const at = (name: string) => ({ name, baseURL: server.url, apiKey: "key" });
  const price = { input: 15, output: 75 };

  it("prices each model by the list's own tiers", () => {
    const names = [
      "anthropic:claude-haiku-5-5",
      "anthropic:claude-opus-5-5",
      "openai:gpt-5.5",
      "gemini:gemini-2.5-pro",
    ];
    for (const name of names) {
      for (const input of [5000, 100_000, 100_001, 200_000, 200_001, 272_001]) {
        const { usd } = costOf(resolveModel(at(name)), { input, output: 700, cacheRead: 3000 });
        assert.equal(usd.toFixed(9), billFor(name, input, 700, { cache_read_tokens: 3000 }).toFixed(9), name + input);
      }
    }
  });

  /** A server that counts a token for 3.5 characters, keeps to the cap, and with `caches` finds each last prompt again. */
  function billing(name: string, output: number, turn: (index: number, body: any) => Reply, caches = false) {
    const bill = { usd: 0 };
    let last = 0;
    server.script = ({ body }, index) => {
      const input = Math.ceil(JSON.stringify(body).length / 3.5);
      const cap = body.max_tokens ?? body.max_output_tokens;
      const cacheRead = caches && body.tools && last < input ? last : 0;
      const cacheWrite = caches && body.tools ? input - cacheRead : 0;
      const usage = { input, output: Math.min(output, cap), cacheRead, cacheWrite };
      last = input;
      bill.usd += billFor(name, input, usage.output, { cache_read_tokens: cacheRead, cache_write_tokens: cacheWrite });
      return { ...turn(index, body), usage, ...(cap < output && { ending: "cut-off" }) };
    };
    return bill;
  }

  const assertUsed = (bill: { usd: number }, spent: { usd: number }) => {
    assert.ok(bill.usd >= 1.6 && bill.usd <= 2, `billed ${bill.usd}`);
    assert.equal(spent.usd.toFixed(6), bill.usd.toFixed(6));
  };

  for (const [name, caches] of [
    ["anthropic:claude-opus-5-5", true],
    ["anthropic:claude-sonnet-5-5", true],
    ["openai:gpt-5.5", false],
  ] as const) {
    it(`lets a default agent on ${name} spend 80% of $2, and no more than all`, async () => {
      const turn = (index, { tools }) =>
        tools ? { toolCalls: [{ name: "look", input: { index } }] } : { text: "Sum" };
      const bill = billing(name, 600, turn, caches);
      const run = ({ index }) => `A line of page ${index}.\n`.repeat(350);
      const look = defineTool({ name: "look", description: "Reads.", parameters: z.object({ index: z.int() }), run });
      const agent = await open({ model: at(name), tools: [look], toolkits: undefined, budget: { usd: 2 } });
      assert.equal((await agent.run("Read on.")).status, "budget");
      assertUsed(bill, agent.spent);
    });

    it(`lets a default run on ${name} spend 80% of $2, with no candidate cut off`, async () => {
      const bill = billing(name, 6000, (index) => ({ text: adding(index + 1) }));
      const run = await start(curveTask(), { model: at(name), budget: { usd: 2 }, batch: undefined });
      assert.match(await warningsOf(() => run.until({ generation: 1000 })), /budget.* is spent/);
      assertUsed(bill, run.spent);
      assert.deepEqual([...new Set(run.candidates().map(({ status }) => status))], ["ok"]);
    });
  }

  it("stops a run and an agent at $10 when no budget is given, and says so first", async () => {
    const model = { ...at("m"), price, maxTokens: 20_000 };
    server.script = ({ body }, index) => ({
      ...(body.tools ? { toolCalls: [{ name: "list_agents", input: { index } }] } : { text: adding(index + 1) }),
      usage: { input: 100, output: body.max_tokens },
    });
    let run, agent;
    const said = await warningsOf(
      async () => ([run, agent] = [await start(curveTask(), { model }), await open({ model })]),
    );
    assert.deepEqual([said.match(/stops at \$10\./g)?.length, server.requests.length], [2, 0]);
    assert.match(await warningsOf(() => run.until({ generation: 1000 })), /default budget of 10 usd is spent/);
    assert.equal((await agent.run("Go.")).status, "budget");
    for (const { usd } of [run.spent, agent.spent]) assert.ok(usd > 9 && usd <= 10, usd);

    await start(curveTask(), { dir: run.dir, model, budget: {} });
    await run.close();
    const lifted = await (await start(curveTask(), { dir: run.dir, model })).step();
    assert.deepEqual([lifted.budget.limits, lifted.spent.usd > 15], [{}, true]);
  });

  it("limits tokens by default where the price is unknown, and nothing where it is free", async () => {
    const limitsOf = async (options) => (await start(curveTask(), options)).budget.limits;
    await warningsOf(async () => {
      assert.deepEqual(await limitsOf({ model: at("m") }), { tokens: 1_000_000 });
      const ensemble = [at("m"), { ...at("n"), price }];
      assert.deepEqual(await limitsOf({ ensemble }), { tokens: 1_000_000, usd: 10 });
      assert.deepEqual(await limitsOf({ model: at("m"), budget: { usd: undefined } }), { tokens: 1_000_000 });
      assert.deepEqual(await limitsOf({ model: "ollama:qwen3" }), {});
      assert.deepEqual(await limitsOf({ model: replayModel("test/fixtures/formats/recording-1.jsonl") }), {});
    });
  });

  it("pauses every call to a model for as long as its server says, and fails no candidate or agent", async () => {
    const details = [{ "@type": "type.googleapis.com/google.rpc.RetryInfo", retryDelay: "0.15s" }];
    const limited = { status: 429, body: [{ error: { code: 429, status: "RESOURCE_EXHAUSTED", details } }] };
    const times: number[] = [];
    server.script = ({ body }, index) => {
      times.push(Date.now());
      return index < 6 ? limited : body.tools ? "Done." : adding(index + 1);
    };
    const model = { ...at("m"), price };
    const [run, agent] = [await start(curveTask(), { model, batch: 1, budget: {} }), await open({ model, budget: {} })];
    const stepping = run.step();
    while (!run.exchanges()[0] && server.requests.length < 6) await new Promise((resolve) => setTimeout(resolve, 5));
    const [{ status }] = await Promise.all([agent.run("Go."), stepping]);
    assert.deepEqual([status, run.candidates().map((each) => each.status)], ["done", ["ok", "ok"]]);
    assert.equal(times.length, 8);
    // The two come back together, so no three requests lie within one pause.
    for (let index = 2; index < 7; index++) assert.ok(times[index] - times[index - 2] >= 150, String(times));
    assert.equal(run.spent.tokens + agent.spent.tokens, 240);
  });

  it("stops a run, with no candidate blamed, at a rate limit that never lifts", async () => {
    server.script = [{ status: 429, headers: { "retry-after-ms": "1" } }];
    const run = await start(curveTask(), { model: at("m"), batch: 1, budget: {} });
    await assert.rejects(run.step(), /429/);
    assert.deepEqual([run.candidates().length, run.spent.tokens], [1, 0]);
  });

  it("counts the thinking that Gemini reports only in its total", async () => {
    const name = "gemini:gemini-2.5-pro";
    const usage = { prompt_tokens: 500, completion_tokens: 12, total_tokens: 8500 };
    server.script = (_, index) => ({
      status: 200,
      body: { usage, choices: [{ finish_reason: "stop", message: { role: "assistant", content: adding(index + 1) } }] },
    });
    const run = await start(curveTask(), { model: at(name), budget: { usd: 2 } });
    await warningsOf(() => run.until({ generation: 1 }));
    assert.ok(server.requests.length > 1);
    assert.equal(run.spent.usd.toFixed(6), (server.requests.length * billFor(name, 500, 8000)).toFixed(6));
  });

  it("charges nothing for an overload in a stream before any output", async () => {
    const [begun] = wire.anthropic({}, "m").events;
    const overload = { type: "error", error: { type: "overloaded_error", message: "Overloaded" } };
    server.script = [{ events: [begun, overload] }, { text: adding(1) }];
    const name = "anthropic:claude-opus-5-5";
    const run = await (await start(curveTask(), { model: at(name), batch: 1, budget: { usd: 5 } })).step();
    assert.deepEqual([run.spent.calls, run.spent.usd.toFixed(9)], [2, billFor(name, 100, 20).toFixed(9)]);
  });

  it("stops at the first sign of a spend cap", async () => {
    const error = {
      type: "rate_limit_error",
      message: "Capped.",
      details: { error_code: "enforced_spend_limit_reached" },
    };
    server.script = [{ status: 429, body: { type: "error", error } }];
    const model = at("anthropic:claude-opus-5-5");
    const run = await start(curveTask(), { model, concurrency: 1, budget: { usd: 5 } });
    await assert.rejects(run.until({ generation: 100 }), /Capped/);
    assert.ok(server.requests.length <= 2);
    assert.deepEqual([run.candidates().length, server.requests.length > 0], [1, true]);
    const before = server.requests.length;
    const agent = await open({ model, budget: { usd: 5 } });
    assert.deepEqual([(await agent.run("Go.")).status, server.requests.length - before], ["failed", 1]);
    assert.equal(agent.spent.usd, 0);
  });

  it("holds a memory's own model to its budget", async () => {
    const model = scripted(() => '{"facts": []}');
    const memory = await openMemory({ path: ":memory:", model, budget: { calls: 1 } });
    await memory.update({ text: "Ada lives in Oslo." });
    await assert.rejects(memory.update({ text: "The kiln is cold." }), /budget of 1 calls/);
    assert.deepEqual([model.prompts.length, memory.spent.tokens], [1, 110]);
    await memory.close();
    const said = await warningsOf(async () => (await openMemory({ path: ":memory:", model })).close());
    assert.match(said, /stops at 1,000,000 tokens/);
  });

  it("charges a server's embeddings to the agent that causes them, and otherwise to the memory", async () => {
    let requests = 0;
    const embedder = createServer(async (request, response) => {
      const { input } = (await json(request)) as { input: string[] };
      const data = input.map((text, index) => ({ index, embedding: [1, text.length] }));
      requests++;
      response.end(JSON.stringify({ data, usage: { prompt_tokens: 5 } }));
    });
    await new Promise<void>((resolve) => embedder.listen(0, "127.0.0.1", resolve));
    const baseURL = `http://127.0.0.1:${(embedder.address() as AddressInfo).port}/v1`;
    const embeddings = { name: "openai:text-embedding-3-small", baseURL };
    const memory = await openMemory({ path: ":memory:", embeddings, budget: { usd: 1 } });
    try {
      const search = (query) => call("search_memory", { query });
      const model = script({ main: [search("a"), search("b"), "Done."] });
      const agent = await open({ model, memory, budget: { calls: 3 } });
      // The memory is busy for another while the agent asks.
      const [{ status }] = await Promise.all([agent.run("Go."), memory.remember({ text: "Ada lives in Oslo." })]);
      assert.deepEqual([status, model.asked.length, requests, memory.spent.calls], ["budget", 2, 3, 2]);
      for (const [{ usd }, tokens] of [
        [agent.spent, 5],
        [memory.spent, 10],
      ] as const)
        assert.equal(usd.toFixed(12), ((tokens * 0.02) / 1e6).toFixed(12));
      await agent.close();
    } finally {
      await memory.close();
      embedder.close();
    }
  });
});
