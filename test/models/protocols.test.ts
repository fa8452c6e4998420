import assert from "node:assert/strict";
import { inspect } from "node:util";
import { type Message, ModelError } from "../../lib/models/model.js";
import { resolveModel } from "../../lib/models/resolve.js";
import type { ModelSettings, Protocol } from "../../lib/models/settings.js";
import { type ModelServer, type Reply, startModelServer } from "../support/model-server.js";

const KEY = "sk-made-up-for-this-test";
const messages: Message[] = [{ role: "user", text: "Hello" }];
const parameters = { type: "object", properties: { a: { type: "number" } } };
const tools = [{ name: "add", description: "Adds.", parameters }];
const toolCalls = [
  { id: "c1", name: "add", input: { a: 1, note: "long enough for several deltas" } },
  { id: "c2", name: "add", input: { a: 2 } },
];
const [json1, json2] = toolCalls.map(({ input }) => JSON.stringify(input));
const results: Message[] = [
  { role: "tool", callId: "c1", text: "1" },
  { role: "tool", callId: "c2", text: "no", isError: true },
];

describe("the protocols, against a scripted loopback server", () => {
  let server: ModelServer;
  beforeEach(async () => (server = await startModelServer()));
  afterEach(() => server.close());

  const connect = (protocol: Protocol, settings: Partial<ModelSettings> = {}) =>
    resolveModel({ name: "m", baseURL: server.url, protocol, apiKey: KEY, ...settings });
  const lastBody = () => server.requests.at(-1)!.body;

  for (const [protocol, streamed] of [
    ["chat", false],
    ["chat", true],
    ["responses", true],
    ["anthropic", true],
  ] as const) {
    describe(`${protocol}, ${streamed ? "streamed" : "plain"}`, () => {
      let deltas: string[];
      const ask = (reply: Reply, settings: Partial<ModelSettings> = {}, signal?: AbortSignal) => {
        server.script = [reply];
        deltas = [];
        const onText = streamed ? (delta: string) => void deltas.push(delta) : undefined;
        return connect(protocol, settings).complete({ messages, tools }, { onText, signal });
      };
      const failure = async (reply: Reply, settings: Partial<ModelSettings> = {}) => {
        const error = await ask(reply, settings).catch((error) => error);
        assert.ok(error instanceof ModelError, inspect(error));
        return error;
      };

      it("returns the text, and usage that includes the cache", async () => {
        const usage = { input: 1000, output: 50, cacheRead: 700, cacheWrite: 200 };
        const reply = await ask({ text: "Grüße 🙂, in several pieces", thinking: "hidden", usage });
        assert.deepEqual(
          [reply.outcome, reply.message.text, reply.usage],
          ["complete", "Grüße 🙂, in several pieces", usage],
        );
        assert.equal(lastBody().stream, streamed || undefined);
        if (streamed) assert.ok(deltas.length > 1 && deltas.join("") === reply.message.text);
      });

      it("takes plain JSON for a stream, and reports missing usage as unknown", async () => {
        for (const plain of [true, false]) {
          const reply = await ask({ text: "Hi", toolCalls, plain, usage: null });
          assert.deepEqual([reply.message.text, reply.message.toolCalls, reply.usage], ["Hi", toolCalls, null]);
          if (streamed) assert.equal(deltas.join(""), "Hi");
        }
        assert.equal((await ask({ text: "Hi", usage: { input: 0, output: 0 } })).usage, null);
      });

      it("offers no tool call from a reply that is cut off, refused or malformed", async () => {
        const cases: [Reply, string][] = [
          [{ text: "Hi", toolCalls, ending: "cut-off" }, "cut-off"],
          [{ toolCalls, ending: "refused" }, "refused"],
          [{ toolCalls: [toolCalls[0], { name: "add", input: '{"a": 12' }] }, "malformed"],
          [{ toolCalls: [{ name: "add", input: `{"a":${"[".repeat(200)}${"]".repeat(200)}}` }] }, "malformed"],
          [{ toolCalls, stopReason: "schema_enforcement_failed" }, protocol === "responses" ? "cut-off" : "malformed"],
        ];
        for (const [scripted, outcome] of cases) {
          const reply = await ask(scripted);
          assert.deepEqual([reply.outcome, reply.message.toolCalls], [outcome, undefined]);
          assert.ok(reply.detail && reply.usage);
        }
      });

      it("names each HTTP failure, after one attempt", async () => {
        const cases: [Reply, string][] = [
          [{ status: 401 }, "auth"],
          [{ status: 400, body: [{ error: { message: "API key not valid." } }] }, "auth"],
          [{ status: 429, body: { error: { code: "insufficient_quota" } } }, "auth"],
          [{ status: 404 }, "rejected"],
          [{ status: 307, headers: { location: `${server.url}/elsewhere` } }, "rejected"],
          [{ status: 400, text: "prompt is too long: 250000 tokens" }, "too-long"],
          [{ status: 429 }, "rate-limited"],
          [{ status: 408 }, "server"],
          [{ status: 529 }, "server"],
          [{ body: "<html>Welcome</html>" }, "garbled"],
          [{ body: { error: { message: "overloaded" } } }, "server"],
        ];
        for (const [reply, kind] of cases) assert.equal((await failure(reply)).kind, kind, JSON.stringify(reply));
        assert.equal(server.requests.length, cases.length);
        assert.equal((await failure({ status: 400, body: { detail: "bad field" } })).message, "m: HTTP 400: bad field");
        assert.equal((await failure({ status: 429, headers: { "retry-after": "7" } })).retryAfterSeconds, 7);
        assert.equal((await failure({ status: 429, headers: { "retry-after-ms": "250" } })).retryAfterSeconds, 0.25);
      });

      it("never takes half a reply for a whole one", async () => {
        const text = "a reply that is long enough to be broken in the middle";
        assert.equal((await failure({ text, fault: "drop" })).kind, "connection");
        assert.equal((await failure({ text, fault: "truncate" })).kind, streamed ? "connection" : "garbled");
        assert.equal((await failure({ text, fault: "malformed" })).kind, "garbled");
        assert.equal((await failure({ text, fault: "hang" }, { timeoutSeconds: 0.1 })).kind, "timeout");
        assert.equal((await failure({ text, delayMs: 60_000 }, { timeoutSeconds: 0.05 })).kind, "timeout");
      });

      if (streamed) {
        it("reports an error that arrives within the stream", async () => {
          const error = await failure({
            events: [{ type: "error", error: { type: "rate_limit_error", message: "Slow" } }],
          });
          assert.deepEqual([error.kind, error.message], ["rate-limited", "m: the server reported: Slow"]);
        });
      }

      it("stops with the reason of the caller's signal", async () => {
        const controller = new AbortController();
        const reason = new Error("interrupted");
        setTimeout(() => controller.abort(reason), 50);
        await assert.rejects(
          ask({ text: "some text", fault: "hang" }, {}, controller.signal),
          (error) => error === reason,
        );
      });

      it("masks a key that the server echoes", async () => {
        const reply = await ask({ text: `Yours is ${KEY}, sk-`, toolCalls: [{ name: "add", input: { [KEY]: KEY } }] });
        assert.equal(reply.message.text, "Yours is [key], sk-");
        if (streamed) assert.equal(deltas.join(""), reply.message.text);
        const errors = [await failure({ status: 401, text: `Bad key ${KEY}` }), await failure({ body: KEY })];
        assert.doesNotMatch(inspect([reply, errors], { depth: null, showHidden: true }), /made-up/);
      });
    });
  }

  /** The request that follows a turn with reasoning and two calls, once that turn has been stored and read again. */
  async function secondRequest(protocol: Protocol, next = connect(protocol), onText?: () => void) {
    server.script = [{ text: "Adding.", thinking: "plan", toolCalls }];
    const reply = await connect(protocol).complete({ messages, tools }, { onText });
    assert.deepEqual([reply.outcome, reply.message.toolCalls], ["tool-calls", toolCalls]);
    const stored = JSON.parse(JSON.stringify(reply.message));
    await next.complete({ system: "Be brief.", messages: [...messages, stored, ...results], tools, maxTokens: 30_000 });
    return lastBody();
  }

  it("takes a Responses reply that fills its cap as cut off, though the server calls it completed", async () => {
    server.script = [{ text: "Once upon", usage: { input: 9, output: 4 } }];
    const outcome = async (maxTokens) => (await connect("responses").complete({ messages, maxTokens })).outcome;
    assert.deepEqual([await outcome(4), await outcome(5)], ["cut-off", "complete"]);
  });

  it("sends Chat Completions, with reasoning and signatures replayed", async () => {
    const extra_content = { google: { thought_signature: "signed" } };
    const call = (id: string, json: string) => ({
      id,
      type: "function",
      function: { name: "add", arguments: json },
      extra_content,
    });
    for (const onText of [undefined, () => {}]) {
      assert.deepEqual(await secondRequest("chat", undefined, onText), {
        model: "m",
        max_tokens: 30_000,
        tools: [{ type: "function", function: tools[0] }],
        messages: [
          { role: "system", content: "Be brief." },
          { role: "user", content: "Hello" },
          {
            role: "assistant",
            content: "Adding.",
            reasoning_content: "plan",
            tool_calls: [call("c1", json1), call("c2", json2)],
          },
          { role: "tool", tool_call_id: "c1", content: "1" },
          { role: "tool", tool_call_id: "c2", content: "Error: no" },
        ],
      });
    }
    assert.deepEqual(server.requests[2].body.stream_options, { include_usage: true });
  });

  it("sends Responses, unstored, with every output item replayed", async () => {
    const content = [{ type: "output_text", text: "Adding.", annotations: [] }];
    assert.deepEqual(await secondRequest("responses"), {
      model: "m",
      instructions: "Be brief.",
      max_output_tokens: 30_000,
      tools: [{ type: "function", ...tools[0], strict: false }],
      include: ["reasoning.encrypted_content"],
      store: false,
      stream: true,
      input: [
        { role: "user", content: "Hello" },
        { type: "reasoning", id: "rs_1", summary: [], encrypted_content: btoa("plan") },
        { type: "message", id: "msg_1", role: "assistant", phase: "final_answer", content },
        { type: "function_call", call_id: "c1", name: "add", arguments: json1 },
        { type: "function_call", call_id: "c2", name: "add", arguments: json2 },
        { type: "function_call_output", call_id: "c1", output: "1" },
        { type: "function_call_output", call_id: "c2", output: "Error: no" },
      ],
    });
  });

  it("sends Messages, with thinking replayed and both results in one turn", async () => {
    const thinking = { type: "thinking", thinking: "plan", signature: "signed" };
    const uses = toolCalls.map((call) => ({ type: "tool_use", ...call }));
    const answers = [
      { type: "tool_result", tool_use_id: "c1", content: "1" },
      { type: "tool_result", tool_use_id: "c2", content: "no", is_error: true },
    ];
    assert.deepEqual(await secondRequest("anthropic"), {
      model: "m",
      max_tokens: 30_000,
      system: [{ type: "text", text: "Be brief.", cache_control: { type: "ephemeral" } }],
      cache_control: { type: "ephemeral" },
      tools: [{ name: "add", description: "Adds.", input_schema: parameters }],
      stream: true,
      messages: [
        { role: "user", content: [{ type: "text", text: "Hello" }] },
        { role: "assistant", content: [thinking, { type: "text", text: "Adding." }, ...uses] },
        { role: "user", content: answers },
      ],
    });
  });

  it("gives another model the text and the calls of a turn, but not its reasoning", async () => {
    for (const protocol of ["chat", "responses", "anthropic"] as const) {
      const body = JSON.stringify(await secondRequest(protocol, connect(protocol, { name: "other" })));
      assert.match(body, /Adding\..*several deltas/);
      assert.doesNotMatch(body, /plan|signed|rs_1/);
    }
  });

  it("sends effort, temperature and the cap's other name when asked", async () => {
    const settings = { effort: "low", temperature: 0, maxTokens: 99, maxTokensField: "max_completion_tokens" } as const;
    for (const protocol of ["chat", "responses", "anthropic"] as const)
      await connect(protocol, settings).complete({ messages });
    const [chat, responses, anthropic] = server.requests.map(({ body }) => body);
    assert.deepEqual([chat.reasoning_effort, chat.max_completion_tokens, chat.max_tokens], ["low", 99, undefined]);
    assert.deepEqual([responses.reasoning, responses.max_output_tokens], [{ effort: "low" }, 99]);
    assert.deepEqual([anthropic.output_config, anthropic.max_tokens], [{ effort: "low" }, 99]);
    assert.deepEqual([chat.temperature, responses.temperature, anthropic.temperature], [0, 0, 0]);
  });

  it("finds tool calls that come without an index and end with stop, as Gemini's do", async () => {
    const call = (id: string, json: string) => ({ id, function: { name: "add", arguments: json } });
    const chunk = (part: object) => ({ choices: [{ delta: { tool_calls: [part] } }] });
    const rest = { function: { arguments: json2.slice(3) } };
    const end = { choices: [{ delta: {}, finish_reason: "stop" }] };
    server.script = [{ events: [chunk(call("c1", json1)), chunk(call("c2", json2.slice(0, 3))), chunk(rest), end] }];
    const reply = await connect("chat").complete({ messages, tools }, { onText() {} });
    assert.deepEqual([reply.outcome, reply.message.toolCalls], ["tool-calls", toolCalls]);
  });

  it("reads the barest reply that a compatible server might give", async () => {
    server.script = [{ body: { choices: [{ message: { content: "x = 1" } }] } }, { body: { choices: [] } }];
    const model = connect("chat", { apiKey: "x" });
    const reply = await model.complete({ messages });
    assert.deepEqual([reply.outcome, reply.message.text, reply.usage], ["complete", "x = 1", null]);
    assert.equal((await model.complete({ messages })).outcome, "malformed");
  });

  it("names the address where nothing listens", async () => {
    const gone = await startModelServer();
    await gone.close();
    for (const protocol of ["chat", "responses", "anthropic"] as const) {
      const reply = connect(protocol, { baseURL: gone.url }).complete({ messages });
      await assert.rejects(reply, { kind: "unreachable", message: /127\.0\.0\.1.*ECONNREFUSED/ });
    }
  });
});
