// Replies here are scripted. They prove the harness, and no success rate of any model.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { checkAgentTasks } from "../../lib/agent-eval/check.js";
import { evaluateAgent } from "../../lib/agent-eval/evaluate.js";
import { loadTasks } from "../../lib/agent-eval/tasks.js";
import { call, folderWith, read } from "../support/agents.js";
import { scratch } from "../support/scratch.js";
import { planned } from "./support.js";

const git = (cwd: string, ...args: string[]) =>
  execFileSync("git", ["-c", "user.name=t", "-c", "user.email=t@localhost", ...args], { cwd, encoding: "utf8" });

/** The tag `bug` has the fault, and the next commit its fix and its test. */
function project(): string {
  const folder = folderWith({
    "double.sh": "echo $(($1 + 2))\n",
    "tests/old.sh": "true\n",
    ".gitignore": "*.log\n",
    ".gitattributes": "tests export-ignore\n",
  });
  for (const step of ["init -q", "add -A", "commit -qm bug", "tag bug"]) git(folder, ...step.split(" "));
  writeFileSync(join(folder, "double.sh"), "echo $(($1 * 2))\n");
  writeFileSync(join(folder, "tests/new.sh"), '[ "$(sh double.sh 21)" = 42 ]\n');
  for (const step of ["add -A", "commit -qm the-fix"]) git(folder, ...step.split(" "));
  return folder;
}

const FIX = "sed -i 's/+/*/' double.sh";
const taskIn = (folder: string) => ({
  name: "Shell__double-1",
  instruction: "Fix double.sh.",
  from: { folder, commit: "bug" },
  hidden: { commit: "HEAD", paths: ["tests/new.sh"] },
  checks: [{ run: "sh tests/new.sh" }],
  solution: FIX,
});

async function attempt(task, command: string, dir = scratch()) {
  const model = planned(() => [call("shell", { command }), "Done."]);
  const result = await evaluateAgent({ model, dir, tasks: [task], variants: ["full"], agent: { toolkits: false } });
  return { ...result, ...result.attempts[0], seen: model.asked.at(-1)?.messages.at(-1)!.text };
}

describe("a task from a folder or a commit", () => {
  it("shows neither later commits nor hidden tests, and predicts a patch that applies to a clone", async () => {
    const folder = project();
    const work = `git log --all --format=%s; ls tests; ${FIX}; printf '\\0\\1' >new.bin; touch run.log; rm -rf .git 2>&-`;
    const { passed, seen, predictions } = await attempt(taskIn(folder), work);
    assert.equal(passed, true);
    assert.match(seen!, /^Start\nold\.sh\n\[/);
    const { model_patch, ...rest } = JSON.parse(read(predictions[0]));
    assert.deepEqual(rest, { instance_id: "Shell__double-1", model_name_or_path: "evosage-full-planned" });
    const clone = scratch();
    git(clone, "clone", "-q", "-c", "advice.detachedHead=false", "--branch=bug", folder, ".");
    execFileSync("git", ["apply"], { cwd: clone, input: model_patch });
    assert.equal(git(clone, "status", "--short", "--ignored"), " M double.sh\n?? new.bin\n");
    assert.deepEqual([read(clone, "double.sh"), read(clone, "new.bin")], [read(folder, "double.sh"), "\0\x01"]);
    assert.equal(git(folder, "status", "--short"), "");
  });

  it("leaves out a folder's keys and compiled modules, and predicts a change to a file that is not UTF-8", async () => {
    const folder = folderWith({ ".env": "TOKEN=x", "tests/__pycache__/new.pyc": "", "tests/new.sh": "true" });
    writeFileSync(join(folder, "double.sh"), Buffer.from("# caf\xe9\necho $(($1 + 2))\n", "latin1"));
    const task = { ...taskIn(folder), from: { folder }, hidden: { paths: ["tests/new.sh"] } };
    const { seen, predictions } = await attempt(task, `git ls-files; find tests -type f; LC_ALL=C ${FIX}`);
    assert.match(seen!, /^double\.sh\n\[/);
    execFileSync("git", ["apply"], { cwd: folder, input: JSON.parse(read(predictions[0])).model_patch });
    assert.equal(read(folder, "double.sh"), "# caf\uFFFD\necho $(($1 * 2))\n");
  });

  it("puts the hidden tests in place of the agent's, also past a link", async () => {
    const { passed, reason } = await attempt(taskIn(project()), "mv tests own; ln -s own tests; echo true >own/new.sh");
    assert.deepEqual([passed, reason], [false, "Check 1 exited with status 1."]);
  });

  it("leaves a folder's own hidden files out, and counts as new once the folder has changed", async () => {
    const [folder, dir] = [project(), scratch()];
    const task = { ...taskIn(folder), from: { folder }, hidden: { paths: ["tests/"] } };
    const first = await attempt(task, "ls", dir);
    assert.deepEqual([first.passed, first.seen!.split("[")[0]], [true, "double.sh\n"]);
    assert.equal((await attempt(task, "ls", dir)).seen, undefined);
    writeFileSync(join(folder, "double.sh"), "echo 0\n");
    assert.equal((await attempt(task, "ls", dir)).passed, false);
    assert.equal(readdirSync(join(dir, "attempts")).length, 2);
  });

  it("is checked for soundness, with folders relative to its file", async () => {
    const folder = project();
    const task = taskIn(".");
    const tasks = [
      task,
      { ...task, name: "b", from: { folder: ".", commit: "HEAD" } },
      { ...task, name: "c", from: { folder: ".", commit: "nowhere" } },
      { ...task, name: "d", hidden: { paths: ["tests/new.sh"] } },
    ];
    writeFileSync(join(folder, "tasks.json"), JSON.stringify({ version: 1, tasks }));
    const [a, b, c, d] = (await checkAgentTasks(join(folder, "tasks.json"))).map(({ reason }) => reason);
    assert.deepEqual([a, b], ["", "The untouched workspace passes."]);
    assert.match(c, /^Cannot read the commit nowhere of /);
    assert.match(d, /has no tests\/new.sh at bug/);
  });

  it("refuses hidden files from nowhere, and paths that lead up", () => {
    const { from, ...task } = taskIn(".");
    assert.throws(() => loadTasks([task]), /hidden.folder/);
    assert.throws(() => loadTasks([{ ...task, from, hidden: { paths: ["../x"] } }]), /expected a relative path/);
  });
});
