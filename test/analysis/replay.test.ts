import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { hashFiles } from "../../lib/evolution/program/source.js";
import { ProgramError } from "../../lib/sandbox/program.js";
import { replay } from "../../lib/tasks/restore.js";
import { forged, hashOf, sharedTask, steeredRun } from "../support/forge.js";
import { scratch } from "../support/scratch.js";
import { closeRuns, curveTask, fitAt, newDir, programOf, start } from "../support/tasks.js";

describe("replay", function () {
  this.timeout(120_000);
  let made: Awaited<ReturnType<typeof steeredRun>>;
  let written;
  before(async () => {
    made = await steeredRun();
    written = made.candidates.find(({ origin, operator, score }) => origin === "model" && operator && score !== null);
  });
  afterEach(closeRuns);

  const check = (dir, options = {}) => replay(dir, { task: sharedTask(), workers: 1, ...options });
  const tampered = (sql, options = {}) => check(forged(made.dir, sql), options);
  const kinds = ({ differences }, id) => differences.filter((each) => each.id === id).map(({ what }) => what);
  const contents = (dir) => readdirSync(dir).map((name) => [name, readFileSync(join(dir, name))]);

  it("gives a copied run with hand edits and model replies the same scores, and changes nothing", async () => {
    const dir = forged(made.dir);
    const [before, asked] = [contents(dir), made.model.prompts.length];
    const seen: string[] = [];
    const evaluate = (program) => (seen.push(program.code), fitAt([1, 2, 3])(program));
    const finalTest = () => assert.fail("the final test was scored");
    const result = await check(dir, { task: sharedTask({ evaluate, finalTest }) });

    assert.deepEqual([result.ok, result.differences, result.unconfirmed], [true, [], []]);
    assert.deepEqual(result.best, { id: made.best.id, recorded: made.best.score, now: made.best.score });
    const scored = made.candidates.filter(({ code, status }) => code && status !== "near-duplicate");
    assert.deepEqual(seen.sort(), [...new Set([...scored.map(({ code }) => code), programOf("x * x")])].sort());
    const replies = made.candidates.filter(({ origin, code }) => origin === "model" && code).length;
    assert.ok(replies >= 8 && scored.some(({ origin }) => origin === "mutator"));
    assert.deepEqual(result.checked, { candidates: 27, programs: seen.length, replies, actions: 6 });
    assert.deepEqual([contents(dir), made.model.prompts.length], [before, asked]);
  });

  it("finds a baseline that is weaker than the task's own of that name", async () => {
    const [name] = Object.keys(sharedTask().baselines);
    const result = await check(made.dir, { task: sharedTask({ baselines: { [name]: programOf("x * x + 3") } }) });
    assert.deepEqual(kinds(result, `baseline ${name}`), ["score"]);
  });

  it("does not depend on the prompts, the seed or the selection", async () => {
    const result = await tampered(
      `UPDATE exchanges SET request = '{}', key = '';
       UPDATE events SET data = json_set(data, '$.settings.seed', 9, '$.settings.selection', 'gone') WHERE kind = 'settings'`,
    );
    assert.deepEqual(result.differences, []);
  });

  it("finds a changed score, wherever it is stored", async () => {
    const { id, generation, score } = written;
    for (const sql of [
      `UPDATE candidates SET score = 7 WHERE id = '${id}'`,
      `UPDATE results SET score = 7 WHERE purpose = 'train' AND hash = ${hashOf(id)}`,
    ]) {
      const { ok, differences } = await tampered(sql);
      assert.deepEqual([ok, differences[0]], [false, { id, generation, what: "score", recorded: 7, now: score }]);
    }
    const others = await tampered(
      `UPDATE results SET score = 7 WHERE purpose = 'heldOut' AND hash = ${hashOf(made.edit.id)};
       UPDATE results SET score = -99 WHERE hash = '${hashFiles({ "main.ts": programOf("x * x") })}';
       UPDATE candidates SET score = 9e999 WHERE id = '${id}'`,
    );
    assert.deepEqual(kinds(others, made.edit.id), ["held-out"]);
    assert.deepEqual(kinds(others, "baseline square"), ["score", "held-out"]);
    assert.deepEqual(kinds(others, id), ["score"]);
  });

  it("finds a changed program, even if its score stays or its hash is made to fit", async () => {
    const comment = `UPDATE programs SET files = replace(files, ';', '; /* mine */') WHERE hash = ${hashOf(written.id)}`;
    assert.deepEqual(kinds(await tampered(comment), written.id), ["program", "reply"]);

    const files = { "main.ts": written.code.replace(";", "; /* mine */") };
    const result = await tampered(
      `INSERT INTO programs VALUES ('${hashFiles(files)}', '${JSON.stringify(files)}');
       UPDATE candidates SET hash = '${hashFiles(files)}' WHERE id = '${written.id}'`,
    );
    const [{ what, recorded, now }] = result.differences;
    assert.equal(what, "reply");
    assert.match(`${recorded}\n${now}`, /^main.ts:3: return .*; \/\* mine \*\/\nmain.ts:3: return .*;$/);
    assert.deepEqual(kinds(await tampered(`DELETE FROM programs WHERE hash = ${hashOf(written.id)}`), written.id), [
      "program",
    ]);
  });

  it("finds a changed or missing reply", async () => {
    const its = `seq IN (SELECT value FROM json_each((SELECT exchanges FROM candidates WHERE id = '${written.id}')))`;
    for (const change of ["UPDATE exchanges SET reply = replace(reply, '.', '.1')", "DELETE FROM exchanges"]) {
      const { differences } = await tampered(`${change} WHERE ${its}`);
      assert.deepEqual(
        differences.map(({ id, what }) => [id, what]),
        [[written.id, "reply"]],
      );
    }
  });

  it("trusts no duplicate mark, origin or parent", async () => {
    const { id, score } = made.edit;
    const copycat = `UPDATE candidates SET duplicateOf = '${id}', score = ${score} WHERE id = '${written.id}'`;
    assert.deepEqual(kinds(await tampered(copycat), written.id), ["record", "score"]);
    assert.ok(kinds(await tampered(`UPDATE candidates SET origin = 'mutator' WHERE id = '${id}'`), id).length > 0);
    const circle = `UPDATE candidates SET parents = '["${id}"]', score = 1 WHERE id = '${id}'`;
    assert.deepEqual(kinds(await tampered(circle, { check: "best" }), id), ["record", "score"]);
  });

  it("finds that an event was removed", async () => {
    const { ok, differences } = await tampered("DELETE FROM events WHERE kind = 'hints'", { check: "best" });
    assert.deepEqual(
      [ok, differences.map(({ what, now }) => [what, now])],
      [false, [["record", "it has been removed"]]],
    );
  });

  it("checks only the best and its lineage if asked", async () => {
    const byId = new Map(made.candidates.map((each) => [each.id, each]));
    const line = [made.best];
    while (line[0].parents.length > 0) line.unshift(byId.get(line[0].parents[0])!);
    const aside = made.candidates.find((each) => each.score !== null && !line.some(({ id }) => id === each.id))!;
    const sql = `UPDATE candidates SET score = -50 WHERE id IN ('${aside.id}', '${line[0].id}')`;
    const { checked, differences } = await tampered(sql, { check: "best" });
    assert.deepEqual([checked.candidates, differences.map(({ id }) => id)], [line.length, [line[0].id]]);
  });

  it("repeats the looks at the final test only if asked", async () => {
    const sql = "UPDATE events SET data = json_set(data, '$.outcome.score', 0) WHERE kind = 'look'";
    assert.equal((await tampered(sql)).ok, true);
    assert.deepEqual(kinds(await tampered(sql, { finalTest: true }), made.edit.id), ["final test"]);
    assert.equal((await tampered("", { finalTest: true })).ok, true);
  });

  it("reports time-outs as unconfirmed, and takes nobody's word for noise", async () => {
    const { id } = written;
    const slow = await tampered(`UPDATE candidates SET score = NULL, status = 'timeout' WHERE id = '${id}'`);
    assert.deepEqual([slow.ok, slow.unconfirmed.map(({ recorded }) => recorded)], [true, ["timeout"]]);

    const sql = `UPDATE candidates SET score = 7 WHERE id = '${id}';
                 UPDATE events SET data = json_set(data, '$.task.noisy', json('true')) WHERE kind = 'task'`;
    assert.equal((await tampered(sql)).ok, false);
    const noisy = await tampered(sql, { task: sharedTask({ noisy: true }) });
    assert.deepEqual([noisy.ok, noisy.differences.map((each) => each.id)], [false, [id]]);
  });

  it("is not satisfied by a best program that now times out", async () => {
    const evaluate = () => Promise.reject(new ProgramError("timeout", "too slow"));
    const { ok, best } = await check(made.dir, { task: sharedTask({ evaluate }), check: "best" });
    assert.deepEqual([ok, best.now], [false, null]);
  });

  it("accepts a live run with a cascade and a simplified program, and its forks", async () => {
    const task = curveTask({ cascade: [{ evaluate: fitAt([1]), within: 0 }] });
    const run = await start(task);
    await run.until({ generation: 3 });
    assert.ok(run.candidates().some(({ status }) => status === "screened"));
    await run.simplify((await run.inject(programOf("x * x + 3 + 0 * x"))).id);
    const other = curveTask({ evaluate: fitAt([7]), version: 2 });
    const [plain, rescored] = [await run.fork(newDir(), { generation: 2 }), await run.fork(newDir(), { task: other })];
    for (const fork of [plain, rescored]) await (await fork.step()).close();
    assert.deepEqual((await check(run.dir, { task })).differences, []);
    assert.deepEqual((await check(plain.dir, { task })).differences, []);
    assert.deepEqual((await check(rescored.dir, { task: other })).differences, []);
    await run.step();
  });

  it("reads a run that is being written, and leaves a copy of an open run as it is", async () => {
    const task = curveTask();
    const run = await start(task);
    await run.until({ generation: 2 });
    const dir = newDir();
    execFileSync("cp", ["-r", run.dir, dir]);
    const before = contents(dir);
    assert.ok(before.some(([name]) => name === "history.db-wal"));
    assert.equal((await check(dir, { task })).checked.candidates, 13);
    assert.deepEqual(contents(dir), before);

    run.start({ generation: 40 });
    const { differences, checked } = await check(run.dir, { task });
    assert.deepEqual([differences, checked.candidates % 6], [[], 1]);
  });

  it("names the cause when it cannot replay", async () => {
    await assert.rejects(check(scratch()), /There is no run/);
    await assert.rejects(check(made.dir, { task: sharedTask({ version: 2 }) }), /its version is "1", not "2"/);
    await assert.rejects(check(made.dir, { task: undefined }), /"curve" is not built in. Give the task/);
    await assert.rejects(check(made.dir, { only: "best" }), /unknown option only/);
    await assert.rejects(tampered("DELETE FROM candidates WHERE seq = 5"), /Candidates are missing/);
    const view = "ALTER TABLE results RENAME TO old; CREATE VIEW results AS SELECT * FROM old";
    await assert.rejects(tampered(view), /its tables are not those of a run history/);
    const dir = scratch();
    writeFileSync(join(dir, "history.db"), "not a database, though long enough to have been one");
    await assert.rejects(check(dir), /Cannot read .*history.db: file is not a database/);
  });

  it("says where a history is damaged", async () => {
    const cases = {
      "UPDATE candidates SET parents = 'oops' WHERE seq = 3": /damaged \(parents in row 3 of candidates/,
      "UPDATE candidates SET parents = 'null' WHERE seq = 4": /damaged \(parents in row 4 of candidates/,
      "UPDATE exchanges SET reply = '{'": /damaged \(reply in row 1 of exchanges/,
      "DELETE FROM events WHERE kind = 'task'": /damaged \(the record of its start or its task/,
    };
    for (const [sql, message] of Object.entries(cases)) await assert.rejects(tampered(sql), message);
  });

  it("takes a history file that was sent alone, and asks for a path in place of a run", async () => {
    const file = join(scratch(), "sent.db");
    writeFileSync(file, readFileSync(join(made.dir, "history.db")));
    const { ok, best } = await check(file, { check: "best" });
    assert.deepEqual([ok, best.id], [true, made.best.id]);
    await assert.rejects(check(made), /needs a run's folder, as in replay\(run.dir/);
  });
});
