import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { setImmediate } from "node:timers/promises";
import { openSkills } from "../../../lib/agent/skills/open.js";
import { equip, folder } from "./support.js";

describe("the file tools", () => {
  let kit: ReturnType<typeof equip>;
  const bytes = (path) => readFileSync(join(kit.workspace, path), "utf8");
  const put = (path, content) => writeFileSync(join(kit.workspace, path), content);
  beforeEach(() => (kit = equip()));
  afterEach(() => kit.toolset.close());

  it("write, view, list and search", async () => {
    await kit.use("write_file", { path: "src/deep/a.py", text: "one\ntwo\nthree\n" });
    await kit.use("write_file", { path: "node_modules/x.py", text: "two" });
    put("wide.txt", Buffer.from("\uFEFFTwo\r\n", "utf16le"));
    assert.equal(
      await kit.use("view_file", { path: "src/deep/a.py", from: 2, to: 2 }),
      "2\ttwo\n(The file has 3 lines. Go on with from: 3.)",
    );
    assert.equal(await kit.use("list_files"), "node_modules/\nsrc/\nsrc/deep/\nwide.txt");
    assert.equal(
      await kit.use("search_files", { pattern: "^two$", ignoreCase: true }),
      "src/deep/a.py:2: two\nwide.txt:1: Two",
    );
    await assert.rejects(kit.use("view_file", { path: "src" }), /src is a folder/);
    await assert.rejects(kit.use("view_file", { path: "no/such" }), /There is no file no\/such/);
    await assert.rejects(kit.use("view_file", { path: "wide.txt", from: 5 }), /has lines 1 to 1/);
  });

  it("replace one place, and keep the byte order mark and line ends", async () => {
    put("a", "\uFEFFa\r\nb\r\nc\r\n");
    assert.equal(
      await kit.use("replace_in_file", { path: "a", old: "b\nc", new: "$&\nd" }),
      "Replaced it at line 2 of a.",
    );
    assert.equal(bytes("a"), "\uFEFFa\r\n$&\r\nd\r\n");
    put("old", Buffer.from("caf\xe9", "latin1"));
    await assert.rejects(kit.use("replace_in_file", { path: "old", old: "c", new: "" }), /not UTF-8/);
  });

  it("explain a miss, and change nothing", async () => {
    const text = "def f(x):\n\treturn x + 1\n\ndef g(y):\n\treturn y + 1\n";
    put("a", text);
    const miss = (old) => kit.use("replace_in_file", { path: "a", old, new: "" });
    await assert.rejects(
      miss("def g(y):\n    return y + 1"),
      /only in white space:\n4\tdef g\(y\):\n5\t\treturn y \+ 1/,
    );
    await assert.rejects(miss("def g(y):\n\treturn y + 2"), /differ at line 5/);
    await assert.rejects(miss("+ 1"), /2 times, at lines 2, 5/);
    await assert.rejects(miss("class Zebra"), /Nothing in the file is like it/);
    assert.equal(bytes("a"), text);
    await kit.use("replace_in_file", { path: "a", old: "+ 1", new: "- 1", all: true });
    assert.equal(bytes("a"), text.replaceAll("+", "-"));
  });

  it("stop a pattern that would never end, and do not wait on a named pipe", async () => {
    put("a", `${"a".repeat(60)}!`);
    await assert.rejects(kit.use("search_files", { pattern: "^(a+)+$" }), /Simplify its regular expression/);
    await kit.use("shell", { command: "mkfifo pipe" });
    await assert.rejects(kit.use("view_file", { path: "pipe" }), /not a plain file/);
  });

  it("reach nothing outside by .. or by a link that the shell has just made, unless it is mounted", async () => {
    const outside = folder();
    writeFileSync(join(outside, "secret"), "swordfish");
    await kit.use("shell", {
      command: `ln -s ${outside} door; ln -s ${outside}/secret key; ln -s ${outside}/new dangling`,
    });
    const reads = [`../${basename(outside)}/secret`, `${outside}/secret`, "door/secret", "key"];
    const writes = [...reads, "dangling", "door/sub/new"];
    for (const path of reads) await assert.rejects(kit.use("view_file", { path }), /outside the workspace/);
    for (const path of writes)
      await assert.rejects(kit.use("write_file", { path, text: "x" }), /outside the workspace/);
    await assert.rejects(kit.use("replace_in_file", { path: "key", old: "s", new: "x" }), /outside the workspace/);
    await assert.rejects(kit.use("list_files", { path: "door" }), /outside the workspace/);
    assert.match(await kit.use("search_files", { pattern: "sword" }), /^No line matches/);
    assert.deepEqual(readdirSync(outside), ["secret"]);

    const mounted = (write) => ({ rights: { mounts: [{ path: outside, write }], write: true } });
    for (const path of reads) assert.equal(await kit.use("view_file", { path }, mounted(false)), "1\tswordfish");
    for (const path of writes)
      await assert.rejects(kit.use("write_file", { path, text: "x" }, mounted(false)), /read-only/);
    for (const path of writes) await kit.use("write_file", { path, text: "x" }, mounted(true));
    assert.deepEqual(readdirSync(outside).sort(), ["new", "secret", "sub"]);
  });

  it("reach nothing outside while a background job swaps a folder for a link", async () => {
    const outside = folder();
    writeFileSync(join(outside, "file"), "swordfish");
    const swap = "import os\nwhile True:\n  for name in ('real', 'link'): os.rename(name, 'd'); os.rename('d', name)";
    await kit.use("shell", { command: `mkdir real; echo plain > real/file; ln -s ${outside} link` });
    await kit.use("shell", { command: `python3 -c "${swap}"`, seconds: 0 });
    const seen = { plain: 0, refused: 0 };
    for (const end = Date.now() + 50_000; seen.plain < 30 || seen.refused < 30; await setImmediate()) {
      assert.ok(Date.now() < end, "the job never showed both the folder and the link");
      const text = await kit.use("view_file", { path: "d/file" }).catch((error) => error.message);
      assert.doesNotMatch(text, /swordfish/);
      seen.plain += Number(text.includes("plain"));
      seen.refused += Number(text.includes("outside"));
    }
  });

  it("change nothing for a read-only agent, nor does its shell", async () => {
    const readOnly = { rights: { mounts: [], write: false } };
    await assert.rejects(kit.use("write_file", { path: "a", text: "" }, readOnly), /read-only/);
    assert.match(await kit.use("shell", { command: "touch a" }, readOnly), /Read-only file system/);
    assert.deepEqual(readdirSync(kit.workspace), []);
  });

  it("leave the Python environment in the workspace as it is, since it also runs outside the sandbox", async () => {
    execFileSync("python3", ["-m", "venv", "--without-pip", "tools/env"], { cwd: kit.workspace });
    const python = join(kit.workspace, "tools/env");
    const using = equip({ workspace: kit.workspace, python });
    const command = "mv tools moved; touch tools/env/mark tools/free; python3 -c 'import sys; print(sys.prefix)'";
    assert.ok((await using.use("shell", { command })).includes(`\n${python}\n`));
    await assert.rejects(using.use("write_file", { path: "tools/env/mark", text: "" }), /read-only/);
    assert.deepEqual([existsSync(join(python, "mark")), existsSync(join(python, "../free"))], [false, true]);
    const code = "import sys\ndef run(_): return sys.prefix";
    await using.use("create_tool", {
      name: "prefix",
      description: "Where.",
      language: "python",
      code,
      examples: [{ input: {}, output: python }],
    });
    await using.toolset.close();
    await kit.use("write_file", { path: "tools/env/mark", text: "An agent with another Python may." });
  });

  it("leave a library inside the workspace to admission alone", async () => {
    const workspace = folder();
    mkdirSync(join(workspace, "shared"));
    const skills = await openSkills(join(workspace, "shared/skills"));
    await skills.add({
      name: "one",
      description: "One.",
      language: "shell",
      code: "echo 1",
      examples: [{ input: {}, output: 1 }],
    });
    const inside = equip({ workspace, skills });
    await assert.rejects(inside.use("write_file", { path: "shared/skills/one/SKILL.md", text: "" }), /read-only/);
    await assert.rejects(
      inside.use("view_file", { path: "shared/skills/.evosage/library.db" }),
      /database that is in use/,
    );
    await inside.use("shell", { command: "rm -r shared/skills/one; mv shared y; touch shared/free" });
    assert.deepEqual(readdirSync(workspace), ["shared"]);
    assert.ok(existsSync(join(workspace, "shared/free")) && existsSync(join(workspace, "shared/skills/one/SKILL.md")));
    assert.throws(() => equip({ workspace, skills: workspace }), /a folder of their own/);
    await inside.toolset.close();
    skills.close();
  });
});
