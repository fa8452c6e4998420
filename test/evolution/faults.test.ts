import assert from "node:assert/strict";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { openRun } from "../../lib/evolution/evolve.js";
import { Random } from "../../lib/base/random.js";
import { evosage, launch } from "../support/cli.js";
import { eventually } from "../support/eventually.js";
import { startModelServer } from "../support/model-server.js";
import { scratch } from "../support/scratch.js";
import { adding, scripted } from "../support/scripted.js";
import { closeRuns, curveTask, newDir, programOf, start, tracked, warningsOf } from "../support/tasks.js";

const soon = { "retry-after-ms": "5" };
const FAULTS = [
  { status: 429, headers: soon },
  { status: 500, headers: soon },
  { ending: "cut-off" },
  { fault: "malformed" },
  { delayMs: 400 },
];

/** Three replies in ten are faulty. Each reply's edit has the number of its request. */
const faulty = (_, index) => ({ text: adding(index + 1), ...(index % 10 < 3 && new Random(index).pick(FAULTS)) });

describe("a run against a faulty server (scripted replies)", function () {
  this.timeout(180_000);
  let server;
  beforeEach(async () => (server = await startModelServer(faulty)));
  afterEach(() => closeRuns().then(() => server.close()));

  it("completes, and gives each fault its own outcome", async () => {
    const run = await start(curveTask(), {
      model: { name: "m", baseURL: server.url },
      batch: 16,
      concurrency: 16,
      lag: 2,
    });
    await run.until({ generation: 5 });
    assert.equal(run.candidates().length, 81);
    const outcomes = new Set(run.exchanges().map(({ outcome }) => outcome));
    assert.deepEqual([...outcomes].sort(), ["complete", "cut-off", "garbled", "rate-limited", "server"]);
    assert.equal(run.exchanges().length, server.requests.length);
  });

  for (const budget of [{ calls: 37 }, { tokens: 40_000 }, { usd: 0.05 }]) {
    it(`never passes ${JSON.stringify(budget)} with 16 calls in flight`, async () => {
      // This server bills a whole reply's cap, and a token for every two characters of the prompt.
      const billed = { calls: 0, tokens: 0, usd: 0 };
      let gate;
      const full = new Promise((resolve) => (gate = resolve));
      server.script = async (request, index) => {
        const reply = { ...faulty(request, index), usage: { input: request.text.length >> 1, output: 60 } };
        const tokens = reply.status ? 0 : reply.usage.input + 60;
        Object.assign(billed, {
          calls: billed.calls + 1,
          tokens: billed.tokens + tokens,
          usd: billed.usd + tokens / 1e6,
        });
        if (index === 15) gate();
        return full.then(() => reply);
      };
      const model = { name: "m", baseURL: server.url, maxTokens: 60, price: { input: 1, output: 1 } };
      const run = await start(curveTask(), { model, budget, batch: 16, concurrency: 16, lag: 2 });
      assert.match(await warningsOf(() => run.until({ generation: 1000 })), /budget of .* is spent/);
      const [[key, limit]] = Object.entries(budget);
      assert.ok(
        limit / 2 < billed[key] && billed[key] <= run.spent[key] + 1e-12 && run.spent[key] <= limit,
        JSON.stringify([billed, run.spent]),
      );
    });
  }

  it("asks for no recorded reply again after SIGKILL, and counts the unsettled calls as spent", async () => {
    const [dir, module] = [newDir(), join(scratch(), "task.mjs")];
    writeFileSync(
      module,
      `export default { name: "t", goal: "", initial: ${JSON.stringify(programOf("x"))}, evaluate: (p) => p.call("f", 1) };`,
    );
    const args = [
      "run",
      module,
      "--dir",
      dir,
      "--generations",
      "3",
      "--batch",
      "8",
      "--model",
      "m",
      "--base-url",
      server.url,
    ];
    server.script = (request, index) => (index < 14 ? faulty(request, index) : { fault: "hang" });
    const child = launch(args);
    await eventually(() => server.requests.length > 14);
    const run = tracked(await openRun(dir));
    await eventually(() => run.exchanges().length === 14 && run.spent.calls === server.requests.length);
    child.kill("SIGKILL");
    await once(child, "exit");
    const answered = run.exchanges().filter(({ reply }) => reply);
    assert.ok(answered.some(({ generation }) => generation > run.generation));
    assert.ok(run.spent.tokens > 4096);

    server.script = faulty;
    assert.equal((await evosage(args)).status, 0);
    const slots = run
      .exchanges()
      .filter(({ reply }) => reply)
      .map(({ generation, slot }) => `${generation}/${slot}`);
    assert.deepEqual([slots.length, new Set(slots).size], [24, 24]);
    assert.ok(run.spent.calls >= server.requests.length && server.requests.length > run.exchanges().length);
  });
});

describe("a slow reply (scripted model)", () => {
  afterEach(closeRuns);

  it("does not hold up the evaluation of its own generation or, with a lag, of the next", async () => {
    let release;
    const slow = new Promise((resolve) => (release = resolve));
    const seen = new Set();
    const evaluate = ({ code }) => (seen.add(code).size === 12 && release(adding(0.5)), 0);
    const model = scripted((_, index) => (index === 0 ? slow : adding(index)));
    const run = await (await start(curveTask({ evaluate }), { model, lag: 2 })).until({ generation: 2 });
    assert.match(run.candidates()[1].code, /0\.5/);
    assert.equal(seen.size, 13);
  });
});
