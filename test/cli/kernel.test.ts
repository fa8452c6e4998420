import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { packagePath, PACKAGE_ROOT } from "../../lib/base/package.js";
import { setUpJupyter, writeJson } from "../../lib/notebook/jupyter.js";
import { startKernel } from "../support/jupyter.js";
import { scratch } from "../support/scratch.js";

const register = (env: object, ...args: string[]) =>
  spawnSync(process.execPath, [packagePath("dist/cli/main.js"), "kernel", "--json", ...args], {
    env: { ...env },
    encoding: "utf8",
  });

describe("evosage kernel", () => {
  it("registers where Jupyter itself looks for a user's kernels", () => {
    const { python } = setUpJupyter(PACKAGE_ROOT);
    const code = "from jupyter_core.paths import jupyter_data_dir; print(jupyter_data_dir())";
    for (const more of [{}, { XDG_DATA_HOME: scratch() }, { JUPYTER_DATA_DIR: scratch() }]) {
      const env = { HOME: scratch(), ...more };
      const data = execFileSync(python, ["-c", code], { env, encoding: "utf8" }).trim();
      assert.equal(JSON.parse(register(env).stdout).path, join(data, "kernels/tslab/kernel.json"));
    }
  });

  it("replaces another's kernel only when told to, and gives a notebook outside any project the library", async () => {
    const prefix = scratch();
    const [kernels, path] = ["", "kernels/tslab/kernel.json"].map((part) => join(prefix, "share/jupyter", part));
    writeJson(path, { argv: ["tslab"] });
    assert.match(register({}, "--prefix", prefix).stderr, /belongs to another kernel. Add --replace/);
    assert.deepEqual(JSON.parse(readFileSync(path, "utf8")), { argv: ["tslab"] });
    assert.equal(register({}, "--prefix", prefix, "--replace").status, 0);
    assert.equal(register({}, "--prefix", prefix).status, 0);

    const kernel = await startKernel({ folder: scratch(), kernels });
    try {
      assert.equal((await kernel.run(`import { rules } from "evosage"; rules.names[0]`)).text, "cfr\n");
      assert.match((await kernel.attempt("rules.source(1)")).evalue, /'number' is not assignable/);
    } finally {
      await kernel.close();
    }
  });
});
