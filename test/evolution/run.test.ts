import assert from "node:assert/strict";
import { existsSync, rmSync } from "node:fs";
import { inspect } from "node:util";
import { evolve, openRun } from "../../lib/evolution/evolve.js";
import {
  closeRuns,
  curveTask,
  eventually,
  fitAt,
  newDir,
  programOf,
  start,
  tracked,
  warningsOf,
} from "../support/tasks.js";

describe("a run", () => {
  afterEach(closeRuns);

  it("steps, improves, and reports the best of any generation", async () => {
    const run = await start();
    assert.deepEqual(
      run.candidates().map(({ origin, generation }) => [origin, generation]),
      [["initial", 0]],
    );
    await run.step();
    await run.until({ generation: 8 });
    await run.until({ generation: 3 });
    const all = run.candidates();
    assert.deepEqual([run.generation, all.length], [8, 49]);
    for (let generation = 0; generation <= 8; generation++) {
      const scores = all.filter((each) => each.generation <= generation).map(({ score }) => score ?? -Infinity);
      assert.equal(run.best({ generation }).score, Math.max(...scores));
    }
    assert.ok(run.best().score > all[0].score);
    assert.equal(run.lineage(run.best().id)[0].id, all[0].id);
    assert.equal(run.elites()[0].id, run.best().id);
    assert.match(inspect(run), /^Run of curve: generation 8, 49 candidates/);
    assert.throws(() => run.best({ generation: 9 }), /no generation 9: it has 0 to 8/);
  });

  for (const lag of [1, 3]) {
    it(`has one history for a seed, whatever the workers and reopenings (lag ${lag})`, async () => {
      const script = async (options, between) => {
        let run = await start(curveTask(), { seed: 5, lag, migrateEvery: 2, ...options });
        for (const generation of [2, 4, 5, 9]) {
          run = await between(run, generation);
          if (generation === 4) await run.edit(run.best().id, (code) => code.replace("return", "return 1 +"));
          if (generation === 5) await run.ban(run.best().id);
        }
        return run.candidates();
      };
      const straight = await script({ workers: 2 }, (run, generation) => run.until({ generation }));
      const stumbling = await script({}, async (run, generation) => {
        while (run.generation < generation) {
          await run.close();
          run = await (await start(curveTask(), { dir: run.dir })).step();
        }
        return run;
      });
      assert.deepEqual(stumbling, straight);
      assert.notDeepEqual(await script({ seed: 6 }, (run, generation) => run.until({ generation })), straight);
    });
  }

  it("evaluates no program twice but the first and the best, also across an interrupt", async () => {
    const seen = [];
    const evaluate = async (program) => {
      if (seen.length === 9) {
        seen.push("interrupt");
        process.emit("SIGINT");
        await new Promise(() => {});
      }
      const result = await fitAt([1, 2, 3])(program);
      seen.push(program.code);
      return result;
    };
    // Mocha aborts its run on SIGINT.
    const listeners = process.listeners("SIGINT");
    process.removeAllListeners("SIGINT");
    const run = await start(curveTask({ evaluate, recheck: "reopen" }));
    await assert
      .rejects(run.until({ generation: 5 }), /Interrupted/)
      .finally(() => listeners.forEach((each) => process.on("SIGINT", each)));
    assert.deepEqual([run.generation, run.running], [1, false]);
    await run.until({ generation: 5 });
    const copy = await run.inject(run.best().code);
    assert.deepEqual([copy.duplicateOf, copy.score], [run.best().id, run.best().score]);
    const again = seen.filter((code, i) => seen.indexOf(code) < i);
    assert.deepEqual(again, [run.candidates()[0].code, run.best().code]);
    assert.deepEqual(run.candidates({ generation: 5 }), (await (await start()).until({ generation: 5 })).candidates());
  });

  it("evolves in the background while it is read and edited", async () => {
    const run = await start();
    const reader = tracked(await openRun(run.dir));
    run.start();
    await eventually(() => reader.generation >= 2);
    const child = await run.edit(run.candidates()[0].id, programOf("x - 100"));
    await eventually(() => run.generation > child.generation);
    await run.pause();
    assert.deepEqual([run.running, run.error], [false, null]);
    assert.ok(
      run
        .candidates()
        .some(({ parents, generation }) => parents[0] === child.id && generation === child.generation + 1),
    );
    assert.deepEqual(reader.elites(), run.elites());
    assert.equal(reader.table().numRows(), run.candidates().length);
    assert.equal(reader.table().get("error", 0), -run.candidates()[0].score);
  });

  it("is the same object when opened again, keeps its settings, and records changes", async () => {
    const run = await start(curveTask(), { seed: 3, batch: 4 });
    assert.equal(await evolve(curveTask(), { dir: `${run.dir}/` }), run);
    assert.equal((await run.step()).candidates().length, 5);
    await evolve(curveTask(), { dir: run.dir, batch: 2 });
    assert.equal((await run.step()).candidates().length, 7);
    const batches = run
      .events()
      .flatMap((event) => (event.kind === "settings" ? [[event.generation, event.settings.batch]] : []));
    assert.deepEqual(batches, [
      [0, 4],
      [1, 2],
    ]);
    await assert.rejects(evolve(curveTask(), { dir: run.dir, seed: 4 }), /seed 3, which cannot change to 4/);
    assert.equal((await run.step()).generation, 3);
  });

  it("is opened once by two calls at a time, and two loops stop at their common goal", async () => {
    const dir = newDir();
    const [run, same] = await Promise.all([start(curveTask(), { dir }), start(curveTask(), { dir })]);
    assert.equal(same, run);
    await run.start({ generation: 3 }).until({ generation: 3 });
    await eventually(() => !run.running);
    assert.equal(run.generation, 3);
    await start(curveTask(), { dir, selection: "objective", objectives: ["-error"] });
    assert.equal((await run.step()).generation, 4);
    await assert.rejects(openRun(`${dir}/history.db`), /is a file. Give the run's folder/);
  });

  it("starts afresh when its folder was deleted under it", async () => {
    const run = await (await start()).step();
    rmSync(run.dir, { recursive: true });
    assert.equal((await start(curveTask(), { dir: run.dir })).generation, 0);
  });

  it("leaves no folder when the initial program fails or an option is wrong", async () => {
    const dir = newDir();
    await assert.rejects(
      evolve(curveTask({ initial: programOf("y") }), { dir }),
      /initial program .* y is not defined/,
    );
    await assert.rejects(evolve(curveTask(), { dir, batch: 0, sead: 1 }), /batch: .*\(got 0\); unknown option sead/);
    await assert.rejects(openRun(dir), /There is no run in/);
    assert.equal(existsSync(dir), false);
  });

  it("reports held-out scores and baselines, which steer nothing", async () => {
    const baselines = { exact: programOf("x * x + Math.PI") };
    const run = await (await start(curveTask({ heldOut: fitAt([10]), baselines }))).until({ generation: 4 });
    assert.deepEqual(
      run.baselines().map(({ name, score, heldOut }) => [name, score, heldOut.score]),
      [["exact", 0, 0]],
    );
    for (const generation of [0, 2, 4]) {
      const best = run.best({ generation });
      assert.deepEqual(best.heldOut, await run.task.try(best.code, { heldOut: true }));
    }
    const plain = await (await start()).until({ generation: 4 });
    assert.deepEqual(
      run.candidates().map(({ code }) => code),
      plain.candidates().map(({ code }) => code),
    );
  });

  it("warns when a generation fails, and stops when nothing works", async () => {
    const initial = programOf("x * 1.5");
    const run = await start(curveTask({ evaluate: ({ code }) => (code === initial ? 0 : NaN) }), { patience: 12 });
    const warnings = await warningsOf(() =>
      assert.rejects(run.until({ generation: 9 }), /last 12 proposals all failed[^]*NaN/),
    );
    assert.match(warnings, /all 6 proposals of generation 1 failed/);
    assert.equal(run.generation, 2);
  });
});
