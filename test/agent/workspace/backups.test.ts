import assert from "node:assert/strict";
import { execSync } from "node:child_process";
import { existsSync, readdirSync, realpathSync, statSync } from "node:fs";
import { join } from "node:path";
import { call, opener, resultOf, script } from "../../support/agents.js";
import { scratch } from "../../support/scratch.js";

describe("an agent's backups", () => {
  const open = opener();
  const shell = (command: string) => call("shell", { command });
  const user = (cwd: string, command: string) => {
    const git = 'git() { command git -c user.name=u -c user.email=u@example.invalid "$@"; }';
    return execSync(`${git}; ${command}`, { cwd, encoding: "utf8", env: { PATH: process.env.PATH } });
  };
  function folderAfter(command: string): string {
    const folder = realpathSync(scratch());
    user(folder, command);
    return folder;
  }
  const STATE = "find . -printf '%p %y %m %l\\n' | sort; find . -type f | sort | xargs cksum";

  it("bring back uncommitted work and the history, and write through no link", async () => {
    const workspace = folderAfter(`git init -q; mkdir src; echo 1 > src/a; git add .; git commit -qm one
      echo 2 > src/a; echo notes > new; chmod +x new; ln -s /nowhere link; echo KEY=private > .env`);
    const [outside, before] = [folderAfter("echo mine > a"), user(workspace, STATE)];
    const wreck = `rm -rf .git src new link; ln -s ${outside} src; mkdir -p new/deep; echo made > extra`;
    const agent = await open({ workspace, model: script({ main: [shell(wreck), "Done."] }) });
    await agent.run("Go.");
    const wrecked = user(workspace, STATE);
    assert.notEqual(wrecked, before);
    assert.deepEqual(readdirSync(agent.backups()[0].path), [".git", "link", "new", "src"]);
    await agent.restore();
    assert.equal(user(workspace, STATE), before);
    assert.equal(user(workspace, "git log --format=%s; git fsck"), "one\n");
    assert.equal(user(outside, "cat a"), "mine\n");
    await agent.restore();
    assert.equal(user(workspace, STATE), wrecked);
  });

  it("put a removed repository back by themselves", async () => {
    const workspace = folderAfter("git init -q; echo 1 > a; git add .; git commit -qm one");
    const outside = folderAfter("true");
    const main = [shell(`rm -rf .git; ln -s ${outside} .git/objects; echo 2 > a`), "Done."];
    await (await open({ workspace, model: script({ main }) })).run("Go.");
    assert.equal(user(workspace, "git log --format=%s; git fsck; git status --short"), "one\n M a\n");
    assert.deepEqual(readdirSync(outside), []);
  });

  it("are made for each task that finds a change, and share what is unchanged", async () => {
    const workspace = folderAfter("echo 1 > a; echo same > b; mkdir node_modules; touch node_modules/x");
    const write = call("write_file", { path: "a", text: "agent" });
    const main = [call("list_files", {}), "0", shell("true"), "1", shell("true"), "2", shell("rm a"), write, "3"];
    const agent = await open({ workspace, model: script({ main }) });
    const counts: number[] = [];
    for (const task of ["Look.", "Run.", "Run again.", "Write."]) {
      if (task === "Write.") user(workspace, "echo 22 > a");
      await agent.run(task);
      counts.push(agent.backups().length);
    }
    assert.deepEqual(counts, [0, 1, 1, 2]);
    const [first, second] = agent.backups().map(({ path }) => path);
    assert.deepEqual([user(first, "cat *"), user(second, "cat *")], ["1\nsame\n", "22\nsame\n"]);
    assert.equal(statSync(join(first, "b")).ino, statSync(join(second, "b")).ino);
    await agent.restore(agent.backups()[0]);
    assert.equal(user(workspace, "cat a; ls node_modules"), "1\nx\n");
  });

  it("cover writable mounts, and keep what they have no room for from change", async () => {
    const [workspace, other] = [
      folderAfter("head -c 3000000 /dev/zero > big"),
      folderAfter("mkdir d; echo 1 | tee d/a f"),
    ];
    const mounts = ["d", "f"].map((name) => ({ path: join(other, name), write: true }));
    const main = [shell(`rm big ${other}/d/a; echo > big; echo 2 > ${other}/f`), "Done."];
    const agent = await open({ workspace, mounts, backupMB: 1, model: script({ main }) });
    await agent.run("Go.");
    assert.equal(statSync(join(workspace, "big")).size, 3_000_000);
    assert.equal(user(other, "ls d; cat f"), "2\n");
    for (const backup of agent.backups()) await agent.restore(backup);
    assert.equal(user(other, "cat d/a f"), "1\n1\n");
  });

  it("stop the change if they cannot be made", async () => {
    const workspace = folderAfter("for i in $(seq 210); do echo 0123456789 > $i; done");
    const agent = await open({ workspace, backupMB: 1e-6, model: script({ main: [shell("rm 1"), "Done."] }) });
    await agent.run("Go.");
    assert.match(resultOf(agent, "main.1.1"), /cannot be saved .* Raise backupMB/);
    assert.ok(existsSync(join(workspace, "1")));
  });
});
