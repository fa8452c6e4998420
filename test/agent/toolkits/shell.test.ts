import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { eventually } from "../../support/eventually.js";
import { equip, processesWith } from "./support.js";

describe("the shell tool", () => {
  let kit: ReturnType<typeof equip>;
  beforeEach(() => (kit = equip()));
  afterEach(() => kit.toolset.close());

  it("runs in the workspace, with Python and Node, and gives both streams in order", async () => {
    const command = `pwd; python3 -c 'print("é")' >&2; node -p '1 + 1'; exit 3`;
    assert.equal(await kit.use("shell", { command }), `${kit.workspace}\né\n2\n[exited with status 3]`);
  });

  it("turns a slow command into a job that can be listed, read in part and waited for", async () => {
    const command = "echo early; until [ -e go ]; do sleep 0.05; done; echo late";
    let printed = await kit.use("shell", { command, seconds: 0.1 });
    assert.match(printed, /\[still running after 0.1 s, as job 1\]$/);
    await eventually(
      async () => (printed += await kit.use("read_job", { job: 1 })).includes("early"),
      "partial output",
    );
    assert.match(await kit.use("list_jobs"), /^1\trunning\techo early/);
    await assert.rejects(kit.use("read_job", { job: 1 }, { agentId: "other" }), /You have no job 1/);
    await kit.use("write_file", { path: "go", text: "" });
    assert.equal(await kit.use("read_job", { job: 1, seconds: 50 }), "late\n[exited with status 0]");
  });

  it("keeps what a command leaves in the background as a job", async () => {
    const command = "nohup sh -c 'until [ -e go ]; do sleep 0.05; done; touch built' >/dev/null 2>&1 & exit 3";
    assert.match(await kit.use("shell", { command }), /^\[exited with status 3; .* goes on as job 1, until/);
    await kit.use("write_file", { path: "go", text: "" });
    assert.equal(await kit.use("read_job", { job: 1, seconds: 50 }), "[exited with status 3]");
    assert.ok(existsSync(join(kit.workspace, "built")));
  });

  it("shows what Python and C programs print while they run", async () => {
    const command = `python3 -c 'import time; print("epoch"); time.sleep(99)' | sed s/epoch/seen/`;
    let printed = await kit.use("shell", { command, seconds: 0 });
    await eventually(async () => (printed += await kit.use("read_job", { job: 1 })).includes("seen"), "the line");
  });

  it("keeps both ends of a flood of output", async () => {
    const text = await kit.use("shell", { command: "seq 1000000" });
    assert.match(text, /^1\n2\n[^]*characters are left out[^]*\n1000000\n\[exited with status 0\]$/);
    assert.ok(text.length < 1.1e6);
  });

  const endings = {
    "it is killed": async () => assert.match(await kit.use("kill_job", { job: 1 }), /\[killed\]$/),
    "its agent ends": () => kit.end(),
    "the tools are closed": () => kit.toolset.close(),
    "its call is interrupted": (controller) => controller.abort(new Error("stop")),
  };
  for (const [when, end] of Object.entries(endings)) {
    it(`leaves no process, even a detached one, when ${when}`, async () => {
      const [mark, controller] = [randomUUID(), new AbortController()];
      const command = `setsid bash -c 'touch started; exec -a ${mark} sleep 600' & wait`;
      const seconds = when.includes("interrupted") ? 600 : 0;
      const call = kit.use("shell", { command, seconds }, { signal: controller.signal }).catch(String);
      await eventually(() => existsSync(join(kit.workspace, "started")), "the start");
      if (!seconds) await call;
      assert.ok(processesWith(mark) > 0);
      await end(controller);
      assert.match(await call, seconds ? /stop/ : /as job 1/);
      await eventually(() => processesWith(mark) === 0, "the end");
    });
  }
});
