import assert from "node:assert/strict";
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { evaluateAgent } from "../../lib/agent-eval/evaluate.js";
import { type Model, ModelError } from "../../lib/models/model.js";
import { call, script } from "../support/agents.js";
import { startModelServer } from "../support/model-server.js";
import { scratch } from "../support/scratch.js";
import { answering, echo, echoTask, planned, toolNames } from "./support.js";

const base = () => ({ dir: scratch(), budget: {}, tasks: [echoTask("a")], variants: ["full" as const] });
const failing = (model: Model, label: RegExp, error: Error): Model => ({
  ...model,
  complete: (request, options) =>
    label.test(options!.label!) ? Promise.reject(error) : model.complete(request, options),
});
const DOWN = new ModelError("auth", "No credit.");
const delegate = [
  call("create_agent", { name: "kid", instruction: "" }),
  call("call_agent", { name: "kid", task: "Go." }),
];
const ensemble = (merge: string, answers?: string[]) =>
  call("run_ensemble", { name: "e", task: "Go.", members: [{}, {}], merge }, answers);
const members = { "e-1": answering("a"), "e-2": answering("a") };

describe("An evaluation of agents, with scripted replies,", () => {
  const outages: [string, RegExp, Record<string, unknown[]>, object?][] = [
    ["a sub-agent", /^kid/, { main: [...delegate, "Done."], kid: answering("a") }],
    ["a member of an ensemble", /^e-2/, { main: [ensemble("vote"), "Done."], ...members }],
    ["a judge", /ask/, { main: [ensemble("judge", ["WINNER: e-1"]), "Done."], ...members }],
    [
      "a summary",
      /summary/,
      { main: [call("shell", { command: "seq 1000" }), ...answering("a")] },
      { maxContext: 2000 },
    ],
    ["a model with a fallback", /^main/, { main: answering("a") }, { fallback: script({ main: ["No."] }, "strong") }],
  ];
  for (const [who, label, turns, agent] of outages) {
    it(`gives no verdict when ${who} gets no reply, and goes on from there`, async () => {
      const scripted = script(turns);
      const summary = { outcome: "complete", message: { role: "assistant", text: "Counted." }, usage: null } as const;
      const model: Model = {
        ...scripted,
        complete: async (request, options) =>
          /summary/.test(options!.label!) ? summary : scripted.complete(request, options),
      };
      const options = { ...base(), agent };
      const down = await evaluateAgent({ ...options, model: failing(model, label, DOWN) });
      assert.deepEqual([down.status, down.reason, down.attempts[0].passed], ["failed", "No credit.", null]);
      assert.equal((await evaluateAgent({ ...options, model })).attempts[0].passed, true);
      assert.equal(scripted.asked.filter((asked) => asked === "main.1").length, 1);
    });
  }

  it("starts an attempt afresh if the outage cut a call of the memory short", async () => {
    const notes = ["Ants are small.", "Bees fly."].map((text) => call("update_memory", { text, thread: "t" }));
    const model = script({
      main: [...notes, call("compress_memory", { thread: "t" }, ["On insects."]), ...answering("a")],
    });
    const options = base();
    const down = await evaluateAgent({ ...options, model: failing(model, /ask/, DOWN) });
    assert.deepEqual([down.status, down.attempts[0].passed], ["failed", null]);
    const [{ passed, memoryCalls }] = (await evaluateAgent({ ...options, model })).attempts;
    assert.deepEqual([passed, memoryCalls, model.asked.filter((asked) => asked === "main.1").length], [true, 3, 2]);
  });

  it("blames the agent for a task that is too long for its sub-agent", async () => {
    const model = failing(script({ main: [...delegate, "Done."] }), /^kid/, new ModelError("too-long", "Too long."));
    assert.equal((await evaluateAgent({ ...base(), model })).attempts[0].passed, false);
  });

  it("refuses any setting that could change a reply, of any model, and stores no key", async () => {
    const server = await startModelServer(["I cannot."]);
    try {
      const model = { name: "m", baseURL: server.url, extraBody: { user: "hidden-word" } };
      const options = { ...base(), model, agent: { fallback: { ...model, name: "f" } } };
      await evaluateAgent(options);
      const changes = {
        ...{ effort: "high", temperature: 0, maxTokens: 99, protocol: "responses", extraBody: {} },
        ...{ baseURL: `${server.url}/other`, price: { input: 1, output: 1 } },
      };
      for (const [key, value] of Object.entries(changes)) {
        await assert.rejects(evaluateAgent({ ...options, model: { ...model, [key]: value } }), RegExp(`${key} for m`));
        const agent = { fallback: { ...options.agent.fallback, [key]: value } };
        await assert.rejects(evaluateAgent({ ...options, agent }), RegExp(`${key} for f`));
      }
      const same = { ...model, apiKey: "another-key", timeoutSeconds: 9, concurrency: 1 };
      assert.equal((await evaluateAgent({ ...options, model: same, repeats: 2 })).attempts.length, 2);
      assert.doesNotMatch(readFileSync(join(options.dir, "results.db"), "latin1"), /hidden-word|another-key/);
    } finally {
      await server.close();
    }
  });

  it("keeps nothing of options that were put right before any reply", async () => {
    const [options, model] = [base(), planned(echo)];
    const agent = { instruction: "Hurry.", agents: [{ name: "kid", instruction: "" }], maxDepth: 1 };
    await evaluateAgent({ ...options, model: failing(model, /./, DOWN), agent });
    await evaluateAgent({ ...options, model });
    assert.match(model.asked[0].system!, /create_agent/);
    assert.doesNotMatch(model.asked[0].system!, /Hurry|kid/);
  });

  it("holds an evaluation of the first release to the settings of its next opening", async () => {
    const options = { ...base(), model: { ...planned(echo), maxTokens: 50 } };
    cpSync(new URL("fixtures/evaluation-1", import.meta.url), options.dir, { recursive: true });
    assert.equal((await evaluateAgent(options)).attempts[0].passed, true);
    await assert.rejects(evaluateAgent({ ...options, model: planned(echo) }), /maxTokens for planned/);
  });
});
