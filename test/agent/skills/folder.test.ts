import assert from "node:assert/strict";
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import fc from "fast-check";
import { parseFolder, renderFolder } from "../../../lib/agent/skills/folder.js";
import { openSkills } from "../../../lib/agent/skills/open.js";
import { readTree } from "../../../lib/agent/skills/file-set.js";
import { folder } from "../toolkits/support.js";
import { double } from "./support.js";

const PAGE =
  "---\nname: one\ndescription: Gives one, café.\nmetadata:\n  version: 1.0\n---\n\n# One\n\n---\nCall it.\n";
const TOOL = {
  "SKILL.md": PAGE,
  "tool.json": "{}",
  "examples.json": '[{"input": {}, "output": 1}]',
  "scripts/one.sh": "echo 1\n",
};

function save(files, root = join(folder(), "one")) {
  for (const [path, content] of Object.entries<any>(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), content);
  }
  return root;
}
const read = (files) => parseFolder(readTree(save(files), "skill"));

describe("Agent Skills folders", () => {
  it("read the same however they were saved", () => {
    const clean = read(TOOL);
    assert.deepEqual([clean.description, clean.instructions], ["Gives one, café.", "# One\n\n---\nCall it."]);
    const each = (change) => Object.fromEntries(Object.entries(TOOL).map(([path, text]) => [path, change(text)]));
    const { "SKILL.md": _, ...rest } = TOOL;
    const pages = [
      `\n\n${PAGE}`,
      PAGE.replace("---\n", "--- \n"),
      PAGE.replace("name", "Name"),
      PAGE.replaceAll(": ", ":\u00a0"),
      PAGE.replace("Gives one, ", ">\n  Gives one,\n  "),
      PAGE.replace("one, ", "one,\n  "),
    ];
    const variants = [
      each((text) => `\uFEFF${text.replaceAll("\n", "\r\n")}`),
      each((text) => Buffer.from(`\uFEFF${text}`, "utf16le")),
      { ...rest, "skill.md": PAGE, ".DS_Store": "\0", "scripts/__pycache__/x.py": "", "scripts/._one.sh": "\0" },
      ...pages.map((page) => ({ ...TOOL, "SKILL.md": page })),
    ];
    for (const files of variants) assert.deepEqual(read(files), clean);
    const plain = read({ "SKILL.md": "---\nname: 2048\ndescription: Use when: issue #3 says so\n---" });
    assert.deepEqual(plain, { name: "2048", description: "Use when: issue #3 says so", instructions: "" });
  });

  it("give back any description that was written", () => {
    const description = fc.oneof(
      fc.string({ unit: fc.constantFrom(..."ab :#'\"\n-|>[") }),
      fc.string({ unit: "grapheme" }),
    );
    const kept = (text) =>
      assert.equal(parseFolder(renderFolder({ ...double, description: text })).description, text.trim());
    fc.assert(
      fc.property(
        description.filter((text) => text.trim() !== ""),
        kept,
      ),
      { seed: 1, numRuns: 300 },
    );
  });

  it("are refused with the cause when they break the format or its limits", () => {
    const refused = (files, message) => assert.throws(() => read({ ...TOOL, ...files }), message);
    refused({ "SKILL.md": "# One" }, /must begin with its name and description/);
    refused({ "SKILL.md": PAGE.replace("name: one", "name: my--tool") }, /name: Use lower-case/);
    refused({ "SKILL.md": PAGE.replace("Gives", "x".repeat(1024)) }, /description: .*1024/);
    refused({ "SKILL.md": PAGE.replace("metadata:", "name: two\nmetadata:") }, /not YAML: .*unique at line 4/);
    refused({ "SKILL.md": Buffer.from(PAGE, "latin1") }, /Save it as UTF-8/);
    refused({ "tool.json": '{"format": 2}' }, /upgrade evosage/);
    refused({ "tool.json": '{"entry": "../x.sh"}' }, /entry: Use a relative path/);
    refused({ "examples.json": "[".repeat(5000) + "]".repeat(5000) }, /nested more than 100/);
    refused({ "examples.json": "[1,]" }, /examples\.json is not JSON/);
    refused({ "assets/big": Buffer.alloc(17 * 2 ** 20) }, /over 16 MB/);
    refused({ ["a/".repeat(20) + "b"]: "" }, /folders deep/);
    const linked = save(TOOL);
    symlinkSync(join(linked, "SKILL.md"), join(linked, "link"));
    assert.throws(() => readTree(linked, "skill"), /link is a link/);
  });

  it("are followed when a person adds, edits, breaks or deletes one, and no edit is lost", async () => {
    const dir = folder();
    save(TOOL, join(dir, "one"));
    save({ "SKILL.md": PAGE }, join(dir, "misnamed"));
    save({ "SKILL.md": PAGE.replace("name: one", "name: guide") }, join(dir, "guide"));
    const skills = await openSkills(dir);
    const listed = () => skills.list().map(({ name, version }) => `${name} ${version}`);
    assert.deepEqual(listed(), ["guide 1", "one 1"]);
    assert.match(skills.refused[0].reason, /names it one, so its folder must not be misnamed/);
    await assert.rejects(skills.call("guide"), /instructions to read/);
    rmSync(join(dir, "misnamed"), { recursive: true });

    save({ "scripts/one.sh": "echo $((2 - 1))\r\n" }, join(dir, "one"));
    await skills.refresh();
    assert.deepEqual(listed(), ["guide 1", "one 2"]);
    save({ "scripts/one.sh": "echo 2", "examples.json": '[{"input": 0, "output": 2}]' }, join(dir, "one"));
    await skills.refresh();
    assert.match(skills.refused[0].reason, /should be 1, but is 2/);
    assert.equal(await skills.call("one"), 1);

    skills.use("one", 1);
    const aside = join(dir, ".evosage/set-aside");
    assert.deepEqual(
      readdirSync(aside).map((name) => readFileSync(join(aside, name, "one/scripts/one.sh"), "utf8")),
      ["echo 2"],
    );
    rmSync(join(dir, "one"), { recursive: true });
    await skills.refresh();
    assert.deepEqual(listed(), ["guide 1"]);
    assert.equal((await skills.add(save(TOOL))).version, 1);
    assert.ok(existsSync(join(dir, "one/scripts/one.sh")));
    skills.close();
  });
});
