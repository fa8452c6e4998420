// A copy of a folder whose writer is waiting holds what a kill would leave.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { eventually } from "../support/eventually.js";
import { constant, numberTask } from "../support/noise.js";
import { scripted } from "../support/scripted.js";
import { closeRuns, newDir, start, tracked } from "../support/tasks.js";

/** Another process copies, since closing a file here would drop SQLite's locks on it. */
function asIfKilled(dir: string) {
  const copy = newDir();
  execFileSync("cp", ["-R", dir, copy]);
  return copy;
}

/** A task that notes each number that it scores, and that waits for `release` before it scores `slow`. */
function watched(slow: number | null, overrides = {}) {
  const seen: number[] = [];
  let release;
  const gate = new Promise((resolve) => (release = resolve));
  const evaluate = async (program) => {
    const value = await program.call("f");
    seen.push(value);
    if (value === slow) await gate;
    return -value;
  };
  return { task: numberTask(() => 0, { evaluate, ...overrides }), seen, release };
}

describe("a kill loses no finished evaluation", () => {
  afterEach(closeRuns);

  it("under start (scripted model)", async () => {
    const model = scripted((_, index) => `\`\`\`ts\n${constant(index + 2)}\`\`\``);
    const options = { model, batch: 3, workers: 2, prompt: { operators: ["rewrite"] } };
    const [first, second] = [watched(4), watched(null)];
    const run = await start(first.task, options);
    run.start();
    await eventually(() => first.seen.includes(4) && run.history.sql("SELECT 1 FROM pending").all().length === 2);
    const dir = asIfKilled(run.dir);
    const paused = run.pause();
    first.release();
    await paused;
    const again = await (await start(second.task, { ...options, dir })).step();
    assert.deepEqual(
      again
        .candidates()
        .map(({ score }) => score)
        .sort(),
      [-1, -2, -3, -4],
    );
    assert.deepEqual(
      second.seen.filter((value) => value !== 1),
      [4],
    );
  });

  it("in a re-scoring fork, whose scores another evaluator does not take over", async () => {
    const run = await start(numberTask((value) => value));
    for (const value of [2, 3, 4]) await run.inject(constant(value));
    const [first, second] = [watched(4, { version: 2 }), watched(null, { version: 2 })];
    const dir = newDir();
    const forking = run.fork(dir, { task: first.task, workers: 1 });
    await eventually(() => first.seen.includes(4));
    const copies = [asIfKilled(dir), asIfKilled(dir)];
    first.release();
    tracked(await forking);
    const scores = async (copy, task) =>
      tracked(await run.fork(copy, { task }))
        .candidates()
        .map(({ score }) => score);
    assert.deepEqual(await scores(copies[0], second.task), [-1, -2, -3, -4]);
    assert.deepEqual(
      second.seen.filter((value) => value !== 1),
      [4],
    );
    assert.deepEqual(
      await scores(
        copies[1],
        numberTask((value) => 10 * value, { version: 2 }),
      ),
      [10, 20, 30, 40],
    );
  });
});
