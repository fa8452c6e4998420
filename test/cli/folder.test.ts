import assert from "node:assert/strict";
import { join } from "node:path";
import { evosage } from "../support/cli.js";
import { block, startModelServer } from "../support/model-server.js";
import { scratch } from "../support/scratch.js";
import { OUTPUT } from "../tasks/folder/checkpoint-files.js";
import { folder, SQUARE } from "../tasks/folder/support.js";

const run = (task, args, env = {}) =>
  evosage(["run", task, "--batch", "2", "--json", ...args], { env: { ...process.env, ...env } });

describe("evosage run <folder>", function () {
  this.timeout(240_000);

  it("uses the config's scripted model only when asked, and sends only the key that is named", async () => {
    const server = await startModelServer([block("    return x * 1.5", "    return x * x")]);
    const config = `llm: {primary_model: scripted, api_base: "${server.url}", api_key: "\${TASK_KEY}"}`;
    const task = folder({ ...SQUARE, "config.yaml": config });
    const once = (...args) => run(task, ["--dir", scratch(), "--generations", "1", ...args], { TASK_KEY: "made-up" });
    try {
      const plain = await once();
      assert.equal(JSON.parse(plain.stdout).candidates, 3);
      assert.match(plain.stderr, /only with --config-models/);
      assert.match((await once("--config-models")).stderr, /would send the variable TASK_KEY/);
      assert.equal(server.requests.length, 0);
      const asked = await once("--config-models", "--api-key-env", "TASK_KEY");
      assert.equal(JSON.parse(asked.stdout).best.score, -1);
      assert.equal(server.requests[0].headers.authorization, "Bearer made-up");
    } finally {
      await server.close();
    }
  });

  it("goes on from a checkpoint, and again with the same command", async () => {
    const [task, output, dir] = [folder(SQUARE), folder(OUTPUT), join(scratch(), "run")];
    for (const generation of [11, 12]) {
      const { stdout, stderr } = await run(task, [
        "--dir",
        dir,
        "--checkpoint",
        output,
        "--generations",
        `${generation}`,
      ]);
      assert.ok(stdout, stderr);
      const { candidates, best } = JSON.parse(stdout);
      assert.deepEqual([candidates, best.score], [5 + 2 * (generation - 10), -1]);
    }
  });

  it("passes --option to a built-in task and to a folder, and --isolation to the run", async () => {
    const start = (task, ...args) => run(task, ["--dir", scratch(), "--generations", "0", ...args]);
    assert.match((await start("cfr", "--option", "iterations=-1")).stderr, /iterations.*got -1/);
    assert.match((await start("cfr", "--option", "iterations")).stderr, /Expected key=value/);
    assert.match((await start("fromFolder")).stderr, /neither a built-in task \(cfr, psro/);
    const evaluator =
      'import os\ndef evaluate(path): return {"combined_score": int(os.environ["N"]), "outside": os.path.exists(os.environ["AT"])}';
    const args = [
      folder({ ...SQUARE, "evaluator.py": evaluator }),
      "--option",
      `env={"N":"4","AT":"${scratch()}"}`,
    ] as const;
    assert.deepEqual(JSON.parse((await start(...args)).stdout).best.metrics, { combined_score: 4, outside: 0 });
    assert.equal(JSON.parse((await start(...args, "--isolation", "none")).stdout).best.metrics.outside, 1);
  });
});
