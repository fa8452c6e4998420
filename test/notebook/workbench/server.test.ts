import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { mkdirSync, readdirSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { PACKAGE_ROOT } from "../../../lib/base/package.js";
import { Access } from "../../../lib/notebook/workbench/access.js";
import { MAX_BODY } from "../../../lib/notebook/workbench/server.js";
import { statusOf } from "../../../lib/notebook/workbench/state.js";
import { CHARTS, SHEETS } from "../../../lib/notebook/workbench/views.js";
import { workbench } from "../../../lib/notebook/workbench/workbench.js";
import { scratch } from "../../support/scratch.js";
import { scripted } from "../../support/scripted.js";
import {
  closeRuns,
  curveTask,
  eventually,
  newDir,
  programOf,
  start,
  tracked,
  warningsOf,
} from "../../support/tasks.js";
import { enter, quietBench, send } from "./support.js";

describe("the workbench's server", () => {
  let run, bench, origin, ticket, token, call;
  before(async () => {
    run = await start();
    ({ bench } = await quietBench(run));
    ({ origin, ticket, token, call } = await enter(await bench.link()));
  });
  after(closeRuns);

  it("refuses a call without the token, and does nothing", async () => {
    assert.match(origin, /^http:\/\/127\.0\.0\.1:\d+$/);
    const nearly = token.slice(0, -1) + (token.endsWith("0") ? "1" : "0");
    for (const headers of [{}, ...["", ticket, nearly].map((wrong) => ({ Authorization: `Bearer ${wrong}` }))]) {
      for (const name of ["status", "step"]) {
        assert.equal((await send(origin, `/api/${name}`, { headers })).status, 401);
      }
    }
    assert.equal(run.generation, 0);
    assert.equal((await call("step")).status, 200);
    assert.equal(run.generation, 1);
  });

  it("refuses another Host or Origin, even with the token", async () => {
    const { port } = new URL(origin);
    const wrong = [{ Host: `wrong.test:${port}` }, { Origin: "http://wrong.test" }, { Origin: "null" }];
    for (const headers of [...wrong, { Origin: `${origin}0` }]) {
      assert.equal((await call("status", {}, headers)).status, 403);
      assert.equal((await send(origin, "/", { method: "GET", headers })).status, 403);
    }
    assert.equal((await call("status", {}, { Origin: origin })).status, 200);
  });

  it("takes a ticket once, and not after it has expired", async () => {
    for (const body of [{ ticket }, { ticket: token }, { ticket: 1 }, "null"]) {
      assert.equal((await send(origin, "/api/enter", { body })).status, 401);
    }
    const access = new Access(0.01);
    const secret = access.invite();
    await sleep(20);
    assert.equal(access.redeem(secret), undefined);
  });

  it("serves its own page only, with a policy that allows no other script or address", async () => {
    const { headers, text } = await send(origin, "/", { method: "GET" });
    assert.match(headers["content-security-policy"], /default-src 'none'; script-src 'self';.*connect-src 'self'/);
    assert.equal(headers["referrer-policy"], "no-referrer");
    assert.ok(!text.includes(token));
    assert.equal((await send(origin, "/page.js", { method: "GET" })).status, 200);
    assert.equal((await send(origin, "/%2e%2e%2fserver.js", { method: "GET" })).status, 404);
  });

  it("names what is wrong with a request", async () => {
    const { id } = run.best();
    const cases = [
      [await call("constructor"), 404, /no such call/],
      [await call("pin", "{"), 400, /not JSON/],
      [await call("pin", "[".repeat(1e5) + "]".repeat(1e5)), 400, /expected object/],
      [await call("pin", {}), 400, /id is missing/],
      [await call("pin", { id: "nobody" }), 400, /nobody/],
      [await call("edit", { id, files: {} }), 400, /changes nothing/],
      [await call("edit", { id, files: { "../x.ts": "" } }), 400, /plain relative paths/],
      [await call("hint", "", { "Content-Length": MAX_BODY + 1 }), 413, /limit is 4000000/],
      [await send(origin, "/api/enter", { body: { ticket: "0".repeat(1000) } }), 413, /limit is 1000/],
    ];
    for (const [reply, status, message] of cases) {
      assert.equal(reply.status, status, reply.text);
      assert.match(reply.json.error, message);
    }
  });

  it("draws every view", async () => {
    const { id } = await run.edit(run.best().id, programOf("x * x + 3"));
    for (const name of CHARTS) {
      assert.match((await call("chart", { name, width: 500, height: 240 })).json.markup, /^<svg/, name);
    }
    for (const name of SHEETS) assert.match((await call("sheet", { name, id })).json.markup, /^<div/, name);
  });

  it("says why a background run stopped, and how to go on", async () => {
    const paid = await start(curveTask(), { model: scripted(), batch: 2, budget: { calls: 2 } });
    assert.equal(statusOf(paid).error, null);
    await warningsOf(() => (paid.start(), eventually(() => paid.error)));
    assert.match(
      statusOf(paid).error!,
      /^The run stopped. The budget of 2 calls is spent. Reopen the run with a larger/,
    );
  });

  it("forks only into a new folder beside the run's", async () => {
    const [parent, elsewhere] = [dirname(run.dir), scratch()];
    mkdirSync(join(parent, "mine"));
    symlinkSync(elsewhere, join(parent, "link"));
    symlinkSync(join(elsewhere, "missing"), join(parent, "dangling"));
    const names = ["", ".", "..", "../up", "a/b", "a\\b", elsewhere, ".git", "a\n", "run", "mine", "link", "dangling"];
    for (const name of names) assert.equal((await call("fork", { name })).status, 400, name);
    assert.equal((await call("fork", { name: "branch", generation: 0, seed: 7 })).status, 200);

    assert.deepEqual(readdirSync(parent).sort(), ["branch", "dangling", "link", "mine", "run"]);
    assert.deepEqual([readdirSync(elsewhere), readdirSync(join(parent, "mine"))], [[], []]);
    // The call that the page tells the user to make.
    const branch = tracked(await run.fork(join(parent, "branch")));
    assert.deepEqual([branch.generation, branch.settings.seed], [0, 7]);
  });

  it("is reused when it is asked for again, and ends with its run", async () => {
    const { printed } = await quietBench(run);
    assert.ok(printed.includes(`${origin}/#`) && !printed.includes(token), printed);
    await Promise.all([bench.wait(), run.close()]);
    await assert.rejects(call("status"), { code: "ECONNREFUSED" });
    await assert.rejects(bench.link(), /closed/);
    assert.throws(() => workbench(run), /closed/);
    assert.throws(() => workbench(Promise.resolve(run) as any), /await missing/);
  });

  it("lets a script end, though a page is connected", async () => {
    const script = `import { connect } from "node:net";
      import { defineTask, evolve, workbench } from "evosage";
      const task = defineTask({ name: "one", goal: "", initial: "export const f = () => 1;", evaluate: (p) => p.call("f") });
      const run = await evolve(task, { dir: ${JSON.stringify(newDir())}, workers: 1 });
      const { port } = new URL(await workbench(run).link());
      await new Promise((resolve) => connect(port, "127.0.0.1", function () { resolve(this.unref()); }));`;
    const options = { cwd: PACKAGE_ROOT, timeout: 55_000 };
    const { stdout } = await promisify(execFile)(process.execPath, ["--input-type=module", "-e", script], options);
    assert.match(stdout, /^Workbench for one: generation 0.*\nOpen http:/);
  });
});
