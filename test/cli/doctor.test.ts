import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { PACKAGE_ROOT } from "../../lib/base/package.js";
import { setUpJupyter } from "../../lib/notebook/jupyter.js";
import { scratch } from "../support/scratch.js";
import { onlyOnLinux } from "../support/skip.js";

function doctor(env: object) {
  const args = [join(PACKAGE_ROOT, "dist/cli/main.js"), "doctor", "--json"];
  const { status, stdout } = spawnSync(process.execPath, args, {
    cwd: scratch(),
    env: { ...process.env, ...env },
    encoding: "utf8",
  });
  const { ok, checks } = JSON.parse(stdout);
  return { status, stdout, ok, ...Object.fromEntries(checks.map((check) => [check.name, check])) };
}

describe("evosage doctor", () => {
  it("finds a working machine ready, and shows no key", function () {
    this.timeout(300_000);
    const { python } = setUpJupyter(PACKAGE_ROOT);
    const report = doctor({
      EVOSAGE_PYTHON: python,
      EVOSAGE_MODEL: "openai:some-model",
      OPENAI_API_KEY: "made-up-key",
    });
    assert.deepEqual([report.status, report.ok, report.jupyter.status, report.model.status], [0, true, "ok", "ok"]);
    assert.doesNotMatch(report.stdout, /made-up-key/);
  });

  it("says how to get what is missing", () => {
    const report = doctor({
      PATH: scratch(),
      EVOSAGE_PYTHON: "",
      EVOSAGE_ISOLATION: "",
      EVOSAGE_MODEL: "anthropic:some-model",
    });
    assert.deepEqual([report.status, report.ok], [1, false]);
    assert.match(report.jupyter.hint, /python3-venv/);
    assert.match(report.sandbox.hint, /install bubblewrap/);
    assert.match(report.model.detail, /ANTHROPIC_API_KEY/);
  });

  it("is only partly ready with no sandbox, and not ready with one that is blocked", function () {
    onlyOnLinux(this);
    const folder = scratch();
    // So that nothing is missing for notebooks.
    writeFileSync(join(folder, "micromamba"), "#!/bin/sh\n", { mode: 0o755 });
    const env = { PATH: folder };
    const say = () =>
      spawnSync(process.execPath, [join(PACKAGE_ROOT, "dist/cli/main.js"), "doctor"], {
        cwd: folder,
        env,
        encoding: "utf8",
      });
    assert.match(say().stdout, /\nPartly ready: .*agents' commands.*\n$/);
    const script = "#!/bin/sh\necho 'bwrap: setting up uid map: Permission denied' >&2; exit 1";
    writeFileSync(join(folder, "bwrap"), script, { mode: 0o755 });
    const { status, stdout } = say();
    assert.equal(status, 1);
    assert.match(stdout, /missing +commands.*\n.*AppArmor.*apparmor_parser[^]*\nNot ready.*\n$/);
  });

  it("names no model because a key is set", () => {
    assert.equal(doctor({ OPENAI_API_KEY: "made-up-key" }).model.status, "absent");
  });
});
