// Each server here refuses what the real one is documented, or reported, to refuse. The replies are scripted.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { inspect } from "node:util";
import fc from "fast-check";
import { createAgent } from "../../lib/agent/create.js";
import type { Message } from "../../lib/models/model.js";
import { toolFor } from "../../lib/models/protocols/schema.js";
import { recordModel } from "../../lib/models/recording.js";
import { resolveModel } from "../../lib/models/resolve.js";
import { type ModelServer, startModelServer } from "../support/model-server.js";
import * as wire from "../support/model-wire.js";
import { scratch } from "../support/scratch.js";

const KEY = "sk-made-up-for-this-test";
const messages: Message[] = [{ role: "user", text: "Hello" }];

/** A schema and every schema within it. */
const partsOf = (schema: any): any[] => [
  schema,
  ...[...Object.values(schema.properties ?? {}), ...(schema.anyOf ?? []), schema.items, schema.additionalProperties]
    .filter((part) => typeof part === "object")
    .flatMap(partsOf),
];

describe("what the providers are sent", () => {
  let server: ModelServer;
  beforeEach(async () => (server = await startModelServer()));
  afterEach(() => server.close());

  const settings = (name: string, more = {}) => ({ name, baseURL: server.url, apiKey: KEY, ...more });
  const connect = (name: string, more = {}) => resolveModel(settings(name, more));
  const lastBody = () => server.requests.at(-1)!.body;
  const sent = async (name: string, parameters: Record<string, unknown>) => {
    await connect(name).complete({ messages, tools: [{ name: "t", description: "A tool.", parameters }] });
    const [tool] = lastBody().tools;
    return tool.input_schema ?? tool.parameters ?? tool.function.parameters;
  };

  it("never gives Anthropic back a blank text block, also from a stored turn", async () => {
    const use = { type: "tool_use", id: "c1", name: "t", input: {} };
    for (const text of ["", "\n\n"]) {
      const model = connect("anthropic:m");
      const turn = async (content: object[]) => {
        server.script = [{ body: { ...wire.anthropic({}, "m").whole, content } }];
        return JSON.parse(JSON.stringify((await model.complete({ messages })).message));
      };
      const [calling, silent] = [await turn([{ type: "text", text }, use]), await turn([{ type: "text", text }])];
      const result = { role: "tool", callId: "c1", text: "1" } as const;
      await model.complete({ messages: [...messages, calling, result, silent, ...messages] });
      const types = lastBody().messages.map(({ content }) => content.map(({ type }) => type));
      assert.deepEqual(types, [["text"], ["tool_use"], ["tool_result", "text"]]);
    }
  });

  it("joins the alternatives at the top of a schema into one object", async () => {
    const [id, url, size] = [{ type: "integer" }, { type: "string" }, { type: "number" }];
    const byId = { properties: { id, size }, required: ["id", "size"] };
    const byUrl = { properties: { url, size: url }, required: ["url", "size"] };
    const properties = { id, url, size: { anyOf: [size, url] } };
    for (const name of ["anthropic:m", "openai:m", "gemini:m", "local"]) {
      for (const keyword of ["anyOf", "oneOf", "allOf"]) {
        const schema = await sent(name, { [keyword]: [byId, { $ref: "#/$defs/byUrl" }], $defs: { byUrl } });
        const required = keyword === "allOf" ? ["id", "size", "url"] : ["size"];
        assert.deepEqual([schema.type, schema.properties, schema.required], ["object", properties, required]);
        assert.ok(!(keyword in schema) && schema.description.includes('"required":["id","size"]'));
      }
    }
  });

  it("gives OpenAI and Anthropic the rest of a schema whole, with items for every array", async () => {
    const day = { type: "string", pattern: "\\d", maxLength: 5000 };
    for (const name of ["anthropic:m", "openai:m"]) {
      const { properties } = await sent(name, { type: "object", properties: { day, list: { type: "array" } } });
      assert.deepEqual(properties, { day, list: { type: "array", items: {} } });
    }
  });

  it("tells other servers of patterns and bounds in words, and writes references out", async () => {
    const properties = {
      pattern: { type: "string", description: "A name", pattern: "[\\w.]", maxLength: 5000 },
      count: { type: ["integer", "null"] },
      kind: { const: "tree" },
      tree: { allOf: [{ $ref: "#/$defs/node" }] },
    };
    const node = { type: "object", properties: { children: { type: "array", items: { $ref: "#/$defs/node" } } } };
    assert.deepEqual((await sent("local", { type: "object", properties, $defs: { node } })).properties, {
      pattern: { type: "string", description: 'A name (pattern: "[\\\\w.]", maxLength: 5000)' },
      count: { anyOf: [{ type: "integer" }, { type: "null" }] },
      kind: { type: "string", enum: ["tree"] },
      tree: { type: "object", properties: { children: { type: "array", items: {} } } },
    });
  });

  const GEMINI = ["type", "description", "enum", "properties", "required", "items", "anyOf"];
  for (const [name, known] of [
    ["gemini:m", GEMINI],
    ["llama.cpp", [...GEMINI, "additionalProperties"]],
  ] as const) {
    it(`lets a default agent call a tool on ${name}, which refuses other keywords`, async () => {
      server.script = ({ body }, index) => {
        const keywords = body.tools.flatMap((tool) => partsOf(tool.function.parameters).flatMap(Object.keys));
        const unknown = keywords.find((keyword) => !known.includes(keyword));
        if (unknown) return { status: 400, text: `Unknown name "${unknown}"` };
        return index === 0 ? { toolCalls: [{ name: "search_memory", input: { query: "tea" } }] } : "Nothing.";
      };
      const agent = await createAgent({ model: settings(name), dir: join(scratch(), "agent") });
      try {
        assert.equal((await agent.run("Look.")).text, "Nothing.");
        assert.deepEqual([agent.calls().length, agent.calls()[0].isError ?? false], [1, false]);
      } finally {
        await agent.close();
      }
    });
  }

  it("makes something that Gemini takes of any schema, however odd", () => {
    const { schema } = fc.letrec((tie) => ({
      schema: fc.oneof(
        { maxDepth: 3 },
        fc.constantFrom(true, null, {}, { $ref: "#" }, { $ref: "#/properties/a" }, { $ref: "#/no/where" }),
        fc.record(
          {
            type: fc.constantFrom("string", "object", "array", ["array", "null"]),
            properties: fc.dictionary(fc.constantFrom("a", "type", "enum"), tie("schema"), { maxKeys: 2 }),
            ...{ items: tie("schema"), propertyNames: tie("schema"), enum: fc.constantFrom([1], ["a"]) },
            ...Object.fromEntries(["allOf", "oneOf"].map((key) => [key, fc.array(tie("schema"), { maxLength: 2 })])),
          },
          { requiredKeys: [] },
        ),
      ),
    }));
    const property = fc.property(schema, (given: any) => {
      const tool = toolFor({ provider: "gemini" } as any, { name: "t", description: "", parameters: { ...given } });
      const result = JSON.parse(JSON.stringify(tool.parameters));
      assert.deepEqual([result.type, result.anyOf], ["object", undefined]);
      for (const part of partsOf(result)) {
        assert.ok(Object.keys(part).every((keyword) => GEMINI.includes(keyword)));
        assert.ok(!Array.isArray(part.type) && (part.type !== "array" || part.items));
      }
    });
    fc.assert(property, { seed: 1, numRuns: 300 });
  });

  it("asks OpenAI's models for encrypted reasoning only if they reason, and within their caps", async () => {
    const caps = { "gpt-4.1": 16_384, "gpt-4o-mini": 16_384, "gpt-4-turbo": 4096, "gpt-5-chat-latest": 16_384 };
    for (const [id, cap] of Object.entries({ ...caps, o3: 32_000, "gpt-6-luna": 32_000 })) {
      await connect(`openai:${id}`).complete({ messages });
      const include = id in caps ? undefined : ["reasoning.encrypted_content"];
      assert.deepEqual([lastBody().include, lastBody().max_output_tokens], [include, cap], id);
    }
  });

  it("adds extraBody to a request, but no field that the budget depends on", async () => {
    const extraBody = { chat_template_kwargs: { enable_thinking: false }, top_k: 20 };
    for (const protocol of ["chat", "responses", "anthropic"]) {
      await connect("qwen", { protocol, extraBody }).complete({ messages });
      const { model, chat_template_kwargs, top_k } = lastBody();
      assert.deepEqual({ model, chat_template_kwargs, top_k }, { model: "qwen", ...extraBody });
    }
    assert.throws(() => connect("qwen", { extraBody: { max_tokens: 1e6 } }), /extraBody: max_tokens .* use maxTokens/);
    assert.throws(() => connect("qwen", { extraBody: { n: 8 } }), /extraBody: n is set by evosage/);
  });

  it("sends no half of a character", async () => {
    await connect("anthropic:m").complete({ messages: [{ role: "user", text: "🙂🙂".slice(0, 3) }] });
    assert.equal(server.requests[0].text, "🙂\uFFFD");
  });

  it("keeps the model's key out of a prompt, a recording and a printed model", async () => {
    const path = join(scratch(), "replies.jsonl");
    const model = recordModel(settings("m"), path);
    server.script = [`So it is ${KEY}`, { events: [{ type: "error", error: { message: `Bad ${KEY}` } }] }];
    const request = { system: KEY, messages: [{ role: "user", text: `KEY=${KEY}` } as const] };
    await model.complete(request);
    await assert.rejects(model.complete(request, { onText() {} }), /Bad \[key\]/);
    assert.equal(server.requests[0].text, "[key]\nKEY=[key]");
    assert.doesNotMatch(readFileSync(path, "utf8") + inspect(model, { depth: null, showHidden: true }), /made-up/);
  });
});
