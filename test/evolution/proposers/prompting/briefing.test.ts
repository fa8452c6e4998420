// What a model is told, with scripted replies.
import assert from "node:assert/strict";
import fc from "fast-check";
import { replayRun } from "../../../../lib/analysis/replay.js";
import { takeNewFiles } from "../../../../lib/evolution/proposers/prompting/new-files.js";
import { block } from "../../../support/model-server.js";
import { adding, scripted } from "../../../support/scripted.js";
import { closeRuns, curveTask, programOf, start } from "../../../support/tasks.js";

const withModel = (model, task = curveTask(), options = {}) =>
  start(task, { model, batch: undefined, budget: { calls: 10 }, ...options });
const DIFFS = { prompt: { operators: ["diff"] } };

describe("a model's prompts", () => {
  afterEach(closeRuns);

  it("state the limits and baselines, and after a time-out say what was tried and how it went", async () => {
    const model = scripted(() => `Loop for ever.\n${block("return ", "for (;;);\nreturn ")}`);
    const task = curveTask({ limits: { seconds: 0.2 }, baselines: { square: programOf("x * x") } });
    await (await withModel(model, task, { prompt: { attempts: 1 } })).until({ generation: 2 });
    assert.match(model.prompts[0], /may take 0.2 s[^]*square -9.42[^]*Node \d+[^]*Its evaluation took/);
    assert.match(model.prompts[1], /Already tried[^]*Failed \(timeout\)[^]*Loop for ever[^]*\+ +for \(;;\);/);
  });

  it("give a crash one turn to be repaired, in a way that a replay can follow", async () => {
    const replies = [
      block("x * 1.5", "x * y"),
      block("x * y", "x * x"),
      block("x * x", "a"),
      block("return a", "return b"),
    ];
    const [model, task] = [scripted((_, index) => replies[index]), curveTask()];
    const run = await (await withModel(model, task, DIFFS)).until({ generation: 2 });
    assert.match(model.prompts[1], /y is not defined[^]*one reply to repair/);
    assert.deepEqual(
      run.candidates().map(({ status }) => status),
      ["ok", "ok", "error"],
    );
    assert.equal(model.prompts.length, 4);
    assert.deepEqual((await replayRun(run.dir, { task }, () => task)).differences, []);
  });

  it("build on a breakthrough at once on every island, and change course in a stall", async () => {
    const model = scripted((_, index) => adding(index === 0 ? 4 : -10 * index));
    const run = await (await withModel(model, curveTask(), DIFFS)).until({ generation: 6 });
    const [, breakthrough, ...later] = run.candidates();
    assert.deepEqual(
      later.slice(0, 4).map(({ parents }) => parents[0]),
      Array(4).fill(breakthrough.id),
    );
    assert.equal(new Set(later.map(({ island }) => island)).size, 4);
    assert.deepEqual(
      model.prompts.map((text) => text.includes("change your strategy")),
      [false, false, false, false, false, true],
    );
  });

  it("show a large program by relevance in a part that never changes, and more of it on request", async () => {
    const filler = (name) => `export function ${name}() {\n${`  // ${name} goes on and on.\n`.repeat(3000)}}\n`;
    const names = ["alpha", "bravo", "delta", "omega"];
    const initial = {
      "main.ts": "export const f = (x: number) => x * 1.5;\n",
      ...Object.fromEntries(names.map((name) => [`${name}.ts`, filler(name)])),
    };
    const replies = ["SHOW delta.ts", `main.ts\n${block("1.5", "x")}`, `main.ts\n${block("x * x", "x * x + 3")}`];
    const task = curveTask({ initial, goal: "Fit the curve in main.ts. See omega.ts." });
    const run = await (
      await withModel(
        scripted((_, index) => replies[index]),
        task,
      )
    ).until({ generation: 2 });
    const [first, second, third] = run.exchanges().map(({ request }) => request);
    assert.match(first.system!, /omega goes on/);
    assert.doesNotMatch(first.system!, /delta goes on/);
    assert.match(second.messages[2].text, /^delta.ts\n[^]*delta goes on/);
    assert.equal(third.system, first.system);
    assert.ok(third.messages[0].text.length < 3000 && third.messages[0].text.includes("x * x"));
    assert.match(run.best().code, /x \* x \+ 3/);
  });

  it("take any new file out of a reply, as a block or a fence, and leave the rest", () => {
    const lines = fc.array(fc.constantFrom("x = 1", "", "  indented", "b.py", "# main.py", "é"), { minLength: 1 });
    const heading = fc.constantFrom("src/a.py", "`src/a.py`", "### New file: src/a.py", "**src/a.py** (new)");
    const property = fc.property(
      lines,
      heading,
      fc.boolean(),
      fc.constantFrom("\n", "\r\n"),
      (body, title, asBlock, end) => {
        const [open, close] = asBlock ? [["<<<<<<< SEARCH", "======="], ">>>>>>> REPLACE"] : [["```python"], "```"];
        const edit = `main.py\n${block("a", "b")}`;
        const { added, rest } = takeNewFiles([title, ...open, ...body, close, edit].join(end), { "main.py": "a" });
        assert.deepEqual([added, rest], [{ "src/a.py": `${body.join("\n")}\n` }, edit]);
      },
    );
    fc.assert(property, { seed: 1 });
  });
});
