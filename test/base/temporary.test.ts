import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import * as fs from "node:fs";
import { basename, join } from "node:path";
import { removeTemporary, temporaryFolder } from "../../lib/base/temporary.js";
import { scratch } from "../support/scratch.js";

/** Makes a folder in another process, which then runs `last`. */
function inAnother(parent, last = "") {
  const code = `import { temporaryFolder } from "${new URL("../../dist/base/temporary.js", import.meta.url)}";
    import fs from "node:fs"; fs.writeSync(1, temporaryFolder("test")); ${last}`;
  const options = { env: { TMPDIR: parent }, encoding: "utf8" } as const;
  return basename(spawnSync(process.execPath, ["--input-type=module", "-e", code], options).stdout);
}

describe("a temporary folder", () => {
  it("goes at exit, and after a kill when the next is made, while those of others stay", () => {
    const [parent, precious] = [scratch(), scratch()];
    const killed = inAnother(parent, "process.kill(process.pid, 'SIGKILL')");
    assert.deepEqual(fs.readdirSync(parent), [killed]);
    const [, place, dead] = killed.split(".");
    const [live, elsewhere, abandoned, link] = [
      `evosage-test.${place}.${process.pid}.aaaaaa`,
      `evosage-test.00000000.${dead}.bbbbbb`,
      `evosage-test.00000000.${process.pid}.cccccc`,
      `evosage-test.${place}.${dead}.dddddd`,
    ];
    for (const name of [live, elsewhere, abandoned, "evosage-agent-eeeeee"]) fs.mkdirSync(join(parent, name));
    for (const name of [live, abandoned]) fs.utimesSync(join(parent, name), new Date(0), new Date(0));
    fs.writeFileSync(join(precious, "work.txt"), "");
    for (const path of [link, join(killed, "link")]) fs.symlinkSync(precious, join(parent, path));
    inAnother(parent);
    assert.deepEqual(fs.readdirSync(parent).sort(), [live, elsewhere, link, "evosage-agent-eeeeee"].sort());
    assert.deepEqual(fs.readdirSync(precious), ["work.txt"]);
  });

  it("is removed though a program took its permissions away", () => {
    const folder = temporaryFolder("test");
    fs.mkdirSync(join(folder, "a", "b"), { recursive: true });
    fs.chmodSync(join(folder, "a"), 0);
    removeTemporary(folder);
    assert.ok(!fs.existsSync(folder));
  });
});
