import assert from "node:assert/strict";
import fc from "fast-check";
import { Front } from "../../../lib/evolution/population/pareto.js";
import { Random } from "../../../lib/base/random.js";
import { findSelection } from "../../../lib/evolution/population/selection.js";
import { closeRuns, curveTask, start } from "../../support/tasks.js";

/** Ten members, best first. The last is the cheapest. */
const members = Array.from({ length: 10 }, (_, i) => ({
  id: `${i}`,
  score: 10 - i,
  size: 1,
  metrics: { cost: 10 - i },
  children: 0,
}));

function shares(name, island = members) {
  const pool = {
    island,
    all: island,
    front: [island[0], island[9]],
    initial: [],
    objectives: ["score", "-cost"],
    candidates: 0,
  };
  const counts = Array(10).fill(0);
  for (let i = 0; i < 2000; i++) counts[findSelection(name).pick(pool, new Random(i)).id] += 1 / 2000;
  return counts;
}

describe("selection", () => {
  afterEach(closeRuns);

  it("leans to high scores, each strategy in its own way", () => {
    for (const name of ["power-law", "weighted", "mixed", "softmax", "beam"])
      assert.ok(shares(name)[0] > shares(name)[8] + 0.02, name);
    assert.deepEqual(shares("beam").slice(5), [0, 0, 0, 0, 0]);
    assert.ok(shares("weighted", members.with(0, { ...members[0], children: 9 }))[0] < shares("weighted")[0] / 5);
    for (const name of ["pareto", "objective"])
      assert.ok(Math.abs(shares(name)[0] - shares(name)[9]) < 0.06 && shares(name)[9] > 0.3, name);
  });

  it("has two baselines: always the initial program, and always the best", async () => {
    const independent = await (await start(curveTask(), { selection: "independent" })).until({ generation: 3 });
    const [initial, ...children] = independent.candidates();
    assert.ok(children.every(({ parents }) => parents.join() === initial.id));
    const climber = await (await start(curveTask(), { selection: "hill-climbing" })).until({ generation: 4 });
    for (const { parents, generation } of climber.candidates().slice(1))
      assert.deepEqual(parents, [climber.best({ generation: generation - 1 }).id]);
  });

  it("takes one of the user's own, which has to be given again", async () => {
    const run = await start(curveTask(), { selection: { name: "worst", pick: ({ all }) => all.at(-1) } });
    await run.until({ generation: 2 });
    assert.equal(run.candidates().at(-1).parents[0], run.elites({ generation: 1 }).at(-1).id);
    await assert.rejects(start(curveTask(), { dir: run.dir }), /"worst", which is not built in/);
    await assert.rejects(start(curveTask(), { selection: "pareto" }), /needs the option objectives/);
    await assert.rejects(start(curveTask(), { selection: "best" }), /selection: .*power-law/);
  });

  it("tells one of the user's own from the built-in one of the same name", async () => {
    const run = await start(curveTask(), { selection: { name: "beam", pick: ({ all }) => all.at(-1) } });
    await run.until({ generation: 2 });
    assert.equal(run.candidates().at(-1).parents[0], run.elites({ generation: 1 }).at(-1).id);
    await assert.rejects(start(curveTask(), { dir: run.dir }), /"your own beam", which is not built in/);
  });

  it("restarts a stalled island, and never the best program's", async () => {
    const run = await start(curveTask({ evaluate: ({ code }) => -code.length }), { islands: 2, restartAfter: 6 });
    await run.inject("export const f = () => 1;", { island: 1 });
    await run.until({ generation: 8 });
    assert.deepEqual(
      run.islands().map(({ restarts }) => restarts.length > 0),
      [true, false],
    );
    assert.ok(run.summary().stall >= 40);
  });
});

describe("the Pareto front", () => {
  afterEach(closeRuns);

  it("is what comparing every pair gives", () => {
    fc.assert(
      fc.property(fc.uniqueArray(fc.tuple(fc.nat(6), fc.nat(6), fc.nat(6)), { selector: String }), (triples) => {
        const items = triples.map(([score, size, cost]) => ({ score, size, metrics: { cost } }));
        const front = new Front(["score", "size", "-cost"]);
        items.forEach((item) => front.offer(item));
        const beats = (a, b) => a !== b && a.score >= b.score && a.size >= b.size && a.metrics.cost <= b.metrics.cost;
        assert.deepEqual(new Set(front.members()), new Set(items.filter((b) => !items.some((a) => beats(a, b)))));
      }),
      { seed: 1 },
    );
  });

  it("keeps the best on each objective when it is full", () => {
    const front = new Front(["score", "-cost"], 3);
    members.forEach((member) => front.offer(member));
    assert.deepEqual(
      front.members().map(({ id }) => id),
      ["0", "1", "9"],
    );
  });

  it("is read from a run for any objectives", async () => {
    const run = await (await start(curveTask(), { objectives: ["score", "-size"] })).until({ generation: 5 });
    assert.equal(run.pareto()[0].id, run.best().id);
    assert.deepEqual(
      run.pareto({ objectives: ["-error"] }).map(({ score }) => score),
      [run.best().score],
    );
    assert.throws(
      () => run.pareto({ objectives: ["speed"] }),
      /No candidate has the metric speed. The best has: error/,
    );
  });
});
