import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { evolve, tasks } from "../../../lib/index.js";
import { startModelServer } from "../../support/model-server.js";
import { testPython } from "../../support/python.js";
import { scratch } from "../../support/scratch.js";
import { folder, warnings } from "./support.js";

const ARGUMENTS = `import argparse, json, pathlib
parser = argparse.ArgumentParser()
for name in ("--program_path", "--results_dir", "--n"): parser.add_argument(name, default="1")
args = parser.parse_args()
`;

const FILES = {
  "initial.py": "# EVOLVE-BLOCK-START\ndef run(seed):\n    return seed * 1.5\n# EVOLVE-BLOCK-END\n",
  "evaluate.py": `${ARGUMENTS}
from shinka.core import run_shinka_eval
def aggregate(results):
    return {"combined_score": sum(results) * float(args.n), "public": {"first": results[0], "shape": "flat"},
            "private": {"hidden": 424242}, "text_feedback": "try harder", "extra_data": object()}
if __name__ == "__main__":
    metrics, correct, error = run_shinka_eval(args.program_path, args.results_dir, "run", 3, run_workers=2,
        aggregate_metrics_fn=aggregate, validate_fn=lambda value: (value < 100, f"{value} is too large"))
    print(metrics)
`,
};

describe("a Shinka folder", function () {
  this.timeout(240_000);
  const said = warnings();

  it("runs the evaluator with its extra arguments, and sorts what it reports", async () => {
    const config = 'evo: {use_text_feedback: true}\njob_config: {extra_cmd_args: {n: 2}, time: "00:01:30"}';
    const task = tasks.fromFolder(folder({ ...FILES, "shinka.yaml": config }));
    const { artifact, ...outcome }: any = await task.try(FILES["initial.py"]);
    assert.deepEqual(outcome, {
      status: "ok",
      reason: null,
      score: 18,
      metrics: { first: 1.5 },
      feedback: "shape: flat\ntry harder",
    });
    assert.deepEqual([artifact.private, artifact.num_valid_runs, task.limits!.seconds], [{ hidden: 424242 }, 3, 90]);
  });

  it("makes a status of each failure, which tells nothing private", async () => {
    const task = tasks.fromFolder(folder(FILES));
    const expected = {
      "def run(seed): return 50 * seed": ["invalid", /^Validation failed: 100 is too large/],
      'def run(seed): return float("-inf")': ["error", /combined_score is -inf/],
      "def run(seed): return missing": ["error", /NameError/],
      "def run(seed:": ["syntax", /SyntaxError/],
    } as const;
    for (const [code, [status, reason]] of Object.entries(expected)) {
      const outcome = await task.try(code);
      assert.deepEqual([outcome.status, outcome.score], [status, null]);
      assert.match(outcome.reason!, reason);
      assert.doesNotMatch(JSON.stringify(outcome), /424242/);
    }
  });

  it("reads results that an evaluator writes itself, with bare NaN", async () => {
    const evaluator = `${ARGUMENTS}
for name, text in json.loads(open(args.program_path).read()).items(): pathlib.Path(args.results_dir, name).write_text(text)`;
    const task = tasks.fromFolder(folder({ "initial.json": "{}", "evaluate.py": evaluator }));
    const wrote = (metrics, correct?) => task.try(JSON.stringify({ "metrics.json": metrics, "correct.json": correct }));
    const yes = '{"correct": true, "error": null}';
    const fine = await wrote('{"combined_score": 2, "public": {"a": NaN, "b": -Infinity, "c": 1, "d": "NaN"}}', yes);
    assert.deepEqual([fine.score, fine.metrics, fine.feedback], [2, { c: 1 }, "d: NaN"]);
    assert.match((await wrote('{"combined_score": NaN}', yes)).reason!, /NaN, not a finite/);
    assert.match((await wrote("{}", yes)).reason!, /no number as its combined_score/);
    assert.match((await wrote('{"combined_score": 2}')).reason!, /no correct.json/);
    assert.match((await wrote("{", yes)).reason!, /metrics.json is not JSON/);
  });

  it("takes numpy's numbers", async () => {
    const task = tasks.fromFolder(folder(FILES), { python: testPython() });
    assert.equal((await task.try("import numpy\ndef run(seed): return numpy.float32(seed)")).metrics.first, 1);
  });

  it("reads the prompt, the config's name and the settings in run_evo.py, and never runs it", () => {
    const witness = join(scratch(), "ran");
    const script = `open(${JSON.stringify(witness)}, "w").close()
N = 26
message = f"""Pack {N} circles.""" "\\tBe " + "bold."
def main(path="shinka_b.yaml"):
    config["evo_config"]["task_sys_msg"] = message
    extra = dict(parent_selection_strategy="beam_search")
    Runner(DatabaseConfig(**extra), LocalJobConfig(time=limit()), EvolutionConfig(**config["evo_config"]))
`;
    const configs = {
      "shinka_a.yaml": "db: {num_islands: 5}",
      "shinka_b.yaml": "db: {num_islands: 2}\nevo: {llm_models: [gpt-x, claude-y], max_api_costs: 3}",
    };
    const task = tasks.fromFolder(folder({ ...FILES, ...configs, "run_evo.py": script }));
    assert.deepEqual([task.goal, task.search], ["Pack 26 circles.\tBe bold.", { islands: 2, selection: "beam" }]);
    const { ensemble, budget } = task.configModels();
    assert.deepEqual([ensemble, budget], [["openai:gpt-x", "anthropic:claude-y"], { usd: 3 }]);
    assert.match(said.join(), /run_evo.py computes job_config.time/);
    assert.ok(!existsSync(witness));
  });

  it("shows a scripted model the public metrics, and neither the private ones nor unasked-for text", async () => {
    const server = await startModelServer(["```python\ndef run(seed):\n    return seed * 2.5\n```"]);
    const model = { name: "scripted", baseURL: server.url };
    const run = await evolve(tasks.fromFolder(folder(FILES)), { dir: scratch(), batch: 1, model });
    try {
      await run.step();
      const sent = server.requests.map(({ text }) => text).join();
      assert.match(sent, /first = 1.5/);
      assert.doesNotMatch(sent, /4242|hidden|try harder/);
    } finally {
      await Promise.all([run.close(), server.close()]);
    }
  });
});
