import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { scratch } from "../../support/scratch.js";
import { closeRuns, curveTask, programOf, start } from "../../support/tasks.js";

describe("checkout and submit", () => {
  afterEach(closeRuns);

  it("take back a file however it was saved, and keep edits when the cell is run again", async () => {
    const run = await start();
    const { id, code } = run.best();
    const path = run.checkout(id);
    await assert.rejects(run.submit(path), /changes nothing/);
    const edited = code.replace("1.5", "x /* é */");
    const windows = `\uFEFF${edited.replaceAll("\n", "\r\n")}`;
    for (const bytes of [Buffer.from(edited), Buffer.from(windows), Buffer.from(windows, "utf16le")]) {
      writeFileSync(path, bytes);
      assert.deepEqual(readFileSync(run.checkout(id)), bytes);
      const child = await run.submit(path, { note: "squared" });
      assert.deepEqual([child.code, child.parents, child.note], [edited, [id], "squared"]);
    }
    assert.equal(run.candidates().length, 2);
    writeFileSync(path, Buffer.from(edited, "latin1"));
    await assert.rejects(run.submit(path), /Save it as UTF-8/);
  });

  it("take every file of a program, and a file from elsewhere if its parent is named", async () => {
    const initial = {
      "main.ts": `import { k } from "./lib/k.js";\n${programOf("k")}`,
      "lib/k.ts": "export const k = 1;",
    };
    const run = await start(curveTask({ initial, evaluate: (program) => program.call("f", 0) }));
    const { id } = run.best();
    writeFileSync(join(run.checkout(id), "../lib/k.ts"), "export const k = 5;");
    assert.equal((await run.submit(run.checkout(id))).score, 5);
    const elsewhere = join(scratch(), "mine.ts");
    writeFileSync(elsewhere, programOf("9"));
    await assert.rejects(run.submit(elsewhere), /Say which candidate/);
    assert.equal((await run.submit(elsewhere, { parent: id })).score, 9);
  });
});
