import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fromRepository } from "../../../lib/tasks/repository/task.js";
import { needs } from "../../sandbox/needs.js";
import { evosage } from "../../support/cli.js";
import { block } from "../../support/model-server.js";
import { scratch } from "../../support/scratch.js";
import { scripted } from "../../support/scripted.js";
import { closeRuns, newDir, start } from "../../support/tasks.js";
import { FORMULA, git, repository, SUM_OPTIONS, SUMS, write } from "./support.js";

describe("a repository's task", () => {
  needs("bwrap", "git");
  afterEach(closeRuns);

  it("gives a patch for the tree as it stands, with a new file, and changes nothing there (scripted model)", async () => {
    const dir = repository(SUMS);
    const saved = `# Not committed.\n${SUMS["src/sum.sh"]}`;
    write(dir, { "src/sum.sh": saved, "src/a.log": "ignored", "src/.env": "TOKEN=hidden-from-models" });
    const before = git(dir, "status", "--porcelain", "--ignored");
    const reply = `src/formula.sh\n${block("", FORMULA.trim())}\nsrc/sum.sh\n${block("done\n}", "done\n}\n. src/formula.sh")}`;
    const model = scripted(() => reply);
    const run = await (await start(fromRepository(dir, SUM_OPTIONS), { model, batch: 1 })).step();

    assert.ok(Math.abs(run.best().score - 20) < 1e-9);
    assert.match(model.prompts[0], /Not committed[^]*/);
    assert.match(model.prompts[0], /echo "steps: \$steps"/);
    assert.doesNotMatch(model.prompts[0], /ignored|hidden-from-models|check 4 10/);
    assert.equal(git(dir, "status", "--porcelain", "--ignored"), before);
    assert.equal(readFileSync(join(dir, "src/sum.sh"), "utf8"), saved);

    const { stdout } = await evosage(["export", run.dir, "--patch"]);
    assert.equal(stdout, run.patch());
    writeFileSync(join(dir, "faster.patch"), stdout);
    git(dir, "apply", "faster.patch");
    assert.equal(readFileSync(join(dir, "src/formula.sh"), "utf8"), FORMULA);
    assert.equal(readFileSync(join(dir, "src/sum.sh"), "utf8"), `${saved}. src/formula.sh\n`);
  });

  describe("refuses a change that", () => {
    let task;
    before(() => (task = fromRepository(repository(SUMS), SUM_OPTIONS)));
    const original = SUMS["src/sum.sh"];
    for (const [what, files, reason] of [
      ["breaks a test", { "src/sum.sh": "sum() { total=1; }\n" }, /the test sum to 4 fails/],
      [
        "exits with 0 before a test",
        { "src/sum.sh": 'sum() { total=1; [ "$1" = 1 ] || exit 0; }\n' },
        /sum to 4 was not seen to pass/,
      ],
      [
        "alters the benchmark's result",
        { "src/sum.sh": "sum() { total=$(($1 == 4 ? 10 : $1)); }\n" },
        /line 1 was "190" and is now "19"/,
      ],
      ["prints a score of its own", { "src/sum.sh": `${original}echo "steps: 0.1"\n` }, /must print one line/],
      [
        "rewrites a test as it runs",
        { "src/sum.sh": `${original}echo >> tests/check.sh\n` },
        /it changed tests\/check.sh/,
      ],
      ["holds a test", { "src/sum.sh": original, "src/test_sum.sh": "" }, /would be a test/],
      ["adds a file that git ignores", { "src/sum.sh": original, "src/run.log": "" }, /git ignores src\/run.log/],
      ["holds the benchmark", { "src/sum.sh": original, "speed.sh": "echo 190" }, /outside what may be edited/],
    ] as const) {
      it(what, async () => {
        const outcome = await task.try(files);
        assert.equal(outcome.score, null);
        assert.match(outcome.reason, reason);
      });
    }

    it("but ranks one that gains nothing below the original", async () => {
      assert.equal((await task.try({ "src/sum.sh": `${original}# The same.\n` })).score, 0.999);
    });
  });

  it("names the cause when no change could be judged", async () => {
    const dir = repository({ ...SUMS, "installed.sh": SUMS["src/sum.sh"] });
    const opening = (options) => start(fromRepository(dir, { ...SUM_OPTIONS, ...options }));
    await assert.rejects(opening({ test: "true" }), /names no test that passed/);
    await assert.rejects(opening({ benchmark: "sh speed.sh; date +%N" }), /output differs from run to run/);
    await assert.rejects(
      opening({ benchmark: "sed s,src/sum,./installed, speed.sh | sh" }),
      /the benchmark still runs/,
    );
    await assert.rejects(opening({ setup: "echo no compiler; false" }), /set-up step[^]*no compiler/);
    assert.throws(() => opening({ edit: "tests" }), /matches only tests/);
    assert.throws(() => opening({ edit: "lib/**" }), /no file that git sees/);
    assert.throws(() => fromRepository(scratch(), SUM_OPTIONS), /not in a git repository/);
  });

  describe("with a build", () => {
    const built = Object.fromEntries(
      Object.entries(SUMS).map(([path, text]) => [path, text.replace(". src/", ". dist/")]),
    );
    const options = {
      ...SUM_OPTIONS,
      build: "for f in src/*.sh; do sh -n $f || exit; done; mkdir -p dist; cp -u src/*.sh dist",
    };

    it("judges what it makes, though an old product is committed", async () => {
      const task = fromRepository(repository({ ...built, "dist/sum.sh": "sum() { total=0; }\n" }), options);
      assert.equal((await task.try({ "src/sum.sh": FORMULA })).score!.toFixed(6), "20.000000");
      assert.match((await task.try({ "src/sum.sh": "sum() { total=1; }\n" })).reason!, /sum to 4 fails/);
    });

    it("keeps nothing that was built from another change's file", async () => {
      const task = fromRepository(repository(built), options);
      const user = { "src/sum.sh": ". dist/formula.sh\n" };
      assert.equal((await task.try({ ...user, "src/formula.sh": FORMULA })).status, "ok");
      assert.equal((await task.try(user)).status, "invalid");
    });

    it("still notices commands that use an installed copy", async () => {
      const dir = repository({ ...SUMS, "installed.sh": SUMS["src/sum.sh"] });
      const benchmark = "sed s,src/sum,./installed, speed.sh | sh";
      await assert.rejects(start(fromRepository(dir, { ...options, benchmark })), /the benchmark still runs/);
    });
  });

  it("lets nothing cut the code that its tests do not cover", async () => {
    const run = await start(fromRepository(repository({ ...SUMS, "src/hours.py": "MINUTES = 60\n" }), SUM_OPTIONS));
    await assert.rejects(run.step(), /needs a model/);
    await assert.rejects(run.simplify(run.best().id), /cannot be simplified/);
    await assert.rejects(run.tune(run.best().id), /no constant to tune/);
  });

  it("names what has changed in the project since a run began, and makes no patch that would undo it", async () => {
    const [project, dir] = [repository(SUMS), newDir()];
    const task = () => fromRepository(project, SUM_OPTIONS);
    await (await start(task(), { dir })).close();
    write(project, { "test_results.csv": "1" });
    const run = await start(task(), { dir });
    write(project, { "sizes.sh": "size=2" });
    await assert.rejects(start(task(), { dir }), /has changed since the run began: sizes.sh/);
    write(project, { "src/sum.sh": `${SUMS["src/sum.sh"]}# Later work.\n` });
    await assert.rejects(start(task(), { dir }), /src\/sum.sh[^]*use a new dir/);
    await assert.rejects(run.fork(newDir(), { task: task() }), /use a new dir/);
  });

  it("is run by the command, from a folder within the repository, with a coding agent that works in a whole copy", async () => {
    const dir = repository(Object.fromEntries(Object.entries(SUMS).map(([path, text]) => [`part/${path}`, text])));
    const formula = join(scratch(), "formula.sh");
    writeFileSync(formula, FORMULA);
    const agent = `command:cp ${formula} src/sum.sh && sh tests/check.sh && echo 'exit 0' > tests/check.sh`;
    const flags = ["edit", "test", "benchmark", "minimize"].flatMap((name) => [`--${name}`, SUM_OPTIONS[name]]);
    const runDir = newDir();
    const rest = ["--dir", runDir, "--generations", "1", "--model", agent, "--budget", "calls=1"];
    const { stdout, stderr } = await evosage(["run", join(dir, "part"), ...flags, ...rest]);
    assert.deepEqual(stdout.match(/^diff --git .*/gm), ["diff --git a/part/src/sum.sh b/part/src/sum.sh"], stderr);
    assert.match((await evosage(["replay", runDir, "--task", join(dir, "part"), ...flags])).stdout, /No differences/);
  });
});
