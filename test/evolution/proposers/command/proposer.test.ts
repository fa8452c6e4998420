// Shell commands stand in for coding agents here. bench/coding-agents.ts runs real ones.
import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { resolveModel } from "../../../../lib/models/resolve.js";
import { scratch } from "../../../support/scratch.js";
import { closeRuns, curveTask, eventually, newDir, start, warningsOf } from "../../../support/tasks.js";

const SQUARE = "sed 's/1.5/x/' main.ts > new; mv new main.ts";
const withCommand = (line, options = {}, task = curveTask()) =>
  start(task, { model: `command:${line}`, batch: 1, budget: { calls: 5 }, ...options });
const isAlive = (pid) => existsSync(`/proc/${pid}`) && !/\) Z/.test(readFileSync(`/proc/${pid}/stat`, "utf8"));

describe("a command as the proposer", () => {
  afterEach(closeRuns);

  it("reads the prompt, evaluates, and its edits are the child", async () => {
    const log = join(scratch(), "log");
    const run = await (
      await withCommand(`cat > ${log}; ${SQUARE}; .evosage/evaluate >> ${log}; touch notes; echo Squared.`)
    ).step();
    const { origin, score, note, files } = run.best();
    assert.deepEqual([origin, note, Object.keys(files)], ["agent", "Squared.", ["main.ts"]]);
    assert.ok(Math.abs(score + 3 * Math.PI) < 1e-9);
    assert.match(readFileSync(log, "utf8"), /Fit the curve[^]*"score": -9.42[^]*"evaluationsLeft": 9/);
  });

  it("is not run again for work that was recorded before an interruption", async () => {
    const log = join(scratch(), "log");
    let broken = true;
    const plain = curveTask();
    const task = curveTask({
      evaluate: (program, context) =>
        broken && program.files["main.ts"].includes("x * x")
          ? readFileSync(join(log, "gone"))
          : plain.evaluate(program, context),
    });
    const run = await withCommand(`echo ran >> ${log}; ${SQUARE}`, {}, task);
    await assert.rejects(run.step(), /ENOTDIR/);
    broken = false;
    assert.equal((await run.step()).best().origin, "agent");
    assert.equal(readFileSync(log, "utf8"), "ran\n");
  });

  it("has a child turned down for an edit outside the markers, a lost file or no change", async () => {
    for (const [line, status] of [
      ["echo // >> main.ts", "rejected"],
      ["rm main.ts", "rejected"],
      ["true", "unchanged"],
    ]) {
      assert.equal((await (await withCommand(line)).step()).candidates()[1].status, status);
    }
  });

  it("stops the run if it fails, with its words and none of the user's keys", async () => {
    process.env.SOME_API_KEY = "k3y-0f-the-user-1234";
    const run = await withCommand('echo "Please log in: $SOME_API_KEY" >&2; exit 3').finally(
      () => delete process.env.SOME_API_KEY,
    );
    process.env.SOME_API_KEY = "k3y-0f-the-user-1234";
    await assert.rejects(
      run.step().finally(() => delete process.env.SOME_API_KEY),
      /status 3 and changed nothing. Please log in: \[key\]/,
    );
    assert.equal(run.spent.calls, 1);
  });

  it("is held to calls, 20 by default, and refused under a budget that cannot hold it", async () => {
    const log = join(scratch(), "log");
    const said = await warningsOf(async () => {
      await (await withCommand(`echo >> ${log}`, { budget: undefined, batch: 8 })).until({ generation: 9 });
    });
    assert.match(said, /spending stops at 20 calls/);
    assert.equal(readFileSync(log, "utf8").length, 20);
    await assert.rejects(withCommand("true", { budget: { usd: 5 }, dir: newDir() }), /a bill of its own/);
    assert.throws(() => resolveModel("command:true"), /can only propose/);
  });

  it("ends, with all that it started, when its seconds are spent", async () => {
    const file = join(scratch(), "pid");
    const run = await withCommand(`sleep 600 & echo $! > ${file}; wait`, { budget: { seconds: 2 } });
    await assert.rejects(run.step(), /seconds/);
    await eventually(() => !isAlive(Number(readFileSync(file, "utf8"))));
    assert.equal(run.candidates().length, 1);
  });
});
