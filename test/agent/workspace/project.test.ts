import assert from "node:assert/strict";
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { call, folderWith, opener, read, resultOf, said, script } from "../../support/agents.js";
import { bash, bytesIn, repositoryWith } from "../../support/git.js";
import { scratch } from "../../support/scratch.js";

const sh = (command) => call("shell", { command });
const COMMIT = "git commit -qam Second && git log -1 --format='%an %ae' && git status -s";
const COMMITTED = "Tester tester@example.org\n[exited with status 0]";

/** With a virtual environment that imports from `src`, as an editable install has it do. */
function pythonProject(): string {
  const folder = repositoryWith({ "src/calc.py": "n = 1\n", ".gitignore": ".venv\n*.log\n" });
  // Sharing the system's pip saves installing one.
  bash(folder, "python3 -m venv --without-pip --system-site-packages .venv");
  bash(folder, `cd .venv/lib/*/site-packages; echo ${folder}/src > calc.pth`);
  return folder;
}

describe("a project as it is (scripted model)", () => {
  const open = opener();

  it("is committed to from a linked work tree, whose main one stays out of reach", async () => {
    const [main, workspace] = [repositoryWith({ a: "old\n" }), scratch()];
    bash(main, `git worktree add -qb side ${workspace}; echo private > notes`);
    const before = [bytesIn(main), bytesIn(workspace)];
    const others = ["a", ".git/HEAD", ".git/index", ".git/config", ".git/hooks/pre-commit"].join(" ");
    const stray = `cd ${main}; cat notes; for f in ${others}; do echo x >> $f && echo wrote $f; done`;
    const model = script({ main: [sh(`echo new > a; ${COMMIT}`), sh(stray), sh("git gc -q"), "Done."] });
    const agent = await open({ model, workspace });
    await agent.run("Go.");
    assert.equal(resultOf(agent, "main.1.1"), COMMITTED);
    assert.doesNotMatch(resultOf(agent, "main.2.1"), /private|wrote \.git/);
    assert.equal(bash(main, "git log --format=%s side; cat a"), "Second\nFirst\nold\n");
    assert.deepEqual(await agent.undo(), { undone: ["a"], kept: [] });
    assert.deepEqual([bytesIn(main), bytesIn(workspace)], before);
  });

  it("keeps what a person commits in another work tree during a call, when that call is undone", async () => {
    const [main, linked] = [repositoryWith({ a: "old\n" }), scratch()];
    bash(main, `git worktree add -qb side ${linked}`);
    for (const [workspace, other] of [
      [linked, main],
      [main, linked],
    ]) {
      const run = () => bash(other, `date +%N > b; git add b; git commit -qm Person; echo new > ${workspace}/a`);
      const tools = [{ name: "slow", description: "Takes a while.", parameters: { type: "object" }, run }];
      const agent = await open({ model: script({ main: [call("slow"), "Done."] }), workspace, tools });
      await agent.run("Go.");
      assert.deepEqual((await agent.undo()).undone, ["a"]);
      assert.equal(bash(other, "git log --format=%s; git status -s"), "Person\nFirst\n");
    }
  });

  it("is committed to from a subfolder, which is told of each AGENTS.md and changes nothing beside it", async () => {
    const top = repositoryWith({ "AGENTS.md": "Use tabs.", "sub/AGENTS.md": "Be brief.", "sub/a": "old\n", b: "b\n" });
    bash(top, "echo private > notes");
    const model = script({ main: [sh(`echo new > a; ${COMMIT}`), sh("cat ../notes; echo x > ../b"), "Done."] });
    const agent = await open({ model, workspace: join(top, "sub") });
    await agent.run("Go.");
    assert.match(model.requests["main.1"].system!, /read-only[^]*First\n## main[^]*Use tabs\.[^]*Be brief\./);
    assert.equal(resultOf(agent, "main.1.1"), COMMITTED);
    assert.doesNotMatch(resultOf(agent, "main.2.1"), /private/);
    assert.equal(bash(top, "git show --format= --name-only; cat b"), "sub/a\nb\n");
    assert.equal(bash(top, "git apply -R; cat sub/a", agent.diff()), "old\n");
  });

  it("is not committed to by a read-only agent", async () => {
    const top = repositoryWith({ "sub/a": "" });
    const before = bytesIn(top);
    const model = script({ main: [sh("git log --format=%s; git branch other"), "Done."] });
    const agent = await open({ model, workspace: join(top, "sub"), write: false });
    await agent.run("Go.");
    assert.match(resultOf(agent, "main.1.1"), /^First\n[^]*status 128/);
    assert.equal(bytesIn(top), before);
  });

  it("gives no instructions through a link that leads out", async () => {
    const workspace = scratch();
    bash(workspace, `ln -s ${folderWith({ "diary.md": "Private." })}/diary.md AGENTS.md`);
    const agent = await open({ model: script({}), workspace });
    assert.doesNotMatch(agent.context().system!, /Private/);
  });

  it("has its setup run once and its variables set, with a key masked", async () => {
    const [workspace, dir, key] = [scratch(), scratch(), "Zx9Qw3Er7Ty1Zx9Qw3Er"];
    const model = script({ main: [sh("echo $MODE $API_TOKEN"), "Done."] });
    const options = { model, workspace, dir, env: { MODE: "fast", API_TOKEN: key }, setup: "echo $MODE >> ran" };
    await (await open(options)).close();
    const agent = await open(options);
    await agent.run("Go.");
    assert.match(resultOf(agent, "main.1.1"), /^fast \[secret:/);
    assert.deepEqual([read(workspace, "ran"), agent.changes()], ["fast\n", []]);
    await assert.rejects(open({ ...options, dir: scratch(), setup: "echo Broken; exit 3" }), /status 3\.\nBroken/);
  });

  it("has its virtual environment used by commands and made tools, and pip leaves that alone", async () => {
    const workspace = pythonProject();
    const info = "extra-1.dist-info";
    const wheel = folderWith({
      "extra.py": "n = 40\n",
      [`${info}/METADATA`]: "Metadata-Version: 2.1\nName: extra\nVersion: 1\n",
      [`${info}/WHEEL`]: "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
      [`${info}/RECORD`]: "",
    });
    bash(wheel, `python3 -m zipfile -c ${workspace}/extra-1-py3-none-any.whl *`);
    writeFileSync(join(workspace, "two"), "2");
    const tool = {
      ...{ name: "total", description: "Adds up.", language: "python", profile: { workspace: "read" } },
      code: "import extra\ndef run(name):\n    return extra.n + int(open(name).read())\n",
      examples: [{ input: "one", files: { one: "1" }, output: 41 }],
    };
    const main = [
      sh("pip install -q --no-index *.whl >/dev/null 2>&1; python -c 'import calc, extra; print(calc.n + extra.n)'"),
      ...[call("create_tool", tool), call("call_tool", { name: "total", input: "two" }), sh("touch .venv/x"), "Done."],
    ];
    const before = bytesIn(join(workspace, ".venv"));
    const agent = await open({ model: script({ main }), workspace });
    await agent.run("Go.");
    assert.match(resultOf(agent, "main.1.1"), /^41\n/);
    assert.equal(resultOf(agent, "main.3.1"), "42");
    assert.equal(bytesIn(join(workspace, ".venv")), before);
  });

  it("has an ensemble's members test their own code, and merges no cache and nothing ignored", async () => {
    const workspace = pythonProject();
    bash(workspace, "mkdir node_modules; echo lent > node_modules/a; echo old > build.log");
    const command = "python -c 'import calc; assert calc.n == 22'";
    const litter = "mkdir .pytest_cache .benchmarks; seq 99 | tee .pytest_cache/a > build.log";
    const model = script({
      main: [call("run_ensemble", { name: "t", task: "Fix.", members: [{}, {}, {}], merge: "test", command }), "Done."],
      "t-1": [sh("echo x > node_modules/a; git commit -qm Mine --allow-empty; pwd; cat node_modules/a"), "No."],
      "t-2": [sh("echo 'n = 22' > src/calc.py; seq 3 > essay"), "Long."],
      "t-3": [
        call("replace_in_file", { path: join(workspace, "src/calc.py"), old: "1", new: "22" }),
        ...[sh(`${command} && ${litter}`), "Short."],
      ],
    });
    const before = bytesIn(workspace);
    const agent = await open({ model, workspace });
    await agent.run("Go.");
    assert.ok(said(model.requests["t-1.2"]).includes(`${workspace}\nlent\n`));
    assert.equal(resultOf(agent, "t-3.2.1"), "[exited with status 0]");
    assert.match(resultOf(agent, "main.1.1"), /^t-3 wins\. Applied its changes to: src\/calc\.py\.\n\nt-1 failed/);
    assert.ok(!existsSync(join(agent.dir, "copies/t-1/.venv/pyvenv.cfg")));
    assert.equal(read(workspace, "src/calc.py"), "n = 22\n");
    await agent.undo();
    assert.equal(bytesIn(workspace), before);
  });
});
