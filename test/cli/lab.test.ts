import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { PACKAGE_ROOT } from "../../lib/base/package.js";
import { setUpJupyter } from "../../lib/notebook/jupyter.js";
import { scratch } from "../support/scratch.js";

function evosage(args: string[], cwd: string, env = {}) {
  const main = join(PACKAGE_ROOT, "dist/cli/main.js");
  return spawnSync(process.execPath, [main, ...args], { cwd, env: { ...process.env, ...env }, encoding: "utf8" });
}

function projectWith(source: string) {
  const folder = scratch();
  const cells = [{ cell_type: "code", id: "a", metadata: {}, execution_count: null, outputs: [], source }];
  writeFileSync(
    join(folder, "my notes.ipynb"),
    JSON.stringify({ cells, metadata: {}, nbformat: 4, nbformat_minor: 5 }),
  );
  return folder;
}

describe("evosage lab", function () {
  this.timeout(300_000);
  const headless = ["lab", "my notes.ipynb", "--headless", "--json"];
  let env;
  before(() => (env = { EVOSAGE_PYTHON: setUpJupyter(PACKAGE_ROOT).python }));

  it("executes a notebook to a page, and writes nothing to the home folder or the notebook", () => {
    const project = projectWith(`import { plot } from "evosage"; plot.table([{ answer: 6 * 7007 }])`);
    const [HOME, before] = [scratch(), readFileSync(join(project, "my notes.ipynb"), "utf8")];
    const { status, stdout, stderr } = evosage(headless, project, { ...env, HOME });
    assert.equal(status, 0, stderr);
    assert.match(readFileSync(JSON.parse(stdout).page, "utf8"), />42042<\/td>/);
    assert.equal(readFileSync(join(project, "my notes.ipynb"), "utf8"), before);
    assert.deepEqual(readdirSync(HOME), []);
  });

  it("fails when a cell does, with the cell's error", () => {
    const { status, stderr } = evosage(headless, projectWith(`throw new Error("no " + "luck")`), env);
    assert.equal(status, 1);
    assert.match(stderr, /Error: no luck[^]*did not run to its end/);
    assert.doesNotMatch(stderr, /Traceback/);
  });

  it("says how to get Python, and does not take a half-made environment for one", () => {
    const project = projectWith("1");
    mkdirSync(join(project, ".venv-jupyter/bin"), { recursive: true });
    symlinkSync("/usr/bin/true", join(project, ".venv-jupyter/bin/python"));
    const { status, stderr } = evosage(headless, project, { PATH: scratch(), EVOSAGE_PYTHON: "" });
    assert.equal(status, 1);
    assert.match(stderr, /apt install python3-venv/);
  });

  it("names a notebook that is not there", () => {
    assert.match(evosage(["lab", "gone.ipynb"], scratch()).stderr, /no notebook at gone.ipynb/);
  });
});
