// Each fixture was written by the release that brought its version of a format. None is ever written again: later releases must read it.
import assert from "node:assert/strict";
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { createAgent } from "../../lib/agent/create.js";
import { evaluateAgent } from "../../lib/agent-eval/evaluate.js";
import { loadTasks } from "../../lib/agent-eval/tasks.js";
import { scriptedModel } from "../../lib/agent/scripted.js";
import { openSkills } from "../../lib/agent/skills/open.js";
import { findBlocks } from "../../lib/evolution/program/blocks.js";
import { openRun } from "../../lib/evolution/evolve.js";
import { evolveTool } from "../../lib/fusion/evolve-tool.js";
import { openMemory } from "../../lib/memory/memory.js";
import { readRecording } from "../../lib/models/recording.js";
import { replayModel } from "../../lib/models/replay.js";
import { connect } from "../../lib/store/database.js";
import { psro } from "../../lib/tasks/psro-solve.js";
import { solve } from "../../lib/tasks/solve.js";
import { echo, echoTask, planned } from "../agent-eval/support.js";
import { block } from "../support/model-server.js";
import { scratch } from "../support/scratch.js";
import { scripted } from "../support/scripted.js";
import { closeRuns, curveTask, fitAt, start, tracked, warningsOf } from "../support/tasks.js";

const fixture = (name) => fileURLToPath(new URL(`../fixtures/formats/${name}`, import.meta.url));
const textOf = (name) => readFileSync(fixture(name), "utf8");

/** Opening may migrate a file, so tests open a copy. */
function copyOf(name) {
  const path = join(scratch(), name);
  cpSync(fixture(name), path, { recursive: true });
  return path;
}

/** `actual` without the fields that `expected` lacks, since a later version may add some. */
function asOld(actual, expected) {
  if (Array.isArray(actual)) return actual.map((item, i) => asOld(item, expected?.[i]));
  if ([actual, expected].some((value) => typeof value !== "object" || value === null)) return actual;
  return Object.fromEntries(Object.keys(expected).map((key) => [key, asOld(actual[key], expected[key])]));
}

/** The file holds what the version that wrote the fixture read from it. */
function assertAsWritten(actual, name) {
  const expected = JSON.parse(textOf(name));
  assert.deepEqual(asOld(JSON.parse(JSON.stringify(actual)), expected), expected);
}

describe("version 1 of", () => {
  afterEach(closeRuns);

  it("a history reads as it did, and goes on", async () => {
    const dir = copyOf("history-1");
    const file = connect(join(dir, "history.db"));
    assert.equal(file.pragma("user_version", { simple: true }), 1);
    file.close();
    const [reader, expected] = [tracked(await openRun(dir)), JSON.parse(textOf("history-1.json"))];
    const actual = {
      ...{ candidates: reader.candidates(), events: reader.events(), exchanges: reader.exchanges() },
      ...{ baselines: reader.baselines(), elites: reader.elites().map(({ id }) => id), spent: reader.spent },
    };
    assertAsWritten(actual, "history-1.json");
    const task = curveTask({ heldOut: fitAt([4]) });
    // The fixture is a fork, whose parent is not kept.
    const run = await (await start(task, { dir, batch: 4 })).step();
    assert.deepEqual({ ...run.spent, seconds: 0 }, { ...expected.spent, seconds: 0 });
    assert.deepEqual(run.budget.limits, expected.events.findLast(({ kind }) => kind === "budget").limits);
    assert.equal(reader.candidates().length, expected.candidates.length + 4);
  });

  it("a model's recording gives each request the reply that the history holds", async () => {
    const model = replayModel(fixture("recording-1.jsonl"));
    const replies = [];
    for (const { request, label } of readRecording(fixture("recording-1.jsonl")).takes)
      replies.push(await model.complete(request, { label }));
    assert.equal(replies.length, 3);
    assert.deepEqual(
      replies,
      JSON.parse(textOf("history-1.json")).exchanges.map(({ reply }) => reply),
    );
  });

  it("the markers are found in each of their spellings, and nowhere else", () => {
    const text = textOf("markers-1.txt");
    const blocks = findBlocks(text).map(({ start, end }) => text.slice(start, end));
    assert.deepEqual(blocks, ["slashes\n", "hash\n", "", "two\nlines\n", "last\n"]);
  });

  it("a file of agent tasks has every field", () => {
    assertAsWritten(loadTasks(fixture("agent-tasks-1.yaml")), "agent-tasks-1.json");
  });

  it("an evaluation keeps its verdicts and its budget, and finishes its open attempt (scripted model)", async () => {
    const [dir, model] = [copyOf("evaluation-1"), planned(echo)];
    const options = { dir, model, tasks: [..."abc"].map(echoTask), variants: ["full" as const] };
    const { status, attempts, spent } = await evaluateAgent(options);
    assertAsWritten({ attempts: attempts.slice(0, 2), spent }, "evaluation-1.json");
    assert.deepEqual([status, model.asked.length], ["budget", 0]);
    const last = await evaluateAgent({ ...options, budget: { calls: 6 } });
    assert.deepEqual([last.attempts.map(({ passed }) => passed), model.asked.length], [[true, false, true], 1]);
  });

  it("a library's looks at held-out cases still count (scripted model)", async () => {
    const skills = await openSkills(copyOf("looks-1"));
    const heldOut = [2, 3, 4, 5, 6, 7, 8, 9].map((x) => ({ input: x, output: 3 * x }));
    const lookAt = async (expression) => {
      const model = scripted(() => block("x * 2", expression));
      const options = { dir: scratch(), heldOut, workers: 1, batch: 1, generations: 1, model };
      return (await evolveTool(skills, "triple", options)).heldOut!.look;
    };
    // The second is the contest that the fixture holds.
    assert.deepEqual([await lookAt("x * x * 3"), await lookAt("x * x + 2 * x")], [2, 1]);
    skills.close();
  });

  it("a memory with names that differ only in case keeps every fact", async () => {
    const memory = await openMemory({ path: copyOf("memory-1-spellings.db") });
    const whole = ({ id, text, at, until, learnt, about }) => JSON.stringify([id, text, at, until, learnt, about]);
    const expected = JSON.parse(textOf("memory-1-spellings.json"));
    assert.deepEqual((await memory.facts({ history: true })).map(whole), expected.map(whole));
    assert.deepEqual(
      (await memory.validate()).map(({ kind }) => kind),
      ["contradiction"],
    );
    await memory.update({ relation: { from: "TOVA BRANDT", type: "lives in", to: "Bern", single: true } });
    const homes = await memory.facts({ about: { type: "person", name: "Tova Brandt" } });
    assert.deepEqual(
      homes.map(({ relation }) => relation!.to.name),
      ["Bern"],
    );
    await memory.close();
  });

  it("a CFR rule has its markers, and solves as DCFR does", async () => {
    const rule = textOf("rule-1.txt");
    assert.equal(findBlocks(rule).length, 1);
    const [stored, builtIn] = await Promise.all(
      [rule, "dcfr"].map((rule) => solve("kuhn_poker", { rule, iterations: 100 })),
    );
    assert.ok(Math.abs(stored.nashConv - builtIn.nashConv) < 1e-12 && stored.nashConv < 0.01);
  });

  it("a meta-solver has its markers, and trains as regret matching does", async () => {
    const train = textOf("meta-solver-1.txt");
    assert.equal(findBlocks(train).length, 1);
    // Over many more steps, regret matching magnifies a difference in rounding.
    const options = { epochs: 6, parameters: { steps: 100 } };
    const [stored, builtIn] = await Promise.all(
      [train, "rm"].map((train) => psro("kuhn_poker", { train, ...options })),
    );
    assert.ok(Math.abs(stored.nashConv - builtIn.nashConv) < 1e-9 && stored.nashConv < 0.5);
  });

  for (const name of ["memory-1.db", "memory-1.jsonl"]) {
    it(`${name} gives back its facts, links and traces, and is searched`, async () => {
      const isExport = name.endsWith("jsonl");
      const memory = await openMemory({ path: isExport ? join(scratch(), "memory.db") : copyOf(name) });
      if (isExport) await memory.import(fixture(name));
      const [facts, runs, events] = [
        await memory.facts(),
        await memory.traces.runs(),
        await memory.traces.events("study"),
      ];
      const superseded = await memory.get(JSON.parse(textOf("memory-1.json")).superseded.id);
      assertAsWritten({ facts, superseded, runs, events }, "memory-1.json");
      assert.equal((await memory.search("What wins on Leduc?"))[0].text, "DCFR wins on Leduc, à peine.");
      await memory.close();
    });
  }

  it("a skill library has its versions and calls, and its folder alone is admitted by another", async () => {
    const skills = await openSkills(copyOf("skills-1"));
    const [versions, usage, failures] = [skills.versions("double"), skills.usage("double"), skills.failures("double")];
    assertAsWritten({ versions, usage, failures }, "skills-1.json");
    const other = await openSkills(scratch());
    await other.add(join(skills.dir, "double"));
    for (const each of [skills, other]) {
      assert.equal(await each.call("double", { x: 21 }), 42);
      each.close();
    }
  });

  it("an agent's folder has its trace and account, and goes on from its snapshot (scripted model)", async () => {
    const agent = await createAgent({ dir: copyOf("agent-1"), model: scriptedModel(fixture("agent-script-1.json")) });
    // Reopening may add events, such as a changed definition.
    const events = agent.events().slice(0, JSON.parse(textOf("agent-1.json")).events.length);
    assertAsWritten({ events, spent: agent.spent }, "agent-1.json");
    const note = () => readFileSync(join(agent.workspace, "note.txt"), "utf8");
    assert.equal(note(), "second");
    assert.equal((await agent.run("Undo it.")).text, "Put back.");
    assert.equal(note(), "first");
    await agent.close();
  });
});

describe("version 2 of a history", () => {
  afterEach(closeRuns);

  it("reads as it did, with its artifacts, its exchanges and a fork", async () => {
    const [dir, actual] = [copyOf("history-2"), {}];
    for (const name of ["parent", "fork"]) {
      const file = connect(join(dir, name, "history.db"));
      assert.equal(file.pragma("user_version", { simple: true }), 2);
      file.close();
    }
    for (const name of ["parent", "fork"]) {
      const run = tracked(await openRun(join(dir, name)));
      actual[name] = {
        ...{ candidates: run.candidates(), events: run.events(), exchanges: run.exchanges(), spent: run.spent },
        ...{ elites: run.elites().map(({ id }) => id), artifacts: run.candidates().map(({ id }) => run.artifact(id)) },
      };
    }
    assertAsWritten(actual, "history-2.json");
  });

  it("goes on from one account, of which 5 calls are left (scripted model)", async () => {
    const dir = copyOf("history-2");
    const evaluate = async (program) => ({
      ...(await fitAt([1, 2, 3])(program)),
      artifact: [await program.call("f", 1)],
    });
    const model = scripted(undefined, { price: { input: 1, output: 2 } });
    const open = (name) =>
      start(curveTask({ evaluate, heldOut: fitAt([4]) }), { dir: join(dir, name), batch: 2, model });
    const [parent, fork] = [await open("parent"), await open("fork")];
    await warningsOf(async () => {
      await fork.step();
      await parent.until({ generation: 10 });
    });
    assert.deepEqual([model.prompts.length, parent.spent.calls], [5, 12]);
  });
});

describe("version 3 of a history", () => {
  const state = process.env.XDG_STATE_HOME;
  afterEach(async () => {
    await closeRuns();
    process.env.XDG_STATE_HOME = state;
  });

  it("reads as it did", async () => {
    const run = tracked(await openRun(copyOf("history-3")));
    const [candidates, events, exchanges] = [run.candidates(), run.events(), run.exchanges()];
    assertAsWritten({ candidates, events, exchanges, elites: run.elites().map(({ id }) => id) }, "history-3.json");
    assert.deepEqual(run.consultations(), []);
  });

  // The folder spent 2 of its 7 calls, and a copy of it 4 more.
  for (const [where, home, left] of [
    ["its account of version 1", () => copyOf("account-1"), 1],
    ["its own totals on another machine", scratch, 5],
  ] as const) {
    it(`goes on from ${where} (scripted model)`, async () => {
      process.env.XDG_STATE_HOME = home();
      const model = scripted();
      const run = await start(curveTask(), { dir: copyOf("history-3"), batch: 2, model });
      await warningsOf(() => run.until({ generation: 10 }));
      assert.equal(model.prompts.length, left);
    });
  }
});

describe("version 4 of a history", () => {
  afterEach(closeRuns);

  it("reads as it did, with a tuned child and its evaluator's questions", async () => {
    const run = tracked(await openRun(copyOf("history-4")));
    const [candidates, events, consultations] = [run.candidates(), run.events(), run.consultations()];
    assertAsWritten({ candidates, events, consultations, patch: run.patch() }, "history-4.json");
  });
});

describe("version 3 of a memory", () => {
  it("is searched through its stored index", async () => {
    const memory = await openMemory({ path: copyOf("memory-3.db") });
    assertAsWritten(await memory.search("What wins on Leduc?"), "memory-3.json");
    assert.equal((await memory.facts()).length, 1001);
    await memory.close();
  });
});

describe("version 2 of", () => {
  for (const name of ["memory-2.db", "memory-2.jsonl"]) {
    it(`${name} gives back its facts, and what was believed on each day`, async () => {
      const isExport = name.endsWith("jsonl");
      const memory = await openMemory({ path: isExport ? join(scratch(), "memory.db") : copyOf(name) });
      if (isExport) await memory.import(fixture(name));
      assertAsWritten(await memory.facts({ history: true }), "memory-2.json");
      const rulesOn = async (asOf) =>
        (await memory.facts({ about: "leduc", at: "2025-03", asOf })).map(({ relation }) => relation!.to.name);
      assert.deepEqual([await rulesOn("2025-07-15"), await rulesOn("2025-08-15")], [[], ["CFR+"]]);
      await memory.close();
    });
  }

  it("an agent's folder keeps its restrictions, what it has read and its backup (scripted model)", async () => {
    const agent = await createAgent({ dir: copyOf("agent-2"), model: scriptedModel(fixture("agent-script-2.json")) });
    const events = agent.events().slice(0, JSON.parse(textOf("agent-2.json")).events.length);
    assertAsWritten({ events, spent: agent.spent }, "agent-2.json");
    const note = () => readFileSync(join(agent.workspace, "note.txt"), "utf8");
    await agent.run("Write it again.");
    assert.equal(note(), "again");
    assert.match(agent.calls().at(-1)!.result!, /no tool.*create_agent/i);
    await agent.restore(agent.backups()[0]);
    assert.equal(note(), "the person's");
    await agent.close();
  });
});
