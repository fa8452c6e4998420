import assert from "node:assert/strict";
import { mock } from "node:test";
import { inspect } from "node:util";
import { printsAsList } from "../../lib/base/printing.js";
import { show } from "../../lib/notebook/show.js";
import { plot } from "../../lib/views/plot.js";
import { scripted } from "../support/scripted.js";
import { closeRuns, curveTask, fitAt, programOf, start } from "../support/tasks.js";

describe("the values of a run with a scripted model", function () {
  this.timeout(120_000);
  let run;
  before(async () => {
    const task = curveTask({ heldOut: fitAt([4]), baselines: { square: programOf("x * x") } });
    run = await start(task, { model: scripted(), budget: { calls: 50 } });
    await run.step();
    await run.edit(run.best().id, programOf("x * x + 3"), { note: "by hand" });
  });
  after(closeRuns);

  it("print briefly, without code", () => {
    const lists = ["elites", "candidates", "points", "pareto", "events", "exchanges", "islands", "baselines", "table"];
    for (const value of [run.best(), run.task, run.budget, plot.grid(run), ...lists.map((name) => run[name]())]) {
      assert.ok(inspect(value).split("\n").length <= 11 && !inspect(value).includes("function"), inspect(value));
    }
    assert.match(inspect(run.best()), /^Candidate \S+: score -0.424778, held out -0.141593, .*"by hand"$/);
    assert.match(inspect(run.budget), /6 of 50 calls/);
    assert.match(
      inspect(printsAsList([...Array(50_000).keys()], "item")),
      /^50,000 items:(\n {2}\d){8}\n {2}…\n {2}49999$/,
    );
  });

  it("print a prompt as one line", () => {
    assert.match(inspect(run.preview()), /^Prompt of [\d,]+ characters.*$/);
  });

  it("print a budget whose run has been closed", async () => {
    const other = await start();
    const { budget } = other;
    await other.close();
    assert.equal(inspect(budget), "Budget (closed)");
  });

  it("equal their JSON", () => {
    for (const value of [run.preview(), run.candidates(), run.islands(), run.exchanges(), run.baselines()]) {
      assert.deepEqual(value, JSON.parse(JSON.stringify(value)));
    }
  });

  it("have points that take in a later held-out score, and a list of their own", async () => {
    const { id } = run.points().findLast(({ score, heldOut }) => score !== null && heldOut === null);
    run.points().length = 0;
    const { score } = await run.heldOut(id);
    assert.equal(run.points().find((point) => point.id === id).heldOut, score);
  });

  it("each have a view", () => {
    const cases = [
      [run.task, /^Task curve[^]*x \* 1.5[^]*Baseline square/],
      [run.best().heldOut, /-0.14159 +ok[^]*Feedback: off by/],
      [run.budget, /calls +6 +50 +44/],
      [run.estimate({ generation: 2 }), /candidates +6\n/],
      [run.preview(), /^System prompt[^]*\nPrompt/],
      [run.exchanges(), /^scripted · generation 1[^]*Reply/],
      [run.events(), /edit +8 +by hand/],
      [run.islands(), /^island +best +score +cells/],
      [run.baselines(), /square +-9.4248 +-3.1416/],
      [{ one: run, two: run }, /Best: one -0.42478, two -0.42478/],
    ];
    for (const [value, text] of cases) {
      const log = mock.method(console, "log", () => {});
      try {
        show(value);
      } finally {
        log.mock.restore();
      }
      assert.match(log.mock.calls[0].arguments[0], text);
    }
  });
});
