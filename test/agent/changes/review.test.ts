import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { changeViews } from "../../../lib/views/agent/changes.js";
import { call, folderWith, opener, read, resultOf, script, together } from "../../support/agents.js";
import { bash, bytesIn, repositoryWith } from "../../support/git.js";
import { scratch } from "../../support/scratch.js";

const sh = (command) => call("shell", { command });
const TEN = "1\n2\n3\n4\n5\n6\n7\n8\n9\n10\n";

describe("an agent's changes (scripted model)", () => {
  const open = opener();
  async function after(workspace: string, ...turns) {
    const agent = await open({ workspace, model: script({ main: [...turns, "Done."] }) });
    await agent.run("Go.");
    return agent;
  }

  it("make a patch that git applies, and are undone to the byte with their commit", async () => {
    const files = { text: TEN, gone: "x", run: "y\n", "old/a": "a\n", swap: "s\n", ".gitignore": "*.log\n" };
    const workspace = repositoryWith(files);
    const [clone, before] = [scratch(), bytesIn(workspace)];
    bash(clone, `git clone -q ${workspace} .`);
    const agent = await after(
      workspace,
      sh("sed -i s/5/five/ text; rm -r gone old swap; chmod +x run; ln -s text link; printf '\\0\\377' > 'a b'"),
      sh("mkdir -p swap __pycache__; touch swap/empty out.log __pycache__/a.pyc"),
      sh("git add -A -- . ':(exclude)__pycache__'; git commit -qm Second; git branch other"),
    );
    assert.deepEqual(
      agent.changes().map(({ path, change, ignored }) => `${change} ${path}${ignored ? " (ignored)" : ""}`),
      [
        ...["added a b", "deleted gone", "added link", "deleted old/a", "added out.log (ignored)", "changed run"],
        ...["deleted swap", "added swap/empty", "changed text"],
      ],
    );
    const applied = bash(clone, "git apply --index; git ls-files -s", agent.diff());
    assert.equal(applied, bash(workspace, "git ls-files -s"));
    assert.deepEqual((await agent.undo()).kept, []);
    assert.equal(bytesIn(workspace), before);
    assert.deepEqual([agent.changes(), agent.diff()], [[], ""]);
  });

  it("leave out what a person changed before, between and after, which undo keeps", async () => {
    const workspace = repositoryWith({ text: TEN, clash: "old\n" });
    bash(workspace, "sed -i 1s/1/before/ text");
    const main = [sh("sed -i s/3/three/ text; echo agent > clash; mkdir new; touch new/a"), "One."];
    const agent = await open({ workspace, model: script({ main: [...main, sh("sed -i s/7/seven/ text"), "Two."] }) });
    await agent.run("First.");
    bash(workspace, "sed -i s/5/between/ text");
    await agent.run("Second.");
    bash(workspace, "sed -i s/9/after/ text; echo person > clash; touch new/mine");
    const added = (patch: string) => patch.match(/^\+\w+$/gm);
    assert.deepEqual(added(agent.diff()), ["+agent", "+three", "+seven"]);
    assert.deepEqual(added(agent.diff({ last: true })), ["+seven"]);
    assert.deepEqual(await agent.undo({ last: true }), { undone: ["text"], kept: [] });
    assert.match(read(workspace, "text"), /three[^]*\n7\n/);
    const { undone, kept } = await agent.undo();
    assert.deepEqual([undone, kept.map(({ path }) => path)], [["new/a", "text"], ["clash"]]);
    assert.equal(read(workspace, "text"), "before\n2\n3\n4\nbetween\n6\n7\n8\nafter\n10\n");
    assert.deepEqual([read(workspace, "clash"), bash(workspace, "ls new")], ["person\n", "mine\n"]);
  });

  it("are undone in a file that a person edited after the backup and before the first change", async () => {
    const workspace = folderWith({ note: "first\n" });
    const agent = await open({ workspace, model: script({ main: [call("list_agents"), sh("rm note"), "Done."] }) });
    await agent.start("Go.");
    await agent.step();
    bash(workspace, "echo second > note");
    await agent.run();
    assert.deepEqual(await agent.undo(), { undone: ["note"], kept: [] });
    assert.equal(read(workspace, "note"), "second\n");
  });

  it("stay committed once a person has committed on top", async () => {
    const workspace = repositoryWith({ a: "old\n" });
    const agent = await after(workspace, sh("echo new > a; git commit -qam Agent"));
    bash(workspace, "touch b; git add b; git commit -qm Person");
    const { undone, kept } = await agent.undo();
    assert.deepEqual([undone, kept.map(({ path }) => path)], [["a"], [".git"]]);
    assert.equal(bash(workspace, "git log --format=%s; git status -s"), "Person\nAgent\nFirst\n M a\n");
  });

  it("are never undone through a link", async () => {
    const [workspace, outside] = [folderWith({ "sub/a": "inside\n" }), folderWith({ a: "agent\n", b: "" })];
    const agent = await after(workspace, sh("echo agent > sub/a; touch sub/b"));
    bash(workspace, `rm -r sub; ln -s ${outside} sub`);
    const before = bytesIn(outside);
    await agent.undo();
    assert.equal(bytesIn(outside), before);
  });

  it("say that a removed node_modules cannot be put back", async () => {
    const workspace = folderWith({ "node_modules/a/index.js": "" });
    const agent = await after(workspace, sh("rm -r node_modules"));
    assert.deepEqual((await agent.undo()).kept, [{ path: "node_modules", reason: "No backup holds it." }]);
  });

  it("apply exactly beside a secret, which a view masks", async () => {
    const key = `sk-ant-api03-${"Zx9Qw3Er7Ty1".repeat(4)}`;
    const workspace = repositoryWith({ "a.py": `key = "${key}"\nn = 1\n` });
    const agent = await after(workspace, sh("sed -i 's/n = 1/n = 2/' a.py"));
    assert.equal(bash(workspace, "git apply -R; git status -s", agent.diff()), "");
    const shown = JSON.stringify(changeViews(agent));
    assert.ok(shown.includes("+n = 2") && !shown.includes(key));
  });

  it("are listed in the answers of two sub-agents, which work side by side", async () => {
    const names = ["left", "right"];
    // Neither can end before the other has begun.
    const meet = (own, other) => sh(`touch ${own}; until ls | grep -q ${other.slice(0, 3)}; do sleep 0.05; done`);
    const model = script({
      main: [
        together(...names.map((name) => call("create_agent", { name, instruction: "" }))),
        together(...names.map((name) => call("call_agent", { name, task: "Go." }))),
        "Done.",
      ],
      left: [meet("left", "right"), "Left."],
      right: [meet("right", "left"), "Right."],
    });
    const agent = await open({ model });
    await agent.run("Go.");
    assert.deepEqual(
      ["left.1.1", "right.1.1", "main.2.1", "main.2.2"].map((id) => resultOf(agent, id)),
      [...Array(2).fill("[exited with status 0]"), "Left.\n[It changed: left]", "Right.\n[It changed: right]"],
    );
    await agent.undo();
    assert.ok(!existsSync(join(agent.workspace, "left")));
  });
});
