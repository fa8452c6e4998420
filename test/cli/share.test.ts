import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fromCSV } from "arquero";
import { tasks } from "../../lib/index.js";
import { evosage } from "../support/cli.js";
import { forged } from "../support/forge.js";
import { scratch } from "../support/scratch.js";
import { programOf, start, curveTask } from "../support/tasks.js";

describe("evosage replay, report and export", function () {
  this.timeout(240_000);
  let dir: string;
  let first;
  before(async () => {
    const run = await start(tasks.cfr({ games: ["kuhn_poker"], heldOut: [], iterations: 10, fitness: "mean" }));
    await run.step();
    first = run.candidates()[0];
    await run.edit(first.id, (code) => `// mine\n${code}`, { note: '=HYPERLINK("x") 100%' });
    dir = run.dir;
    await run.close();
  });

  it("replays a built-in task from the history alone, and fails on a difference", async () => {
    const clean = await evosage(["replay", forged(dir), "--json"]);
    const { ok, checked } = JSON.parse(clean.stdout);
    assert.deepEqual([clean.status, ok, checked.candidates], [0, true, 8]);
    const { status, stdout } = await evosage([
      "replay",
      forged(dir, "UPDATE candidates SET score = 9 WHERE seq = 1"),
      "--best",
    ]);
    assert.equal(status, 1);
    assert.match(
      stdout,
      new RegExp(`^Checked 1 candidate:[^]*1 difference:[^]*${first.id} +0 +score +9 +${first.score}`),
    );
  });

  it("needs the module of any other task", async () => {
    const run = await start(curveTask({ evaluate: (program) => program.call("f", 2) }));
    await run.close();
    const refused = await evosage(["replay", run.dir]);
    assert.equal(refused.status, 1);
    assert.match(refused.stderr, /^evosage: The run's task "curve" is not built in. Give the task: --task[^\n]*\n$/);
    const module = join(scratch(), "task.mjs");
    const initial = JSON.stringify(programOf("x * 1.5"));
    writeFileSync(
      module,
      `export default { name: "curve", goal: "", initial: ${initial}, evaluate: (p) => p.call("f", 2) };`,
    );
    const { status, stdout } = await evosage(["replay", run.dir, "--task", module]);
    assert.equal(status, 0);
    assert.match(stdout, /recorded at 3 and now scores 3.\n\nNo differences/);
  });

  it("writes a report", async () => {
    const out = join(scratch(), "pages", "run.html");
    const { status, stdout } = await evosage(["report", dir, "--out", out, "--title", "A <run>", "--json"]);
    assert.deepEqual([status, JSON.parse(stdout)], [0, { page: out }]);
    assert.match(readFileSync(out, "utf8"), /^<!doctype html>[^]*<title>A &lt;run&gt;<\/title>[^]*=HYPERLINK/);
    assert.match((await evosage(["report", dir, "--out", join(dir, "history.db")])).stderr, /saved as .html/);
  });

  it("refuses to report on a history whose parents form a circle", async () => {
    const circle = forged(dir, "UPDATE candidates SET parents = json_array(id) WHERE seq = 1");
    const { status, stderr } = await evosage(["report", circle, "--out", join(scratch(), "run.html")]);
    assert.equal(status, 1);
    assert.match(stderr, /damaged: a parent of \S+ is not an earlier candidate/);
  });

  it("exports CSV and LaTeX", async () => {
    const rows = fromCSV((await evosage(["export", dir, "--format", "csv"])).stdout).objects() as any[];
    assert.ok(first.score < 0);
    assert.deepEqual([rows.length, rows[0].score, rows[7].note], [8, first.score, `'=HYPERLINK("x") 100%`]);
    assert.match((await evosage(["export", dir, "--format", "latex"])).stdout, /^\\begin\{tabular\}[^]*100\\% &/);
  });
});
