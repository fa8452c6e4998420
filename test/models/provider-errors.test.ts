// Bodies and events have the shapes that the providers document, or that their users have reported.
import assert from "node:assert/strict";
import { inspect } from "node:util";
import { ModelError } from "../../lib/models/model.js";
import { resolveModel } from "../../lib/models/resolve.js";
import type { Protocol } from "../../lib/models/settings.js";
import { type ModelServer, type Reply, startModelServer } from "../support/model-server.js";
import * as wire from "../support/model-wire.js";

const messages = [{ role: "user", text: "Hello" }] as const;

const geminiQuota = (quotaId: string) => [
  {
    error: {
      code: 429,
      message: "You exceeded your current quota, please check your plan and billing details.",
      status: "RESOURCE_EXHAUSTED",
      details: [
        { "@type": "type.googleapis.com/google.rpc.QuotaFailure", violations: [{ quotaId }] },
        { "@type": "type.googleapis.com/google.rpc.RetryInfo", retryDelay: "47s" },
      ],
    },
  },
];

describe("the providers' errors and counts, from a scripted loopback server", () => {
  let server: ModelServer;
  before(async () => (server = await startModelServer()));
  after(() => server.close());

  const ask = (protocol: Protocol, reply: Reply, onText?: () => void) => {
    server.script = [reply];
    return resolveModel({ name: "m", baseURL: server.url, protocol }).complete({ messages }, { onText });
  };
  const failure = async (protocol: Protocol, reply: Reply) => {
    const error = await ask(protocol, reply, () => {}).catch((error) => error);
    assert.ok(error instanceof ModelError, inspect(error));
    return [error.kind, error.retryAfterSeconds];
  };

  it("counts the thinking that Gemini leaves out of completion_tokens, and no other's twice", async () => {
    const choices = [{ message: { content: "Hi" }, finish_reason: "stop" }];
    for (const onText of [undefined, () => {}]) {
      const count = async (usage: object) => (await ask("chat", { body: { choices, usage } }, onText)).usage;
      const thought = { input: 35, output: 91 };
      assert.deepEqual(await count({ prompt_tokens: 35, completion_tokens: 12, total_tokens: 126 }), thought);
      assert.deepEqual(await count({ prompt_tokens: 35, total_tokens: 126 }), thought);
      assert.deepEqual(await count({ prompt_tokens: 35, completion_tokens: 91, total_tokens: 126 }), thought);
      assert.deepEqual(await count({ prompt_tokens: 35, completion_tokens: 91, total_tokens: 0 }), thought);
    }
  });

  it("reads a rate limit's delay from the body, unless a header gives it", async () => {
    const body = geminiQuota("GenerateRequestsPerMinutePerProjectPerModel-FreeTier");
    assert.deepEqual(await failure("chat", { status: 429, body }), ["rate-limited", 47]);
    const headers = { "retry-after": "3" };
    assert.deepEqual(await failure("chat", { status: 429, body, headers }), ["rate-limited", 3]);
  });

  it("reads the delay from the words of an error event", async () => {
    const [created] = wire.responses({}, "m").events;
    const waits = { "try again in 2.5s": 2.5, "try again in 250ms": 0.25, "try again in 1h7m12.5s": 4032.5 };
    for (const [words, seconds] of Object.entries({ ...waits, "retry after 20 seconds": 20, wait: undefined })) {
      const error = { code: "rate_limit_exceeded", message: `Limit 30000, Used 29000. Please ${words}. Visit us.` };
      for (const event of [
        { type: "error", error },
        { type: "error", ...error },
        { type: "response.failed", response: { status: "failed", error } },
      ]) {
        assert.deepEqual(await failure("responses", { events: [created, event] }), ["rate-limited", seconds]);
      }
    }
  });

  it("tells an overload before any output from one after it, which is billed", async () => {
    const overloads = {
      anthropic: { type: "overloaded_error", message: "Overloaded" },
      responses: { type: "service_unavailable_error", code: "server_is_overloaded", message: "Try again later." },
      chat: { type: "server_error", message: "The server had an error while processing your request." },
    };
    for (const [protocol, error] of Object.entries(overloads) as [Protocol, object][]) {
      for (const turn of [{ text: "Some words" }, { thinking: "A plan" }]) {
        const after = async (count: number) => {
          const events = [...wire[protocol](turn, "m").events.slice(0, count), { type: "error", error }];
          return (await failure(protocol, { events }))[0];
        };
        assert.deepEqual([await after(0), await after(1), await after(2)], ["server", "server", "garbled"], protocol);
      }
    }
  });

  it("takes no cap on spending, or day's quota, for a limit that will pass", async () => {
    for (const error_code of ["enforced_spend_limit_reached", "contract_spend_limit_reached", "ramp_limit_exceeded"]) {
      const body = { type: "error", error: { type: "rate_limit_error", message: "No more.", details: { error_code } } };
      const [kind] = await failure("anthropic", { status: 429, body });
      assert.equal(kind, error_code.startsWith("ramp") ? "rate-limited" : "auth");
    }
    const body = JSON.stringify(geminiQuota("GenerateRequestsPerDayPerProjectPerModel-FreeTier"), null, 2);
    assert.equal((await failure("chat", { status: 429, body }))[0], "auth");
  });

  it("does not wait for room that a request can never have", async () => {
    const text =
      "Request too large for gpt-4o in organization o on tokens per min (TPM): Limit 30000, Requested 41000.";
    assert.equal((await failure("responses", { status: 429, text }))[0], "too-long");
  });
});
