import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { evolve } from "../../../../lib/evolution/evolve.js";
import type { Run } from "../../../../lib/evolution/run.js";
import type { RunOptions } from "../../../../lib/evolution/options.js";
import { defineTask } from "../../../../lib/evolution/define-task.js";
import {
  block,
  type ModelServer,
  providersAt,
  type Received,
  setVariables,
  startModelServer,
} from "../../../support/model-server.js";
import { scratch } from "../../../support/scratch.js";

const KEY = "sk-made-up-for-this-test";

const task = defineTask({
  name: "count",
  goal: "Make f return a large number.",
  initial: "export function f() {\n  // EVOLVE-BLOCK-START\n  return 1;\n  // EVOLVE-BLOCK-END\n}\n",
  async evaluate(program) {
    const y = await program.call<number>("f");
    return { score: y, metrics: { y }, feedback: `f gave ${y}` };
  },
  heldOut: () => ({ score: 424242, feedback: "unseen" }),
});

/** Reads the current program from the prompt, as a model would, and returns a number that no other reply has. */
function improve({ text }: Received, index: number): string {
  const [line] = /return \d+;/.exec(text.slice(text.indexOf("# Current program")))!;
  return `A larger number, for ${KEY}.\n${block(line, `return ${index + 2};`)}`;
}

describe("a run with a model, against a scripted loopback server", () => {
  const { warn } = console;
  let server: ModelServer;
  let restore: () => void;
  let run: Run;
  let warnings: string[];

  beforeEach(async () => {
    server = await startModelServer(improve);
    restore = setVariables({
      ...providersAt(server),
      OPENAI_API_KEY: KEY,
      ANTHROPIC_API_KEY: KEY,
      GEMINI_API_KEY: KEY,
    });
    warnings = [];
    console.warn = (text) => void warnings.push(text);
  });
  afterEach(async () => {
    console.warn = warn;
    restore();
    await run?.close();
    await server.close();
  });

  const start = async (options: RunOptions) =>
    (run = await evolve(task, { dir: scratch(), batch: 2, islands: 1, workers: 1, ...options }));
  const statuses = () =>
    run
      .candidates()
      .slice(1)
      .map(({ status }) => status);
  const storedText = () =>
    readdirSync(run.dir)
      .map((name) => readFileSync(join(run.dir, name), "latin1"))
      .join("");

  const providers = [
    [
      "openai:test-model",
      "/v1/responses",
      { max_output_tokens: 32_000, store: false, stream: true, include: ["reasoning.encrypted_content"] },
    ],
    ["anthropic:test-model", "/v1/messages", { max_tokens: 32_000, stream: true }],
    ["gemini:test-model", "/v1/chat/completions", { max_tokens: 32_000 }],
  ] as const;

  for (const [model, path, fields] of providers) {
    it(`completes through ${model}, and stores no key`, async () => {
      await (await start({ model })).until({ generation: 3 });
      assert.deepEqual(statuses(), Array(6).fill("ok"));
      const { score, origin, proposer, note } = run.best();
      assert.deepEqual([score, origin, proposer, note], [7, "model", model, "A larger number, for [key]."]);
      assert.deepEqual(
        run.exchanges().map(({ reply }) => reply?.usage),
        Array(6).fill({ input: 100, output: 20 }),
      );

      assert.equal(server.requests.length, 6);
      const prefixes = new Set<string>();
      for (const request of server.requests) {
        const { input: _input, messages, instructions, system, prompt_cache_key, ...rest } = request.body;
        assert.deepEqual([request.path, request.headers.authorization], [path, `Bearer ${KEY}`]);
        assert.deepEqual(rest, { model: "test-model", ...fields });
        assert.match(
          request.text,
          /Make f return a large number[^]*EVOLVE-BLOCK-START[^]*Score: (\d)\n.*y = \1[^]*f gave \1/,
        );
        assert.doesNotMatch(request.text, /424242|unseen/);
        prefixes.add(JSON.stringify([instructions ?? system ?? messages[0], prompt_cache_key]));
      }
      assert.equal(prefixes.size, 1);
      assert.match(server.requests[5].text, /# Earlier programs/);

      await run.close();
      assert.ok(storedText().includes("A larger number") && !storedText().includes(KEY));
    });

    it(`stops at a wrong key for ${model}, and goes on once it is accepted`, async () => {
      server.script = [{ status: 401, text: `Incorrect API key provided: ${KEY}` }];
      await start({ model, batch: 6, concurrency: 1 });
      await assert.rejects(run.step(), /HTTP 401: Incorrect API key provided: \[key\].*_API_KEY/);
      assert.deepEqual([server.requests.length, statuses()], [1, []]);
      server.script = improve;
      await run.step();
      assert.deepEqual(statuses(), Array(6).fill("ok"));
      await run.close();
      assert.ok(!storedText().includes(KEY));
    });
  }

  it("makes no request when keys are set but no model is named", async () => {
    await (await start({})).step();
    assert.deepEqual(
      run.candidates().map(({ origin }) => origin),
      ["initial", "mutator", "mutator"],
    );
    assert.equal(server.requests.length, 0);
  });

  it("records faults and rejections on the way to a good reply", async () => {
    const busy = { status: 429, headers: { "retry-after": "0" } };
    server.script = [
      busy,
      { text: "half of this", fault: "drop" },
      block("return 0;", "return 5;"),
      block("return 1;", "return 5;"),
    ];
    await (await start({ model: "anthropic:test-model", batch: 1 })).step();
    const exchanges = run.exchanges(run.best().id);
    assert.deepEqual(
      exchanges.map(({ outcome }) => outcome),
      ["rate-limited", "connection", "complete", "complete"],
    );
    assert.match(exchanges[2].rejection ?? "", /not found/);
    assert.match(server.requests[3].text, /return 0;[^]*could not be used.*not found/);
    assert.equal(run.best().score, 5);
  });

  it("gives each kind of unusable reply its own status", async () => {
    const text = block("return 1;", "return 5;");
    server.script = [
      { text, ending: "cut-off" },
      { ending: "refused" },
      { status: 500, headers: { "retry-after": "0" } },
    ];
    await (await start({ model: "openai:test-model", batch: 3, concurrency: 1 })).step();
    assert.deepEqual(statuses().sort(), ["cut-off", "model-server", "refused"]);
  });

  it("says so loudly when all proposals fail, and then stops", async () => {
    server.script = ["I would rather chat."];
    await start({ model: { name: "local", baseURL: server.url }, patience: 4 });
    await assert.rejects(
      run.until({ generation: 10 }),
      /4 proposals all failed[^]*bad-edit: .*no SEARCH\/REPLACE block/,
    );
    assert.match(warnings.join(), /all 2 proposals of generation 1 failed/);
    assert.equal(server.requests.length, 4 * 3);
  });
});
