import assert from "node:assert/strict";
import { tasks } from "../../../lib/index.js";
import { folder, seed, SQUARE, warnings } from "./support.js";

const returning = (value, config = "", head = "") =>
  seed({ "evaluator.py": `${head}\ndef evaluate(path):\n    return ${value}\n`, "config.yaml": config });

const RESULT = "from openevolve.evaluation_result import EvaluationResult";

describe("an OpenEvolve folder", function () {
  this.timeout(120_000);
  warnings();

  it("scores by combined_score, and gives artifacts and words as feedback", async () => {
    const value =
      'EvaluationResult({"combined_score": 0.25, "ok": True, "mood": "calm"}, {"log": b"fine", "raw": b"\\xff"})';
    assert.deepEqual(await returning(value, "", RESULT), {
      status: "ok",
      reason: null,
      score: 0.25,
      metrics: { combined_score: 0.25, ok: 1 },
      feedback: "mood: calm\nlog: fine\nraw: (1 bytes)",
    });
    assert.equal((await returning(value, "prompt: {include_artifacts: no}", RESULT)).feedback, "mood: calm");
  });

  it("falls back to the mean, without truth values, NaN and features", async () => {
    const value = '{"a": 1, "b": 4.0, "flag": True, "gap": float("nan"), "width": 100}';
    assert.equal((await returning(value, "database: {feature_dimensions: [width]}")).score, 2.5);
    assert.equal((await returning(value)).score, 35);
  });

  const failures = {
    '{"combined_score": float("nan")}': ["invalid", /NaN/],
    '{"combined_score": float("inf")}': ["invalid", /Infinity/],
    '{"combined_score": 0.0, "error": "bad shape"}': ["error", /^bad shape$/],
    '{"error": 0.0, "timeout": True}': ["timeout", /timed out/],
    '{"note": "none"}': ["invalid", /no number\nnote: none/],
    "0.5": ["error", /returned 0.5, not a dict/],
    "1 / 0": ["error", /^ZeroDivisionError[^]*"task\/evaluator.py", line 3/],
    '__import__("os")._exit(3)': ["error", /exited with status 3/],
  } as const;
  for (const [value, [status, reason]] of Object.entries(failures)) {
    it(`makes a status of ${value}`, async () => {
      const outcome = await returning(value);
      assert.deepEqual([outcome.status, outcome.score], [status, null]);
      assert.match(outcome.reason!, reason);
    });
  }

  it("fails a score of 0 that has an error among its artifacts, shown or not", async () => {
    const value = 'EvaluationResult({"combined_score": 0}, {"error_type": "Bad", "error_message": "no circles"})';
    assert.equal((await returning(value, "", RESULT)).reason, "no circles\nerror_type: Bad");
    const hidden = await returning(value, "prompt: {include_artifacts: no}", RESULT);
    assert.equal(hidden.reason, "the evaluator reported an error");
    assert.equal((await returning('EvaluationResult({"a": 0}, {"mean_error": "0.0"})', "", RESULT)).score, 0);
  });

  it("keeps an honest 0, a metric named error, and partial credit", async () => {
    assert.equal((await returning('{"combined_score": 0.0}')).score, 0);
    assert.equal((await returning('{"combined_score": -2, "error": 2.0}')).score, -2);
    assert.equal((await returning('{"combined_score": 0.5, "error": "one case failed"}')).score, 0.5);
  });

  it("stops at the limits of time and memory", async () => {
    assert.equal((await returning('__import__("time").sleep(600)', "evaluator: {timeout: 1}")).status, "timeout");
    const hog = 'import time\ndef evaluate(path):\n    held = b"x" * 400_000_000\n    time.sleep(600)\n';
    assert.equal((await seed({ "evaluator.py": hog }, { memoryMB: 100 })).status, "memory");
  });

  it("says how to supply a missing package", async () => {
    assert.match((await returning("{}", "", "import not_installed")).reason!, /not_installed[^]*--python/);
  });

  describe("with a cascade", () => {
    const evaluator = `${RESULT}
import runpy, time
calls = []
def stage(path, number):
    calls.append(number)
    return eval(runpy.run_path(path)["RESULTS"][number - 1])
def evaluate_stage1(path): return stage(path, 1)
def evaluate_stage2(path): return stage(path, 2)
def evaluate_stage3(path): return stage(path, 3)
def evaluate(path): return {"combined_score": 99}
`;
    const staged = (results, config = "cascade_thresholds: [0.5, 0.7, 100]") =>
      seed({
        "evaluator.py": evaluator,
        "initial_program.py": `RESULTS = ${JSON.stringify(results)}`,
        "config.yaml": `evaluator: {${config}}`,
      });
    const score = (value, rest = "") => `dict(combined_score=${value}, ${rest})`;

    it("goes on while the thresholds are met, in one process, and later stages overwrite", async () => {
      const results = [
        `EvaluationResult(${score(0.5, "a=1, b=1, word='x'")}, dict(first='1'))`,
        score(0.7, "b=2"),
        `EvaluationResult(${score(0.1, "calls=len(calls)")}, dict(last='3'))`,
      ];
      const { metrics, feedback } = await staged(results);
      assert.deepEqual([metrics, feedback], [{ combined_score: 0.1, a: 1, b: 2, calls: 3 }, "first: 1\nlast: 3"]);
      assert.equal((await staged([score(0.49), score(5)])).score, 0.49);
      assert.equal((await staged([score(0.5), score(0.69), score(5)])).score, 0.69);
      assert.equal((await staged([score(1), score(2), score(3)], "cascade_thresholds: [0.5]")).score, 2);
      assert.equal((await staged([], "cascade_evaluation: false")).score, 99);
    });

    it("gates on the mean without error, where there is no combined_score", async () => {
      assert.equal((await staged(["dict(a=0.2, b=True, error=-9)", score(0.6)])).score, 0.6);
    });

    it("fails a program when a later stage crashes or runs out of time", async () => {
      const crashed = await staged([score(0.6), "1 / 0"]);
      assert.deepEqual([crashed.status, crashed.score], ["error", null]);
      assert.match(crashed.reason!, /^ZeroDivisionError/);
      assert.equal((await staged([score(0.6), score(0.8), "time.sleep(600)"], "timeout: 2")).status, "timeout");
      assert.equal((await staged([score(0.6), "dict(error='no score')"])).reason, "no score");
    });

    it("fails a program that the first stage crashes on, or that a later one reports as failed", async () => {
      assert.equal((await staged(["1 / 0"])).status, "error");
      assert.equal((await staged([score(0.6), score(0, "error='overlap'")])).reason, "overlap");
    });
  });

  describe("its config", () => {
    const task = (config, files = {}) => tasks.fromFolder(folder({ ...SQUARE, "config.yaml": config, ...files }));

    it("gives the goal, from a template too, and the islands", () => {
      const direct = task("prompt: {system_message: Square it.}\ndatabase: {num_islands: 3}");
      assert.deepEqual([direct.goal, direct.search!.islands], ["Square it.", 3]);
      assert.equal(
        task("prompt: {system_message: mine, template_dir: t}", { "t/mine.txt": "From a file." }).goal,
        "From a file.",
      );
    });

    it("gives its models only when asked, and reads no variable", () => {
      const llm = (rest) => task(`diff_based_evolution: false\nllm: {primary_model: a, secondary_model: b, ${rest}}`);
      const local = llm('api_base: "http://127.0.0.1:1/v1", api_key: "${HOME}", temperature: 0.3');
      assert.throws(
        () => local.configModels(),
        /would send the variable HOME to http:\/\/127.0.0.1:1\/v1.*--api-key-env HOME/,
      );
      const model = { baseURL: "http://127.0.0.1:1/v1", apiKey: "given", temperature: 0.3 };
      assert.deepEqual(JSON.parse(JSON.stringify(local.configModels({ apiKey: "given" }))), {
        ensemble: [
          { model: { name: "a", ...model }, weight: 1 },
          { model: { name: "b", ...model }, weight: 0.2 },
        ],
        prompt: { operators: ["rewrite"] },
      });
      assert.equal((llm("").configModels().ensemble as any)[0].model.name, "openai:a");
      const two = task(
        'llm: {models: [{name: a, api_base: "http://127.0.0.1:1"}, {name: b, api_base: "http://127.0.0.1:2"}]}',
      );
      assert.throws(() => two.configModels({ apiKey: "k" }), /several addresses/);
      assert.throws(() => task("").configModels(), /names no model/);
    });

    it("names the fault in a bad one, and quotes none of it", () => {
      assert.throws(() => task("evaluator: {timeout: soon}"), /config.yaml, evaluator.timeout: expected number/);
      assert.throws(
        () => task("llm: {api_key: secret\nx"),
        ({ message }) => /is not YAML/.test(message) && !/secret/.test(message),
      );
      assert.throws(() => task("- a list"), /must hold settings/);
      assert.throws(() => task(`# ${"x".repeat(2 ** 22)}`), /limit of 4 MB/);
      assert.throws(() => task(`a: ${"[".repeat(20_000)}`), /nested more than 100 deep/);
    });
  });
});
