import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { agentProposer } from "../../lib/fusion/agent-proposer.js";
import { ModelError } from "../../lib/models/model.js";
import { replay } from "../../lib/tasks/restore.js";
import { call, said, script } from "../support/agents.js";
import { scratch } from "../support/scratch.js";
import { closeRuns, curveTask, eventually, newDir, programOf, start, warningsOf } from "../support/tasks.js";

const change = (old, text) => call("replace_in_file", { path: "main.ts", old, new: text });
const square = change("x * 1.5", "x * x");
const task = curveTask({ heldOut: () => ({ score: 987654, feedback: "a held-out remark" }) });
const firstSlot = (...turns) => script({ "g1-s0/main": turns });
const runWith = (model, options = {}, agent = {}) =>
  start(task, { batch: 1, model: agentProposer({ model, toolkits: false, ...agent }), ...options });

describe("agentProposer (scripted replies)", function () {
  this.timeout(120_000);
  afterEach(closeRuns);

  it("tries changes on the training cases alone, and is recorded and paid for by the run", async () => {
    const dir = newDir();
    const look = call("shell", { command: `ls ${dir}/history.db` });
    const turns = [square, call("evaluate"), change("x * x", "x * x + 3"), call("evaluate"), look, "Added 3."];
    const model = firstSlot(...turns);
    const run = await runWith(model, { dir }, { maxEvaluations: 1 });
    await run.step();
    const { id, origin, proposer, code, note, score } = run.best();
    assert.deepEqual([origin, proposer, code, note], ["agent", "agent:scripted", programOf("x * x + 3"), "Added 3."]);
    assert.ok(Math.abs(score! + 3 * (Math.PI - 3)) < 1e-12);
    assert.deepEqual([run.candidates().length, run.exchanges(id).length, run.spent.calls], [2, 6, 6]);
    const text = said(model.requests["g1-s0/main.6"]);
    assert.match(text, /"score":-9\.42[^]*had your 1 evaluations[^]*No such file/);
    assert.doesNotMatch(text, /987654|held-out remark/);
    assert.deepEqual((await replay(dir, { task })).differences, []);
  });

  it("asks for no recorded reply again, though a command's output has changed", async () => {
    const model = firstSlot(call("shell", { command: "date +%N" }), square, "Squared.");
    let isStuck = false;
    const stalling = {
      ...model,
      complete: (request, options) =>
        options.label.endsWith(".3") ? new Promise(() => (isStuck = true)) : model.complete(request, options),
    };
    const dir = newDir();
    const first = (await runWith(stalling, { dir })).start();
    await eventually(() => isStuck);
    await first.close();
    const run = await (await runWith(model, { dir })).step();
    assert.deepEqual(
      model.asked,
      [1, 2, 3].map((turn) => `g1-s0/main.${turn}`),
    );
    assert.deepEqual([run.best().code, run.exchanges(run.best().id).length], [programOf("x * x"), 3]);
  });

  it("rejects a program that is not UTF-8", async () => {
    const run = await runWith(
      firstSlot(call("shell", { command: "sed -i 's|1\\.5|x /* caf\\xe9 */|' main.ts" }), "Done."),
    );
    await warningsOf(() => run.step());
    assert.match(run.candidates()[1].reason!, /main.ts is not UTF-8/);
  });

  it("rejects an edit beyond the markers, a link out of the workspace, and no edit", async () => {
    const outside = join(scratch(), "outside.ts");
    writeFileSync(outside, programOf("x * x"));
    const model = script({
      "g1-s0/main": [change("// EVOLVE-BLOCK-END", "// EVOLVE-BLOCK-END\nlet y;"), call("evaluate"), "Done."],
      "g1-s1/main": [call("shell", { command: `ln -sf ${outside} main.ts` }), "Done."],
      "g1-s2/main": ["Nothing to do."],
    });
    const run = await runWith(model, { batch: 3 });
    await warningsOf(() => run.step());
    const [, beyond, link, idle] = run.candidates();
    assert.match(said(model.requests["g1-s0/main.3"]), /changed outside its EVOLVE-BLOCK markers/);
    assert.deepEqual([beyond.status, link.status, idle.status], ["rejected", "rejected", "unchanged"]);
    assert.match(beyond.reason!, /outside its EVOLVE-BLOCK markers/);
    assert.match(link.reason!, /outside the workspace/);
  });

  it("stops at the run's budget, and keeps the work that was paid for", async () => {
    const model = firstSlot(square, call("evaluate"), call("evaluate"), "Done.");
    const run = await runWith(model, { budget: { calls: 2 } });
    assert.match(await warningsOf(() => run.until({ generation: 5 })), /budget of 2 calls/);
    assert.deepEqual([model.asked.length, run.generation, run.best().code], [2, 1, programOf("x * x")]);
  });

  it("lets a wrong key stop the run after one call, and names a wrong option", async () => {
    const run = await runWith({ name: "locked", complete: () => Promise.reject(new ModelError("auth", "Wrong key.")) });
    await assert.rejects(run.step(), /Wrong key/);
    assert.deepEqual([run.generation, run.exchanges().length], [0, 1]);
    assert.throws(() => agentProposer({ model: firstSlot(), mounts: [] } as any), /unknown option mounts/);
    assert.throws(() => agentProposer({} as any), /model is missing/);
  });
});
