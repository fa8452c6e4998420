import assert from "node:assert/strict";
import { adding, scripted } from "../../support/scripted.js";
import { closeRuns, curveTask, fitAt, newDir, programOf, start, tracked } from "../../support/tasks.js";

describe("staged and repeated evaluation", () => {
  afterEach(closeRuns);

  it("evaluates in full only the children that pass each stage, and any program from a person", async () => {
    const full = [];
    const value = (program) => program.call("f", 0);
    const evaluate = async (program) => (full.push(await value(program)), full.at(-1));
    const cascade = [
      { evaluate: value, within: 1.5 },
      { evaluate: async (program) => -(await value(program)), atLeast: -1.5 },
    ];
    const model = scripted((_, i) => adding([-3, -2, -1, 1, 2, "NaN"][i]));
    const run = await (await start(curveTask({ evaluate, cascade, recheck: "reopen" }), { model })).step();
    const children = run.candidates().slice(1);
    assert.deepEqual(
      children.map(({ status }) => status),
      ["screened", "screened", "ok", "ok", "screened", "invalid"],
    );
    assert.equal(children[0].reason, "stage 1 scored -3, and -1.5 was needed");
    // The initial program is scored twice, to see whether the task is noisy, and so is the best.
    assert.deepEqual(full.toSorted(), [-1, 0, 0, 1, 1]);
    assert.equal((await run.inject(children[4].code)).id, run.best().id);
  });

  it("averages repeats and reports the standard error", async () => {
    const task = curveTask({
      repeats: 4,
      evaluate: (_, { repeat }) => ({ score: [2, 4, 4, 6][repeat], metrics: { repeat } }),
    });
    const { score, metrics } = await task.try(programOf("1"));
    // The sample variance is 8/3, so the standard error is √(2/3).
    assert.deepEqual({ score, ...metrics }, { score: 4, repeat: 1.5, scoreError: Math.sqrt(2 / 3) });
  });

  it("scores the final test only on request, and no fork forgets a look", async () => {
    let looks = 0;
    const finalTest = (program) => (looks++, fitAt([10])(program));
    const run = await (await start(curveTask({ finalTest }))).until({ generation: 2 });
    assert.equal(looks, 0);
    const { id } = run.candidates()[0];
    assert.equal((await run.finalTest(id, { note: "once" })).score, 15 - 100 - Math.PI);
    await run.finalTest(id);
    const fork = tracked(await run.fork(newDir(), { generation: 1 }));
    assert.deepEqual(
      fork
        .events()
        .filter(({ kind }) => kind === "look")
        .map(({ note }) => note),
      ["once", null],
    );
    await assert.rejects((await start()).finalTest(id), /no finalTest evaluator/);
  });
});
