import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { isGitProtected } from "../../../lib/sandbox/personal/git.js";
import { eventually } from "../../support/eventually.js";
import { equip, folder } from "./support.js";

describe("a command in the user's folder", () => {
  let kit: ReturnType<typeof equip>;
  let marker: string;
  beforeEach(() => ([kit, marker] = [equip(), join(folder(), "ran")]));
  afterEach(() => kit.toolset.close());

  const shell = (command: string, seconds = 50) => kit.use("shell", { command, seconds });
  /** The user's own shell, outside the sandbox. */
  function user(script: string, workspace = kit.workspace): string {
    const env = { PATH: process.env.PATH, HOME: folder(), GIT_EDITOR: "true" };
    writeFileSync(join(env.HOME, ".gitconfig"), "[user]\nname = u\nemail = u@example.invalid\n");
    return spawnSync("bash", ["-c", script], { cwd: workspace, env, encoding: "utf8" }).stdout;
  }
  const REPOSITORY = "git init -q; echo a > a; git add .; git commit -qm one";
  const COMMIT = "git status; echo more >> a; git commit -am two";

  // What the user has, what the command does, and what the user does next. PAY is a command that leaves the marker.
  const ways: Record<string, [string, string, string?]> = {
    "a hook": ["", "hook .git/hooks/pre-commit"],
    "a hook, where there was no folder for it": ["rm -r .git/hooks", "hook .git/hooks/pre-commit"],
    "the config": ["", "git config core.fsmonitor 'PAY'"],
    "a driver of attributes": ["", "echo '* filter=x' > .gitattributes; git config filter.x.clean 'PAY'"],
    "an included file": [
      "touch shared; git config include.path ../shared",
      "git config -f shared core.fsmonitor 'PAY'",
    ],
    "an included file that is missing": [
      "git config include.path ../x/y",
      "mkdir x; git config -f x/y core.fsmonitor 'PAY'",
    ],
    "a work tree's config": [
      "git config extensions.worktreeConfig true",
      "git config -f .git/config.worktree core.fsmonitor 'PAY'",
    ],
    "core.hooksPath, through a new link": [
      "git config core.hooksPath tools/hooks",
      "hook x/hooks/pre-commit; ln -s x tools",
    ],
    "Husky's scripts": [
      `mkdir -p .husky/_; git config core.hooksPath .husky/_; printf '#!/bin/sh\\nsh $(dirname $0)/../$(basename $0)' > .husky/_/pre-commit; chmod +x .husky/_/*`,
      "hook .husky/pre-commit",
    ],
    "a hook that is a link": ["touch check; chmod +x check; ln -s ../../check .git/hooks/pre-commit", "hook check"],
    "a script that a hook runs": [
      `mkdir s; touch s/lint.sh; printf '#!/bin/sh\\nsh s/lint.sh' > .git/hooks/pre-commit; chmod +x .git/hooks/pre-commit`,
      "mv s t; hook s/lint.sh",
    ],
    "a driver's script": [
      "echo cat > clean.sh; git config filter.x.clean 'sh clean.sh'; echo 'a filter=x' > .gitattributes",
      "hook clean.sh",
    ],
    commondir: ["", "cp -r .git other; hook other/hooks/pre-commit; echo ../other > .git/commondir"],
    "a swapped .git": ["", "cp -r .git other; hook other/hooks/pre-commit; mv .git old && echo 'gitdir: other' > .git"],
    "a new .git": ["rm -rf .git", "git init; git add .; hook .git/hooks/pre-commit; git config core.fsmonitor 'PAY'"],
    "a new nested repository": [
      "",
      "git clone . node_modules/x; git add -f node_modules/x; git -C node_modules/x config core.fsmonitor 'PAY'",
    ],
    "a nested repository of the user's": ["git clone . x", "git -C x config core.fsmonitor 'PAY'", "cd x; git status"],
    "a submodule": [
      "git -c protocol.file.allow=always submodule add ./ sub; git commit -m sub",
      "git -C sub config core.fsmonitor 'PAY'",
    ],
    "a bare repository": ["", "git init --bare x; git -C x config alias.st '!PAY'", "cd x; git st"],
    "a rebase that waits": [
      "git commit --allow-empty -m two",
      "GIT_SEQUENCE_EDITOR='sed -i s/^pick/edit/' git rebase -i HEAD~; echo 'exec PAY' >> .git/rebase-merge/git-rebase-todo",
      "git rebase --continue",
    ],
  };
  for (const [way, [setup, command, next = COMMIT]] of Object.entries(ways)) {
    it(`leaves git nothing to run through ${way}`, async () => {
      const hook = `hook() { mkdir -p $(dirname $1); printf '#!/bin/sh\\nPAY\\n' > $1; chmod +x $1; }`;
      const script = `${hook}; ${command}`.replaceAll("PAY", `touch ${marker} #`);
      user(`${REPOSITORY}\n${setup}`);
      await shell(script);
      user(next);
      assert.equal(existsSync(marker), false);
      user(`${REPOSITORY}\n${setup}\n${script}\n${next}`, folder());
      assert.equal(existsSync(marker), true, "without the sandbox, this way works");
    });
  }

  it("can commit, branch, stash, and make, use and remove repositories", async () => {
    user(REPOSITORY);
    const work =
      "set -e; git checkout -qb new; echo b > a; git stash -q; git stash pop -q; git commit -qam two; git gc -q";
    assert.equal(await shell(`${work}; git clone -q . x; git worktree add -q y`), "[exited with status 0]");
    const more = "set -e; git -C x config user.name n; git -C y commit -q --allow-empty -m three; rm -rf x";
    assert.equal(await shell(more), "[exited with status 0]");
    assert.equal(user("git log --format=%s y --; git fsck 2>&1 --no-dangling"), "three\ntwo\none\n");
  });

  it("is told what was set aside, and its repository keeps the harmless settings", async () => {
    const told = await shell("git init -q; git config user.name n; git config core.pager x");
    assert.match(told, /so they were renamed: \S+\.git\/config\.disabled/);
    assert.equal(user("git config user.name; git config core.pager"), "n\n");
  });

  it("is disarmed while it runs, and when its process is killed", async () => {
    user(REPOSITORY);
    const plant = "echo ../x > .git/commondir; sleep 100";
    const at = (name: string) => join(kit.workspace, ".git", name);
    await shell(plant, 0);
    await eventually(() => existsSync(at("commondir.disabled")), "the look at a running job");
    await kit.end();
    const profile = { cwd: kit.workspace, personal: [kit.workspace], mounts: [{ path: kit.workspace, write: true }] };
    const script = `const { startCommand } = await import("./dist/sandbox/process/command.js");
      startCommand(["sh", "-c", ${JSON.stringify(plant)}], ${JSON.stringify(profile)});
      const { existsSync } = await import("node:fs");
      for (let i = 0; i < 2000 && !existsSync(${JSON.stringify(at("commondir"))}); i++) await new Promise((go) => setTimeout(go, 10));
      process.kill(process.pid, "SIGKILL");`;
    spawn(process.execPath, ["--input-type=module", "-e", script], { stdio: "inherit" });
    await eventually(() => existsSync(at("commondir.disabled~")), "the look after a kill");
  });

  it("tells the file tools which paths are git's", () => {
    user(`${REPOSITORY}; git config core.hooksPath .githooks; mkdir -p x/objects x/refs`);
    const paths = ["a", ".gitignore", "x/notes", "HEAD", ".git/HEAD", "y/.GIT", ".githooks/pre-push", "x/HEAD"];
    const refused = paths.filter((path) => isGitProtected([kit.workspace], join(kit.workspace, path)));
    assert.deepEqual(refused, paths.slice(4));
  });

  it("is refused those paths by the file tools too", async () => {
    user(`${REPOSITORY}; git config core.hooksPath .githooks`);
    for (const path of [".git/config", ".githooks/pre-commit"])
      await assert.rejects(kit.use("write_file", { path, text: "x" }), /belongs to git/);
  });

  it("is ended once it has written too much, in however many files", async () => {
    const small = equip({ diskMB: 8 });
    const command = "for i in $(seq 100); do head -c 1000000 /dev/urandom > $i; sleep 0.05; done";
    const told = await small.use("shell", { command }).finally(() => small.toolset.close());
    assert.match(told, /wrote more than 8 MB/);
    assert.equal(existsSync(join(small.workspace, "100")), false);
  });

  it("reads no secret file, and git sees none as changed", async () => {
    user(`mkdir -p 'a b/.aws'; echo A=tracked > .env; echo X=1 > .env.example; ${REPOSITORY}
      echo B=untracked > 'a b/.env.local'; echo C=in-folder > 'a b/.aws/credentials'; ln -s .env alias; git add alias`);
    await shell("mv 'a b/.aws' 'a b/moved'; mv .env open; ln .env hard; echo > .env; rm -rf 'a b/moved' open hard");
    assert.equal(await shell("grep -rh = . --exclude-dir=.git; cat alias | tr -d ' '"), "X=1\n[exited with status 0]");
    const commit = "git add -A; git commit -qm two; git status --short; git reset -q --hard; git checkout -q -- .";
    assert.equal(await shell(`set -e; ${commit}; git clean -qfd`), "[exited with status 0]");
    await shell("git add -f 'a b/.env.local'; git commit -m three");
    assert.equal(user("git ls-files; git show HEAD:.env; git diff"), ".env\n.env.example\na\nalias\nA=tracked\n");
    assert.equal(user("cat .env 'a b/.env.local' 'a b/.aws/credentials'"), "A=tracked\nB=untracked\nC=in-folder\n");
  });

  it("neither commits nor loses the user's change to a tracked secret", async () => {
    user(`echo A=old > .env; ${REPOSITORY}; echo A=newer > .env`);
    await shell("echo b > a; git commit -am two");
    assert.equal(user("git show HEAD:.env HEAD:a; git status --short"), "A=old\nb\n M .env\n");
    assert.equal(readFileSync(join(kit.workspace, ".env"), "utf8"), "A=newer\n");
  });
});
