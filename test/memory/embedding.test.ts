import assert from "node:assert/strict";
import { once } from "node:events";
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { openMemory } from "../../lib/memory/memory.js";
import { dot, embedAll, resolveEmbedder } from "../../lib/models/embeddings/embedding.js";
import { scratch } from "../support/scratch.js";
import { byTopic, texts } from "./back-ends.js";
import { skip } from "../support/skip.js";

async function withVariables<T>(variables: Record<string, string>, work: () => Promise<T>): Promise<T> {
  const before = { ...process.env };
  Object.assign(process.env, variables);
  return work().finally(() => {
    for (const name of Object.keys(variables)) {
      if (name in before) process.env[name] = before[name];
      else delete process.env[name];
    }
  });
}

describe("the local embedding model", function () {
  this.timeout(600_000);
  const cache = fileURLToPath(new URL("../../.cache", import.meta.url));
  const folder = join(cache, "evosage/all-MiniLM-L6-v2");
  let embedder;
  before(async function () {
    try {
      embedder = await withVariables({ XDG_CACHE_HOME: cache }, () => resolveEmbedder("local"));
    } catch (error) {
      if (process.env.CI === "true") throw error;
      skip(this, error.message);
    }
  });
  after(() => embedder?.close());

  it("agrees with the full-precision model in NumPy, to within its 8-bit weights", async () => {
    const reference = JSON.parse(readFileSync(new URL("minilm-reference.json", import.meta.url), "utf8"));
    const vectors = await embedAll(embedder, Object.keys(reference));
    const cosines = Object.values(reference).map((expected: number[], i) =>
      dot(vectors[i], Float32Array.from(expected)),
    );
    assert.ok(Math.min(...cosines) > 0.975, String(cosines));
  });

  it("finds by meaning, when read from a folder", async () => {
    const memory = await openMemory({ path: ":memory:", embeddings: { folder } });
    const facts = ["The puppy chewed my shoes.", "Interest rates rose again.", "The train was late."];
    await memory.rememberAll(facts.map((text) => ({ text })));
    assert.equal((await memory.search("Who has a dog?"))[0].text, facts[0]);
    assert.equal((await memory.search("news of the economy"))[0].text, facts[1]);
    await memory.close();
  });

  it("names a missing or broken file", async () => {
    const options = { path: ":memory:", embeddings: { folder: scratch() } };
    await assert.rejects(openMemory(options), /lacks tokenizer.json/);
    mkdirSync(join(options.embeddings.folder, "onnx"));
    writeFileSync(join(options.embeddings.folder, "tokenizer.json"), readFileSync(join(folder, "tokenizer.json")));
    writeFileSync(join(options.embeddings.folder, "onnx/model_quantized.onnx"), "broken");
    await assert.rejects(openMemory(options), /The embedding model in .* failed/);
  });
});

describe("embeddings from a server on loopback", () => {
  const requests = [];
  let failures: number[];
  let address: string;
  const server = createServer(async (request, response) => {
    if (request.method === "GET") return void response.end("not a model");
    const { input, model } = (await json(request)) as { input: string[]; model: string };
    requests.push([request.url, model, request.headers.authorization]);
    response.writeHead(failures.shift() ?? 200, { "retry-after": "0" });
    response.end(
      JSON.stringify({
        data: byTopic(input)
          .map((embedding, index) => ({ index, embedding }))
          .reverse(),
      }),
    );
  });
  before(async () => {
    await once(server.listen(0, "127.0.0.1"), "listening");
    address = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  });
  beforeEach(() => void ([failures, requests.length] = [[], 0]));
  after(() => server.close().closeAllConnections());

  it("speak OpenAI's protocol, try again after a rate limit, and store nothing on a refusal", async () => {
    const variables = { OPENAI_BASE_URL: `${address}/v1`, OPENAI_API_KEY: "test-key" };
    const path = join(scratch(), "memory.db");
    const memory = await withVariables(variables, () => openMemory({ path, embeddings: "openai:small" }));
    failures = [429];
    await memory.rememberAll([{ text: "puppy" }, { text: "car" }]);
    assert.deepEqual(texts(await memory.search("pet")), ["puppy"]);
    assert.deepEqual(requests, Array(4).fill(["/v1/embeddings", "small", "Bearer test-key"]));
    failures = [401];
    await assert.rejects(memory.remember({ text: "rain" }), /HTTP 401/);
    assert.equal((await memory.facts()).length, 2);
    await memory.close();

    const other = () => openMemory({ path, embeddings: { name: "large", baseURL: address } });
    await assert.rejects(withVariables(variables, other), /embedded with openai:small, not large/);
    assert.deepEqual(requests.at(-1), ["/embeddings", "large", undefined]);
  });

  it("keep no download whose checksum is wrong", async () => {
    const variables = { HF_ENDPOINT: address, XDG_CACHE_HOME: scratch() };
    await assert.rejects(
      withVariables(variables, () => resolveEmbedder("local")),
      /checksum is wrong/,
    );
    assert.deepEqual(readdirSync(variables.XDG_CACHE_HOME), []);
  });
});

describe("a user's embedding function", () => {
  it("must give one finite vector of one size for each text", async () => {
    for (const [vectors, message] of [
      [[[1]], /list of 2 vectors/],
      [[[1], [NaN]], /other than a list of numbers/],
      [[1, 2], /other than a list of numbers/],
      [[[1], [1, 2]], /gave 2 numbers where it had given 1/],
    ] as const) {
      await assert.rejects(embedAll(await resolveEmbedder(() => vectors as never), ["a", "b"]), message);
    }
  });
});
