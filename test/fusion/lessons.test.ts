import assert from "node:assert/strict";
import { join } from "node:path";
import { agentProposer } from "../../lib/fusion/agent-proposer.js";
import { recallLessons, rememberLessons } from "../../lib/fusion/lessons.js";
import { openMemory } from "../../lib/memory/memory.js";
import { replay } from "../../lib/tasks/restore.js";
import { call, said, script } from "../support/agents.js";
import { scratch } from "../support/scratch.js";
import { adding, numberFrom, scripted } from "../support/scripted.js";
import { closeRuns, curveTask, newDir, start, tracked } from "../support/tasks.js";

describe("lessons", function () {
  this.timeout(120_000);
  let memory;
  beforeEach(async () => (memory = await openMemory({ path: join(scratch(), "memory.db") })));
  afterEach(() => Promise.all([memory.close(), closeRuns()]));
  const taught = async () => {
    const run = await start(curveTask({ evaluate: (program) => program.call("f", 2), heldOut: () => 987654 }));
    let { id } = run.best();
    for (const [old, text] of [
      ["1.5", "2"],
      ["2;", "1;"],
      ["1;", "9;"],
    ])
      ({ id } = await run.edit(id, (code) => code.replace(old, text)));
    return run;
  };

  it("are the gains on the way to the best program, with their source, stored once", async () => {
    const run = await taught();
    const [lessons, again] = await Promise.all([rememberLessons(run, memory), rememberLessons(run, memory)]);
    assert.deepEqual(
      lessons.map(({ text }) => text),
      [
        "In the task curve (Fit the curve.), changing `return x * 1;` to `return x * 9;` raised the score from 2 to 18.",
        "In the task curve (Fit the curve.), changing `return x * 1.5;` to `return x * 2;` raised the score from 3 to 4.",
      ],
    );
    assert.equal(lessons[0].source, `run run, candidate ${run.best().id}`);
    assert.deepEqual(again, lessons);
    await rememberLessons(tracked(await run.fork(newDir())), memory);
    assert.equal((await memory.facts()).length, 2);
    assert.deepEqual(await recallLessons(run, memory), []);
    await assert.rejects(rememberLessons(memory, run as any), /expected a run/);
  });

  it("come from the mutator's runs too, and from a model's reflection as inferred", async () => {
    const mutated = await (await start()).until({ generation: 3 });
    assert.ok((await rememberLessons(mutated, memory)).length > 0);
    const model = scripted((text, i) => (/LESSONS/i.test(text) ? "LESSONS:\nAdd constants." : adding(i + 1)));
    const reflective = await (await start(curveTask(), { model, batch: 1, reflectEvery: 2 })).until({ generation: 2 });
    const last = (await rememberLessons(reflective, memory)).at(-1)!;
    assert.match(last.text, /a model concluded: [^]*Add constants/);
    assert.equal(last.inferred, true);
  });

  it("reach an agent that proposes, in a run that replays", async () => {
    const [lesson] = await rememberLessons(await taught(), memory);
    const edit = call("replace_in_file", { path: "main.ts", old: "x * 1.5", new: "x * x" });
    const model = script({ "g1-s0/main": [edit, "Squared."] });
    const run = await start(curveTask(), { batch: 1, model: agentProposer({ model, toolkits: false }) });
    await recallLessons(run, memory);
    await run.step();
    assert.ok(said(model.requests["g1-s0/main.1"]).includes(lesson.text));
    const { ok, checked } = await replay(run.dir, { task: run.task, workers: 1 });
    assert.deepEqual([run.best().origin, ok, checked.actions], ["agent", true, 1]);
  });

  it("reach a later run's prompts by one event, after which the memory has no say", async () => {
    await memory.remember({ text: "The curve is a secret of the user's.", speaker: "someone" });
    const lessons = await rememberLessons(await taught(), memory);
    const model = () => scripted((text) => adding(numberFrom(text)));
    const [reader, dir] = [model(), newDir()];
    const runs = [await start(curveTask(), { model: reader }), await start(curveTask(), { model: model(), dir })];
    for (const run of [...runs, ...runs]) await recallLessons(run, memory);
    assert.equal(runs[0].events().filter(({ kind }) => kind === "recalled").length, 1);

    await runs[1].close();
    await memory.erase(lessons.map(({ id }) => id));
    const [reopened, untaught] = [
      await start(curveTask(), { model: model(), dir }),
      await start(curveTask(), { model: model() }),
    ];
    const ids = async (run) => (await run.until({ generation: 2 })).candidates().map(({ id }) => id);
    assert.deepEqual(await ids(reopened), await ids(runs[0]));
    assert.notDeepEqual(await ids(untaught), await ids(runs[0]));
    assert.ok(reader.prompts.every((text) => text.includes(lessons[0].text) && !/987654|secret/.test(text)));
  });
});
