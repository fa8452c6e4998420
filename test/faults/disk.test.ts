import assert from "node:assert/strict";
import { execFile, spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { scratch } from "../support/scratch.js";
import { skip } from "../support/skip.js";

const script = fileURLToPath(new URL("on-a-small-disk.js", import.meta.url));
const unshare = ["--map-root-user", "--mount"];

async function play(scenario) {
  const args = [...unshare, process.execPath, script, scenario, scratch(), scratch()];
  const { stdout } = await promisify(execFile)("unshare", args);
  assert.equal(stdout, "passed\n");
}

describe("a run on a small disk in a private mount namespace", function () {
  this.timeout(300_000);
  before(function () {
    if (!process.env.CI && spawnSync("unshare", [...unshare, "true"]).status !== 0)
      skip(this, "unshare cannot mount a small disk here");
  });

  it("says that the disk is full, loses nothing, and goes on once there is room", () => play("full"));
  it("is read and forked, but not written, when the disk is read-only", () => play("read-only"));
});
