import assert from "node:assert/strict";
import { inspect } from "node:util";
import { toEndpoint } from "../../lib/models/endpoint.js";
import { type ModelOption, resolveModel } from "../../lib/models/resolve.js";
import { type ModelServer, providersAt, setVariables, startModelServer } from "../support/model-server.js";

const environment = {
  OPENAI_API_KEY: "env-openai-key",
  OPENAI_ADMIN_KEY: "env-admin-key",
  OPENAI_ORG_ID: "env-organisation",
  OPENAI_PROJECT_ID: "env-project",
  OPENAI_CUSTOM_HEADERS: "x-gateway: env-header",
  OPENAI_LOG: "debug",
  ANTHROPIC_API_KEY: "env-anthropic-key",
  ANTHROPIC_AUTH_TOKEN: "env-token",
  ANTHROPIC_CUSTOM_HEADERS: "x-gateway: env-header",
  ANTHROPIC_LOG: "debug",
  GEMINI_API_KEY: "env-gemini-key",
};

describe("resolveModel", () => {
  let server: ModelServer;
  let restore: () => void;
  beforeEach(async () => {
    server = await startModelServer();
    restore = setVariables({ ...providersAt(server), ...environment });
  });
  afterEach(async () => {
    restore();
    await server.close();
  });

  async function sent(option: ModelOption) {
    await resolveModel(option).complete({ messages: [{ role: "user", text: "Hello" }] });
    const { protocol, body, headers } = server.requests.at(-1)!;
    return {
      protocol,
      body,
      headers,
      fromEnvironment: [...new Set(JSON.stringify(headers).match(/env-[\w-]+/g))].sort(),
    };
  }

  it("gives each named provider its protocol, and only its own variables", async () => {
    const cases = [
      ["openai:a", "responses", "a", ["env-header", "env-openai-key", "env-organisation", "env-project"]],
      ["anthropic:b", "anthropic", "b", ["env-anthropic-key", "env-header"]],
      ["gemini:c", "chat", "c", ["env-gemini-key"]],
      ["ollama:qwen3:8b", "chat", "qwen3:8b", []],
    ] as const;
    for (const [name, ...expected] of cases) {
      const { protocol, body, fromEnvironment } = await sent(name);
      assert.deepEqual([protocol, body.model, fromEnvironment], expected);
    }
  });

  it("gives a custom address nothing from the environment", async () => {
    for (const [name, protocol] of [
      ["llama3:8b", "chat"],
      ["openai:x", "responses"],
      ["anthropic:x", "anthropic"],
      ["gemini:x", "chat"],
    ]) {
      const bare = await sent({ name, baseURL: server.url });
      assert.deepEqual([bare.protocol, bare.fromEnvironment], [protocol, []]);
      assert.deepEqual([bare.headers.authorization, bare.headers["x-api-key"]], [undefined, undefined]);
      const keyed = await sent({ name, baseURL: `${server.url}/`, apiKey: "passed-key\n" });
      assert.deepEqual([keyed.headers.authorization, keyed.fromEnvironment], ["Bearer passed-key", []]);
    }
  });

  it("keeps the SDKs from logging", async () => {
    const logged: unknown[] = [];
    const { debug, info, warn, error } = console;
    console.debug = console.info = console.warn = console.error = (...line) => void logged.push(line);
    try {
      await sent("openai:x");
      await sent("anthropic:x");
    } finally {
      Object.assign(console, { debug, info, warn, error });
    }
    assert.deepEqual(logged, []);
  });

  it("names the missing variable at once", () => {
    for (const provider of ["openai", "anthropic", "gemini"]) {
      const variable = `${provider.toUpperCase()}_API_KEY`;
      process.env[variable] = " ";
      assert.throws(() => resolveModel(`${provider}:x`), new RegExp(`needs a key: set ${variable}`));
    }
  });

  it("shows no key when printed or serialised, and sends nothing unasked", () => {
    const models = [resolveModel("openai:x"), resolveModel({ name: "m", baseURL: server.url, apiKey: "env-passed" })];
    assert.doesNotMatch(JSON.stringify(models) + inspect(models, { showHidden: true, depth: 5 }), /env-/);
    assert.equal(server.requests.length, 0);
  });

  it("refuses bad options without repeating a secret", () => {
    const cases: [unknown, RegExp][] = [
      ["gpt-6-luna", /Unknown model "gpt-6-luna".*openai:<id>/],
      ["openai:", /lacks an id/],
      [null, /model must be/],
      [{ name: "m", complete: 1 }, /complete\(request\)/],
      [{ name: "m", baseUrl: server.url }, /unknown option baseUrl/],
      [{ name: "m", baseURL: "localhost:8080" }, /http:\/\//],
      [{ name: "m", baseURL: `${server.url}?key=hush` }, /pass a key as apiKey/],
      [{ name: "m", baseURL: server.url, apiKey: "hush\nhush" }, /line break/],
      [{ name: "m", baseURL: server.url, maxTokens: 0, protocol: "hush" }, /protocol: .*; maxTokens: /],
    ];
    for (const [option, message] of cases) {
      const fits = (error: Error) => message.test(error.message) && !error.message.includes("hush");
      assert.throws(() => resolveModel(option as ModelOption), fits);
    }
  });

  it("reads OLLAMA_HOST in the forms that Ollama takes", () => {
    for (const [host, port] of [
      ["127.0.0.1", 11434],
      ["127.0.0.1:81", 81],
      [":82", 82],
      ["http://127.0.0.1:83/", 83],
    ] as const) {
      process.env.OLLAMA_HOST = host;
      assert.equal(toEndpoint({ name: "ollama:x" }).baseURL, `http://127.0.0.1:${port}/v1`);
    }
  });

  it("knows list prices, and never takes an unknown one for free", () => {
    const rates = (option: ModelOption) => [resolveModel(option).price?.input, resolveModel(option).price?.output];
    assert.deepEqual(rates("anthropic:claude-sonnet-5-5"), [2, 10]);
    assert.deepEqual(rates("openai:gpt-6-luna"), [0.1, 0.5]);
    assert.deepEqual(rates("ollama:qwen3"), [0, 0]);
    assert.deepEqual(rates({ name: "openai:gpt-6-luna", price: { input: 3, output: 4 } }), [3, 4]);
    assert.equal(resolveModel("openai:unheard-of").price, undefined);
    assert.equal(resolveModel({ name: "m", baseURL: server.url }).price, undefined);
  });

  it("passes a model of your own through", () => {
    const own = { name: "own", complete: () => Promise.reject(new Error("unused")) };
    assert.equal(resolveModel(own), own);
  });
});
