import assert from "node:assert/strict";
import { appendFileSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { ignoredIn } from "../../../lib/agent/workspace/ignored.js";
import { Random } from "../../../lib/base/random.js";
import { folderWith } from "../../support/agents.js";
import { bash, repositoryWith } from "../../support/git.js";

const FOLDERS = ["", "a/", "a/a/", "a/[b]/", "out/", "out/a/", "a/out/"];
const FILES = ["x.log", "X.LOG", "y", "#z", "tracked.log"];
const RULES = ["*.log", "/y", "y", "out", "out/", "/out", "a/y", "**/a/y", "a/**", "a/*", "*", "*/", "y/", "y  "];
const MORE = ["\\#z", "#z", "[xy]*", "?", "a/**/x.log", "/*", "**/out/"];

describe("what git ignores", () => {
  it("is what git check-ignore says, for 60 seeded sets of nested rules", () => {
    const random = new Random("ignored");
    const top = repositoryWith({ "a/tracked.log": "" });
    const files = FOLDERS.flatMap((folder) => FILES.map((name) => folder + name));
    for (const folder of FOLDERS) mkdirSync(join(top, folder), { recursive: true });
    for (const path of files) appendFileSync(join(top, path), "");
    const lists = [".git/info/exclude", ".gitignore", "a/.gitignore", "a/[b]/.gitignore", "out/.gitignore"];
    for (let round = 0; round < 60; round++) {
      const rule = () => (random.chance(0.35) ? "!" : "") + random.pick([...RULES, ...MORE]);
      const texts = lists.map(() => Array.from({ length: random.int(3) }, rule).join(random.pick(["\n", "\r\n"])));
      lists.forEach((list, index) => writeFileSync(join(top, list), texts[index]));
      const byGit = bash(top, "git check-ignore --stdin || true", files.join("\n")).split("\n").filter(Boolean);
      const root = round % 2 ? "a/" : "";
      const isIgnored = ignoredIn(join(top, root.slice(0, -1)));
      assert.deepEqual(
        files.filter((path) => path.startsWith(root) && isIgnored(path.slice(root.length), false)),
        byGit.filter((path) => path.startsWith(root)),
        JSON.stringify(texts),
      );
    }
  });

  it("follows a .gitignore without a repository", () => {
    const isIgnored = ignoredIn(folderWith({ ".gitignore": "out/\n" }));
    assert.deepEqual([isIgnored("out", true), isIgnored("out", false), isIgnored("out/a", false)], [true, false, true]);
  });
});
