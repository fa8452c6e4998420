import assert from "node:assert/strict";
import { once } from "node:events";
import { cpSync, readdirSync, symlinkSync, truncateSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { defineTask, evolve, tasks } from "../../../lib/index.js";
import { withPlainMarkers } from "../../../lib/tasks/folder/markers.js";
import { scratch } from "../../support/scratch.js";
import { folder, PROGRAM, seed, SQUARE, warnings } from "./support.js";

describe("tasks.fromFolder", function () {
  this.timeout(240_000);
  const said = warnings();

  it("improves a Python program with the built-in mutator, and no failure wins", async () => {
    const run = await evolve(tasks.fromFolder(folder(SQUARE)), { dir: scratch(), batch: 10, workers: 2 });
    await run.until({ generation: 5 });
    const [first, best] = [run.candidates()[0], run.best()];
    await run.close();
    // |1.5 - 1| + |3 - 4| + |4.5 - 9| + 1, and -1 is the most that there is.
    assert.equal(first.score, -7);
    assert.ok(best.score! > -4 && best.score! <= -1, best.code);
  });

  it("reopens with a random evaluator, a run inside the folder and a new prompt, but not with changed data", async () => {
    const evaluator = 'import random\ndef evaluate(path): return {"combined_score": random.random()}';
    const dir = folder({ ...SQUARE, "evaluator.py": evaluator, "data/cases.txt": "1" });
    const open = (options = {}) => evolve(tasks.fromFolder(dir, options), { dir: join(dir, "runs", "a"), batch: 2 });
    await (await open()).close();
    folder({ "config.yaml": "prompt: {system_message: A new goal.}", "notes.ipynb": "{}", "plot.png": "" }, dir);
    const again = await open({ ignore: ["*.png"] });
    await again.step();
    await again.close();
    folder({ "data/cases.txt": "2" }, dir);
    await assert.rejects(open({ ignore: ["*.png"] }), /options changed[^]*fork/);
  });

  it("notices that mounted data has changed, in an open run and on reopening", async () => {
    const data = folder({ "prize.txt": "3" });
    const evaluator = `def evaluate(path): return {"combined_score": float(open("${data}/prize.txt").read())}`;
    const [source, dir] = [folder({ ...SQUARE, "evaluator.py": evaluator }), scratch()];
    const open = () => evolve(tasks.fromFolder(source, { mounts: [data] }), { dir, batch: 1, workers: 1 });
    const run = await open();
    folder({ "prize.txt": "4" }, data);
    await assert.rejects(run.step(), /evaluator has changed.* scored 3 and now scores 4/);
    await run.close();
    await assert.rejects(open(), /evaluator has changed.* scored 3 and now scores 4/);
  });

  it("has the same identity in another place, and is not touched by later edits", async () => {
    const [dir, copy] = [folder(SQUARE), scratch()];
    cpSync(dir, copy, { recursive: true });
    const [task, twin] = [tasks.fromFolder(dir), tasks.fromFolder(copy)];
    assert.deepEqual([task.name, task.options], [twin.name, twin.options]);
    folder({ "evaluator.py": "raise SystemExit" }, dir);
    assert.equal((await defineTask({ ...task, goal: "A variant." }).try(PROGRAM)).score, -7);
  });

  it("lets an evaluator import, write and start processes in a copy of its own", async () => {
    const evaluator = `import multiprocessing, pathlib, helper
def twice(x): return 2 * x
def evaluate(path):
    for file in (pathlib.Path(__file__).with_name("count.txt"), pathlib.Path("count.txt")):
        file.write_text(file.read_text() + "x")
    pathlib.Path("new.txt").touch()
    with multiprocessing.Pool(2) as pool: doubled = sum(pool.map(twice, [helper.ONE, 2]))
    return {"combined_score": len(open("count.txt").read()), "doubled": doubled, "large": len(open("large.bin").read())}
`;
    const dir = folder({
      ...SQUARE,
      "evaluator.py": evaluator,
      "helper.py": "ONE = 1",
      "count.txt": "",
      "large.bin": "x".repeat(1e6),
    });
    const before = readdirSync(dir);
    const task = tasks.fromFolder(dir);
    for (let i = 0; i < 2; i++)
      assert.deepEqual((await task.try(PROGRAM)).metrics, { combined_score: 2, doubled: 6, large: 1e6 });
    assert.deepEqual(readdirSync(dir), before);
  });

  it("shows an evaluator no hidden file, no other folder and no network, but what is mounted", async () => {
    const server = createServer().listen(0, "127.0.0.1");
    await once(server, "listening");
    const [other, shown] = [folder({ "a.txt": "" }), folder({ "a.txt": "" })];
    const evaluator = `import os, socket
def evaluate(path):
    seen = dict(hidden=".env", other="${other}/a.txt", shown="${shown}/a.txt", linked="link/a.txt")
    return dict({name: os.path.exists(at) for name, at in seen.items()}, combined_score=float(os.environ["GIVEN"]),
        writable=os.access("${shown}/a.txt", os.W_OK),
        online=socket.socket().connect_ex(("127.0.0.1", ${(server.address() as any).port})) == 0)`;
    const dir = folder({ ...SQUARE, "evaluator.py": evaluator, ".env": "" });
    symlinkSync(shown, join(dir, "link"));
    try {
      assert.throws(() => tasks.fromFolder(dir), /link is a link out of the folder/);
      const { metrics } = await tasks.fromFolder(dir, { mounts: [shown], env: { GIVEN: "3" } }).try(PROGRAM);
      assert.deepEqual(metrics, {
        combined_score: 3,
        hidden: 0,
        other: 0,
        shown: 1,
        linked: 1,
        writable: 0,
        online: 0,
      });
    } finally {
      server.close();
    }
  });

  it("hands over a program in any language under its own suffix", async () => {
    const evaluator =
      'def evaluate(path): return {"combined_score": len(open(path).read()), "name": path.split(".")[-1]}';
    for (const suffix of ["rs", "ts"]) {
      const task = tasks.fromFolder(folder({ [`initial_program.${suffix}`]: "1234", "evaluator.py": evaluator }));
      const { score, feedback } = await task.try(task.initial[0]);
      assert.deepEqual([task.entry, score, feedback], [`main.${suffix}`, 4, `name: ${suffix}`]);
    }
  });

  it("lists the keys that it does not honour once, and says which config it chose", () => {
    const configs = {
      "config_2.yaml": "evaluator: {timeout: 2}",
      "config_1.yaml": "allow_full_rewrites: true\nevaluator: {timeout: 1, max_retries: 3}",
    };
    const dir = folder({ ...SQUARE, ...configs });
    const [task] = [tasks.fromFolder(dir), tasks.fromFolder(dir)];
    assert.deepEqual([task.ignoredKeys, task.limits!.seconds], [["allow_full_rewrites", "evaluator.max_retries"], 1]);
    assert.equal(said.length, 1);
    assert.match(said[0], /it uses config_1.yaml[^]*allow_full_rewrites, evaluator.max_retries/);
    assert.equal(tasks.fromFolder(dir, { config: "config_2.yaml" }).limits!.seconds, 2);
    assert.equal(tasks.fromFolder(dir, { config: false }).limits!.seconds, 300);
  });

  it("reads files as Windows saves them", async () => {
    const windows = (text) => `\uFEFF${text.replaceAll("\n", "\r\n")}`;
    const files = {
      "Evaluator.py": SQUARE["evaluator.py"],
      "initial_program.py": PROGRAM,
      "Config.YML": "evaluator:\n  timeout: 50\n",
    };
    const task = tasks.fromFolder(
      folder(Object.fromEntries(Object.entries(files).map(([path, text]) => [path, windows(text)]))),
    );
    assert.deepEqual(
      [task.initial[0]["main.py"], task.limits!.seconds, (await task.try(PROGRAM)).score],
      [PROGRAM, 50, -7],
    );
  });

  it("finds the files beside an evaluator that is named", async () => {
    const files = { "sub/score.py": SQUARE["evaluator.py"], "sub/init_program.py": "def f(x): return x * x" };
    assert.equal((await seed(files, { evaluator: "sub/score.py" })).score, -1);
  });

  it("keeps folders that hold no file, out of the identity, and gives the evaluator a user's name", async () => {
    const evaluator = `import getpass
def evaluate(path):
    with open("logs/eval.log", "a") as log:
        return {"combined_score": log.write(getpass.getuser())}`;
    const files = { ...SQUARE, "evaluator.py": evaluator };
    const task = tasks.fromFolder(folder({ ...files, "logs/eval.log": "old" }));
    assert.equal((await task.try(PROGRAM)).score, "evosage".length);
    assert.deepEqual(task.options, tasks.fromFolder(folder(files)).options);
  });

  it("takes a folder, its files and its mounts through links, and with spaces in their names", async () => {
    const [home, data, other] = [scratch(), folder({ x: "3" }), folder({ x: "4" })];
    const [link, outer, inner] = [join(home, "my task"), join(home, "my data"), join(data, "more")];
    const evaluator = `def evaluate(path):
    return {"combined_score": int(open("${outer}/x").read() + open("${inner}/x").read())}`;
    symlinkSync(folder({ "initial.py": PROGRAM, "my judge.py": evaluator }), link);
    symlinkSync(data, outer);
    symlinkSync(other, inner);
    const task = tasks.fromFolder(link, { evaluator: join(link, "my judge.py"), mounts: [outer, inner] });
    assert.equal((await task.try(PROGRAM)).score, 34);
    assert.throws(() => tasks.fromFolder(link, { mounts: ["none"] }), /mounts names none, which does not exist/);
  });

  it("says how to supply a package that the program, or a Shinka evaluator, lacks", async () => {
    const shinka = { "evaluate.py": "import not_installed  # --results_dir" };
    for (const files of [{ ...SQUARE, "initial_program.py": "import not_installed" }, shinka])
      assert.match((await seed(files)).reason!, /not_installed[^]*--python/);
  });

  it("keeps the outermost of nested markers, and drops those without a partner", () => {
    const [start, end] = ["# EVOLVE-BLOCK-START", "# EVOLVE-BLOCK-END"];
    const plain = (...lines) => withPlainMarkers(lines.join("\n")).split("\n");
    assert.deepEqual(plain(start, "a", start, "b", end, end, "c", start, end), [start, "a", "b", end, "c", start, end]);
    assert.deepEqual(plain(end, "a", start, "b"), ["a", "b"]);
  });

  it("names what is missing, ambiguous or too large", async () => {
    assert.throws(() => tasks.fromFolder(join(scratch(), "none")), /there is none at/);
    assert.throws(() => tasks.fromFolder(folder({ "initial.py": "" })), /has no evaluator.py or evaluate.py/);
    assert.throws(
      () => tasks.fromFolder(folder({ "evaluator.py": "", "initial.c": "", "initial.rs": "" })),
      /both initial.c and initial.rs/,
    );
    assert.throws(() => tasks.fromFolder(folder(SQUARE), { program: "other.py" }), /not among the files/);
    assert.throws(() => tasks.fromFolder(folder(SQUARE), { pyton: "" } as any), /unknown option pyton/);
    await assert.rejects(seed(SQUARE, { python: join(scratch(), "python") }), /There is no Python at/);
    const dir = folder({ ...SQUARE, "data.bin": "" });
    truncateSync(join(dir, "data.bin"), 2 ** 30 + 1);
    assert.throws(() => tasks.fromFolder(dir), /more than 1024 MB/);
  });
});
