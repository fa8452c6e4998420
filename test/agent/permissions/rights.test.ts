// A read-only part of a writable workspace stays read-only, by whichever tool.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { call, folderWith, opener, read, script, together } from "../../support/agents.js";

const sh = (command) => call("shell", { command });

describe("what is read-only within the workspace", () => {
  const open = opener();

  it("stays so for a child that is given no mounts", async () => {
    const workspace = folderWith({ "data/gold": "kept" });
    const model = script({
      main: [
        together(
          call("create_agent", { name: "kid", instruction: "", mounts: [] }),
          call("call_agent", { name: "kid", task: "x" }),
        ),
        "Done.",
      ],
      kid: [together(call("write_file", { path: "data/new", text: "" }), sh("echo > data/gold; touch free")), "ok"],
    });
    await (await open({ model, workspace, mounts: [{ path: join(workspace, "data") }] })).run("Go.");
    assert.deepEqual(readdirSync(workspace, { recursive: true }).sort(), ["data", "data/gold", "free"]);
    assert.equal(read(workspace, "data/gold"), "kept");
  });

  it("takes no change from an ensemble: a mount, the skills or the Python environment", async () => {
    const workspace = folderWith({ "in/data/gold": "kept" });
    execFileSync("python3", ["-m", "venv", "--without-pip", "env"], { cwd: workspace });
    const change = sh("rm -r in; touch in free env/mark skills/mark");
    const model = script({
      main: [call("run_ensemble", { name: "t", task: "x", members: [{}, {}], merge: "vote" }), "Done."],
      "t-1": [change, "ok"],
      "t-2": ["ok"],
    });
    const [data, skills, python] = ["in/data", "skills", "env"].map((path) => join(workspace, path));
    await (await open({ model, workspace, mounts: [{ path: data }], skills, python })).run("Go.");
    assert.deepEqual(
      ["free", "in/data/gold", "env/mark", "skills/mark"].filter((path) => existsSync(join(workspace, path))),
      ["free", "in/data/gold"],
    );
  });

  it("is not put back to a snapshot", async () => {
    const workspace = folderWith({ "data/gold": "old", own: "old" });
    const model = script({
      main: ["snapshot_workspace", "restore_workspace"].map((tool) => call(tool, { name: "s" })),
    });
    const agent = await open({ model, workspace, mounts: [{ path: join(workspace, "data") }] });
    await agent.start("Go.");
    await agent.step();
    for (const path of ["data/gold", "own"]) writeFileSync(join(workspace, path), "new");
    await agent.step();
    assert.deepEqual([read(workspace, "data/gold"), read(workspace, "own")], ["new", "old"]);
  });
});
