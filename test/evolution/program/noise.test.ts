import assert from "node:assert/strict";
import { compare } from "../../../lib/analysis/compare.js";
import { evolve, openRun } from "../../../lib/evolution/evolve.js";
import { judge } from "../../../lib/evolution/program/noise.js";
import { replay } from "../../../lib/tasks/restore.js";
import { convergence } from "../../../lib/views/run/convergence.js";
import { report } from "../../../lib/views/report/report.js";
import { forged } from "../../support/forge.js";
import { constant, normal, numberTask, uniforms } from "../../support/noise.js";
import { closeRuns, newDir, start, tracked } from "../../support/tasks.js";

const reading = (score: number, seconds = 1) => ({ status: "ok", score, seconds });

/** Each program scores its number plus these, in turn: first by luck, and then five times with the mean 0. */
const DRAWS = [50, -2, -1, 0, 1, 2];
function lucky() {
  const counts = new Map<number, number>();
  return (value: number) => {
    const count = counts.get(value) ?? 0;
    counts.set(value, count + 1);
    return value + (value === 1 ? DRAWS[1 + (count % 5)] : DRAWS[count === 0 ? 0 : 1 + ((count - 1) % 5)]);
  };
}

describe("judging a score", () => {
  it("takes one evaluation for an exact score, and finds the least change in one", async () => {
    const same = await judge([reading(0.1 + 0.2)], async () => reading(0.3));
    assert.deepEqual([same.agreement, same.fresh.length], ["same", 1]);
    assert.equal((await judge([reading(1)], async () => reading(1 + 1e-9))).agreement, "changed");
  });

  it("raises no alarm at normal noise, and misses no shift of 20 deviations", async () => {
    const draw = uniforms(3);
    for (let trial = 0; trial < 500; trial++) {
      const known = Array.from({ length: 5 }, () => reading(normal(draw)));
      assert.notEqual((await judge(known, async () => reading(normal(draw)))).agreement, "changed");
      assert.equal((await judge(known, async () => reading(20 + normal(draw)))).agreement, "changed");
    }
  });

  it("excuses a timed score on a slower machine, but not on one as fast", async () => {
    const known = [100, 101, 99].map((score) => reading(score));
    const after = async (seconds) => (await judge(known, async (i) => reading(50 + (i % 2), seconds))).agreement;
    assert.deepEqual([await after(2), await after(1)], ["unsure", "changed"]);
  });
});

describe("a task that does not say that it is noisy", () => {
  afterEach(closeRuns);

  it("has its best reported from fresh measurements, in views and the report too", async () => {
    const run = await start(numberTask(lucky()));
    const { id } = await run.inject(constant(10));
    await run.close();
    const reader = tracked(await openRun(run.dir));
    const { score, measured } = reader.best();
    assert.deepEqual([score, measured.recorded, measured.count, reader.candidate(id).score], [10, 60, 5, 60]);
    // Student's t for four degrees of freedom, times the standard error of -2 to 2.
    const margin = 2.7764 * Math.sqrt(2.5 / 5);
    assert.ok(Math.abs(measured.high - 10 - margin) < 1e-3 && Math.abs(10 - measured.low - margin) < 1e-3);
    assert.match(String(convergence(reader)), /best 10 ± 2,/);
    assert.match(
      report(reader).markup,
      /Best score<\/dt><dd>10 ± 2<[^]*5 fresh measurements[^]*score of 60, which was/,
    );
  });

  it("claims no certainty when a rare win does not come again", async () => {
    let wins = 1;
    const run = await start(numberTask((value) => (value === 10 && wins-- > 0 ? 16 : value), { noisy: true }));
    await run.inject(constant(10));
    const { mean, high } = run.best().measured;
    // Student's t for five degrees of freedom. Five tens and a 16 have a standard error of 1.
    assert.deepEqual([mean, (high - mean).toFixed(3)], [10, "2.571"]);
  });

  it("keeps its best when a worse program is luckier", async () => {
    const score = lucky();
    let isFirst = true;
    const run = await start(
      numberTask((value) => score(value) + (value === 2 && isFirst ? ((isFirst = false), 99) : 0)),
    );
    const good = await run.inject(constant(30));
    assert.equal((await run.inject(constant(2))).score, 151);
    assert.deepEqual([run.best().id, run.best().score], [good.id, 30]);
  });

  it("does not reach a goal by luck", async () => {
    const run = await start(numberTask(lucky()), { batch: 1 });
    await run.inject(constant(-1000));
    await run.inject(constant(3));
    await run.until({ score: 53, generation: 1 });
    assert.equal(run.generation, 1);
  });

  it("is compared by fresh measurements", async () => {
    const counts = new Map<string, number>();
    const evaluate = ({ code }) => {
      const count = counts.get(code) ?? 0;
      counts.set(code, count + 1);
      return DRAWS[count === 0 ? 0 : 1 + (count % 5)];
    };
    const task = numberTask(() => 0, { evaluate });
    const options = { dir: newDir(), seeds: 1, until: { candidates: 4 }, batch: 2, workers: 1 };
    const { variants } = await compare(task, { ...options, variants: { one: { islands: 1 }, two: { islands: 2 } } });
    assert.deepEqual(
      variants.map(({ score }) => score.mean),
      [0, 0],
    );
  });

  it("goes on and replays while it is honest, but not with other data or a false score", async () => {
    const draw = uniforms(5);
    const taskAt = (level) => numberTask(() => level + normal(draw));
    const run = await (await start(taskAt(-50))).until({ generation: 2 });
    await run.close();
    await (await (await start(taskAt(-50), { dir: run.dir })).step()).close();
    const check = (dir, level) => replay(dir, { task: taskAt(level), workers: 1, check: "best" });
    assert.deepEqual((await check(run.dir, -50)).differences, []);
    await assert.rejects(evolve(taskAt(50), { dir: run.dir, workers: 1 }), /The evaluator has changed/);
    assert.equal((await check(run.dir, 50)).ok, false);
    for (const sql of [
      "UPDATE candidates SET score = 999 WHERE seq = 1",
      "UPDATE measurements SET score = score + 999",
    ])
      assert.equal((await check(forged(run.dir, sql), -50)).ok, false, sql);
  });
});

describe("an exact task", () => {
  afterEach(closeRuns);

  it("has no interval, and is refused after a change that spares its first and best programs", async () => {
    const run = await start(numberTask((value) => value));
    for (const value of [9, 4]) await run.inject(constant(value));
    assert.deepEqual([run.best().score, run.best().measured], [9, undefined]);
    await run.close();
    const changed = numberTask((value) => (value === 4 ? 0 : value));
    await assert.rejects(evolve(changed, { dir: run.dir, workers: 1 }), /scored 4 and now scores 0/);
  });
});
