// A loopback server that queues and shortens prompts as Ollama's source does. Its replies are scripted.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import type { Message } from "../../lib/models/model.js";
import { resolveModel } from "../../lib/models/resolve.js";
import { type ModelServer, type Script, startModelServer } from "../support/model-server.js";

const user = (text: string): Message => ({ role: "user", text });
const prose = (sentences: number) => "The quick brown fox jumps over the lazy dog. ".repeat(sentences);
const messages = [user("Hello")];

/** Drops messages from the front until the rest fits, and cuts a last one that is still too long. */
const withContext =
  (context: number, cutTo = context): Script =>
  ({ body }) => {
    const counts = body.messages.map((message) => Math.ceil(JSON.stringify(message).length / 4));
    const total = () => counts.reduce((sum, count) => sum + count);
    while (total() > context && counts.length > 1) counts.shift();
    const input = total() > context ? cutTo : total();
    return { toolCalls: [{ name: "read", input: {} }], usage: { input, output: 5 } };
  };

describe("Ollama", () => {
  let server: ModelServer;
  beforeEach(async () => (server = await startModelServer()));
  afterEach(() => server.close());
  const connect = (more = {}) => resolveModel({ name: "ollama:qwen3", baseURL: server.url, ...more });

  it("gets one streamed request at a time, whatever the model, unless told otherwise", async () => {
    for (const concurrency of [undefined, 3]) {
      let [open, most] = [0, 0];
      server.script = async () => {
        most = Math.max(most, ++open);
        while (most < (concurrency ?? 1)) await sleep(5);
        await sleep(10);
        open--;
        return "Hi";
      };
      const names = ["a", "b", "a", "b", "a", "b"].map((id) => `ollama:${id}`);
      await Promise.all(names.map((name) => connect({ name, concurrency }).complete({ messages })));
      assert.equal(most, concurrency ?? 1);
    }
    assert.ok(server.requests.every(({ body }) => body.stream));
  });

  it("does not time a request while it waits, and never sends one that was stopped meanwhile", async () => {
    server.script = [{ text: "Slow", delayMs: 60_000 }, "Hi"];
    const [first, second] = [new AbortController(), new AbortController()];
    const calls = [first, second].map(({ signal }) => connect().complete({ messages }, { signal }));
    const waiting = connect({ timeoutSeconds: 0.01 }).complete({ messages });
    const outcome = waiting.catch(() => {}).then(() => "settled");
    second.abort(new Error("stopped"));
    await assert.rejects(calls[1], /stopped/);
    while (server.requests.length === 0) await sleep(5);
    assert.equal(await Promise.race([outcome, sleep(100, "waiting")]), "waiting");
    assert.equal(server.requests.length, 1);
    first.abort(new Error("stopped"));
    await assert.rejects(calls[0], /stopped/);
    await outcome;
  });

  it("is waited for beyond the limit that Node's fetch sets", async () => {
    await connect().complete({ messages });
    // The limit is 300 seconds, for which one of a millisecond stands in. Node checks it about once a second.
    const slot = [2, 1].map((version) => Symbol.for(`undici.globalDispatcher.${version}`)).find((s) => globalThis[s])!;
    const usual = globalThis[slot];
    const hasty = (globalThis[slot] = new usual.constructor({ headersTimeout: 1 }));
    try {
      let release!: (reply: string) => void;
      const released = new Promise<string>((resolve) => (release = resolve));
      server.script = () => released;
      const reply = connect().complete({ messages });
      while (server.requests.length < 2) await sleep(5);
      const plain = fetch(`${server.url}/chat/completions`, { method: "POST", body: "{}" });
      await assert.rejects(plain, (error: any) => error.cause.code === "UND_ERR_HEADERS_TIMEOUT");
      release("Late");
      assert.equal((await reply).message.text, "Late");
    } finally {
      globalThis[slot] = usual;
      await hasty.destroy();
    }
  });

  it("says what to do when one message is cut", async () => {
    for (const cutTo of [4096, 2050]) {
      server.script = withContext(4096, cutTo);
      assert.equal((await connect().complete({ messages: [user(prose(350))] })).outcome, "tool-calls");
      await assert.rejects(connect().complete({ messages: [user(prose(380))] }), {
        kind: "too-long",
        message: new RegExp(`only ${cutTo} tokens.*OLLAMA_CONTEXT_LENGTH`),
      });
    }
  });

  it("notices the very turn at which a conversation loses its task", async () => {
    const turnsUntilRefused = async (context: number) => {
      server.script = withContext(context);
      const history = [user(prose(20))];
      for (let turn = 0; turn < 16; turn++) {
        const reply = await connect()
          .complete({ messages: history })
          .catch((error) => error);
        if (reply.kind === "too-long") return turn;
        history.push(JSON.parse(JSON.stringify(reply.message)), { role: "tool", callId: "call_0", text: prose(25) });
      }
    };
    const refused = await turnsUntilRefused(4096);
    const sizes = server.requests.map(({ body }) => JSON.stringify(body.messages).length / 4);
    assert.equal(
      refused,
      sizes.findIndex((size) => size > 4096),
    );
    assert.equal(await turnsUntilRefused(32_768), undefined);
  });
});
