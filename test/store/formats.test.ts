// Each fixture was written by the first version of its format. None is ever written again: later releases must read it.
import assert from "node:assert/strict";
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { findBlocks } from "../../lib/evolution/blocks.js";
import { openRun } from "../../lib/evolution/evolve.js";
import { readRecording } from "../../lib/models/recording.js";
import { replayModel } from "../../lib/models/replay.js";
import { connect } from "../../lib/store/database.js";
import { psro } from "../../lib/tasks/psro-solve.js";
import { solve } from "../../lib/tasks/solve.js";
import { scratch } from "../support/scratch.js";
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
    assert.deepEqual(asOld(actual, expected), expected);
    const task = curveTask({ heldOut: fitAt([4]) });
    const goOn = async () => (await start(task, { dir, batch: 4 })).step();
    // The fixture is a fork, whose parent is not kept.
    assert.match(await warningsOf(goOn), /goes on from its own copy of the account/);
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
    const [stored, builtIn] = await Promise.all([train, "rm"].map((train) => psro("kuhn_poker", { train, epochs: 6 })));
    assert.ok(Math.abs(stored.nashConv - builtIn.nashConv) < 1e-9 && stored.nashConv < 0.5);
  });
});
