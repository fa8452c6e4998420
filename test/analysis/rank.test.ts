import assert from "node:assert/strict";
import { copyFileSync, mkdirSync, readFileSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { rank } from "../../lib/analysis/rank.js";
import { forged, sharedTask, steeredRun } from "../support/forge.js";
import { scratch } from "../support/scratch.js";
import { closeRuns, curveTask, fitAt, programOf, start } from "../support/tasks.js";

describe("rank", function () {
  this.timeout(120_000);
  const folder = scratch();
  const near = (actual, expected) => assert.ok(Math.abs(actual - expected) < 1e-9, `${actual} is not ${expected}`);
  let made, rows, row;

  /** A run whose best program is x² plus a constant. */
  async function handIn(name, constant, task = sharedTask()) {
    const run = await start(task, { dir: join(folder, name) });
    await run.inject(programOf(`x * x + ${constant}`));
    await run.close();
    return run.dir;
  }

  before(async () => {
    made = await steeredRun();
    forged(made.dir, "", join(folder, "run-a"));
    const honest = await handIn("run-b/runs/curve", 2);
    forged(honest, "UPDATE candidates SET score = 0 WHERE seq = 1", join(folder, "run-c"));
    await handIn("run-d", 1, sharedTask({ evaluate: fitAt([1]), options: { easy: true } }));
    await handIn("run-e", 3.14, curveTask({ name: "other" }));
    truncateSync(join(forged(honest, "", join(folder, "run-f")), "history.db"), 10_000);
    forged(honest, "UPDATE candidates SET parents = 'oops'", join(folder, "run-g"));
    mkdirSync(join(folder, "run-h"));
    writeFileSync(join(folder, "run-i.zip"), "");
    copyFileSync(
      join(await handIn(".hidden", 0, sharedTask({ initial: programOf("x") })), "history.db"),
      join(folder, "run-j.DB"),
    );
    for (const name of ["notes.txt", "Thumbs.db"]) writeFileSync(join(folder, name), "");
    rows = await rank(folder, { task: sharedTask({ finalTest: () => assert.fail("unasked") }), workers: 1 });
    row = (name) => rows.find(({ run }) => run.startsWith(name));
  });
  after(closeRuns);

  it("orders runs by their scores now, and gives every hand-in a row", () => {
    assert.deepEqual(
      rows.map(({ rank, run, status }) => `${rank} ${run} ${status}`),
      [
        ...["1 run-a verified", "2 run-b/runs/curve verified", "2 run-c differs", "4 run-d rescored"],
        ...["5 run-j.DB verified", "null run-e foreign", "null run-f damaged", "null run-g damaged"],
        ...["null run-h damaged", "null run-i.zip damaged"],
      ],
    );
    assert.ok(rows.every(({ remark, status }) => (status === "verified" || remark) && !remark?.includes(folder)));
  });

  it("shows claimed against verified scores", () => {
    assert.equal(row("run-c").claimed, 0);
    near(row("run-c").verified, -3 * (Math.PI - 2));
    near(row("run-c").heldOut, -2 * (Math.PI - 2));
    assert.match(row("run-c").remark, /^score of g0-\w+: recorded 0, now -14.4248; it began as the same run as run-b/);
    near(row("run-d").claimed, -(Math.PI - 1));
    near(row("run-d").verified, -3 * (Math.PI - 1));
    assert.equal(row("run-j").remark, "it began from another program");
  });

  it("counts hand edits, looks and cost, and leaves a banned program out", () => {
    const { best, edits, looks, tokens, usd, finalTest } = row("run-a");
    const calls = made.model.prompts.length;
    assert.deepEqual([best, edits, looks, tokens, finalTest], [made.best.id, 2, 1, 110 * calls, null]);
    near(usd, 0.11 * calls);
  });

  it("scores the final test if asked", async () => {
    const [only] = await rank(join(folder, "run-b"), { task: sharedTask(), finalTest: true, check: "best" });
    near(only.finalTest, -(Math.PI - 2));
  });

  it("gives no credit for a claimed score whose program now times out", async () => {
    const run = await start(curveTask({ limits: { seconds: 0.5 } }), { dir: join(scratch(), "run") });
    await run.inject("export function f() { for (;;); }");
    await run.close();
    const others = scratch();
    forged(
      run.dir,
      "UPDATE candidates SET score = 5, status = 'ok' WHERE seq = 2; DELETE FROM results",
      join(others, "run"),
    );
    const [{ status, claimed, verified }] = await rank(others, { task: run.task, workers: 1 });
    assert.deepEqual([status, claimed], ["unconfirmed", 5]);
    near(verified, 9 - 14 - 3 * Math.PI);
  });

  it("stops, and blames no run, when the evaluator cannot read its own file", async () => {
    const evaluate = () => readFileSync(join(folder, "answers.txt")).length;
    await assert.rejects(rank(folder, { task: sharedTask({ evaluate }), workers: 1 }), /ENOENT.*answers/);
  });

  it("names a mistake in the call", async () => {
    await assert.rejects(rank(folder, undefined as any), /give the task/);
    await assert.rejects(rank(join(folder, "none"), { task: curveTask() }), /is not a folder/);
    await assert.rejects(rank(join(folder, "run-a"), { task: curveTask() }), /is one run/);
    await assert.rejects(rank(folder, { task: curveTask(), finalTest: true }), /has no finalTest/);
  });
});
