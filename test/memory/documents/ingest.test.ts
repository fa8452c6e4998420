import assert from "node:assert/strict";
import { realpathSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import { evosage } from "../../support/cli.js";
import { scratch } from "../../support/scratch.js";
import { write } from "../../tasks/repository/support.js";
import { onBothBackEnds } from "../back-ends.js";

const PAGES = {
  "oven.md": "# Oven\n\nIt has a fan.\n\n## Cleaning\n\nWipe the glass with vinegar.\n",
  "sub/kettle.txt": "Descale the kettle monthly.\n",
};
function folderOf(files) {
  const folder = realpathSync(scratch());
  write(folder, files);
  return folder;
}
const names = (paths) => paths.map((path) => basename(path));

onBothBackEnds("documents in a memory", (place) => {
  it("cite file and lines, and loading again replaces only what changed", async () => {
    const { memory } = place;
    const folder = folderOf(PAGES);
    assert.deepEqual(names((await memory.ingest(folder)).added), ["oven.md", "kettle.txt"]);
    const [hit] = await memory.search("How is the glass cleaned?");
    assert.equal(hit.source, `${folder}/oven.md:5-7`);

    write(folder, { "sub/kettle.txt": "\uFEFFDescale the kettle monthly.\r\n" });
    assert.equal((await memory.ingest(folder)).passages, 0);
    assert.equal((await memory.facts()).length, 3);

    write(folder, { "oven.md": PAGES["oven.md"].replace("vinegar", "soap") });
    rmSync(join(folder, "sub"), { recursive: true });
    const { changed, removed } = await (await place.open()).ingest(folder);
    assert.deepEqual([names(changed), names(removed)], [["oven.md"], ["kettle.txt"]]);
    assert.deepEqual(await memory.search("vinegar kettle"), []);
    assert.equal((await memory.facts()).length, 2);
  });

  it("leave out what is ignored, hidden, secret or not text", async () => {
    const others = { ".gitignore": "*.log", "a.log": "x", ".env": "x", id_rsa: "x", "a.bin": Buffer.of(0, 255) };
    const { added, skipped } = await place.memory.ingest(folderOf({ ...PAGES, ...others }));
    assert.deepEqual([names(added), names(skipped.map(({ path }) => path))], [["oven.md", "kettle.txt"], ["a.bin"]]);
    await assert.rejects(place.memory.ingest(join(scratch(), "missing")), /no file or folder/);
  });

  it("give the best part of the best passage when few tokens are allowed", async () => {
    await place.memory.ingest(
      folderOf({ "a.md": `${"Filler comes first. ".repeat(30)}The fuse is behind the panel.` }),
    );
    const [{ text, cut }, ...rest] = await place.memory.search("Where is the fuse?", { tokens: 12 });
    assert.deepEqual([text, cut, rest], ["The fuse is behind the panel.", true, []]);
  });
});

describe("evosage memory", () => {
  it("loads a folder and searches it", async () => {
    const cwd = folderOf(PAGES);
    const memory = ["--memory", join(scratch(), "memory.db")];
    assert.match((await evosage(["memory", "search", "kettle", ...memory], { cwd })).stderr, /There is no memory/);
    assert.match((await evosage(["memory", "ingest", ".", ...memory], { cwd })).stdout, /2 added.*New passages: 3/);
    assert.match((await evosage(["memory", "search", "kettle", ...memory], { cwd })).stdout, /^sub\/kettle.txt:1-1\n/);
  });
});
