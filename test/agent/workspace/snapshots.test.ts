import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, realpathSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { changesBetween, Snapshots } from "../../../lib/agent/workspace/snapshots.js";
import { openMemory } from "../../../lib/memory/memory.js";
import { scratch } from "../../support/scratch.js";

const { signal } = new AbortController();

function folderOf(tree, folder = realpathSync(scratch())) {
  mkdirSync(folder, { recursive: true });
  for (const [name, content] of Object.entries(tree)) {
    if (typeof content === "string") writeFileSync(join(folder, name), content);
    else folderOf(content, join(folder, name));
  }
  return folder;
}

describe("snapshots", () => {
  it("turn any folder into any other, as diff -r sees them", async () => {
    const level = (inner) =>
      fc.dictionary(fc.constantFrom("a", "a b", "a.c", "é\n"), fc.oneof(fc.constantFrom("", "x"), inner));
    const trees = level(level(level(fc.constant("y"))));
    const snapshots = new Snapshots(scratch());
    const property = fc.asyncProperty(trees, trees, async (first, second) => {
      const [from, to] = [folderOf(first), folderOf(second)];
      const [before, wanted] = [await snapshots.take(from, signal), await snapshots.take(to, signal)];
      // Twice, as after a kill.
      for (let time = 0; time < 2; time++) await snapshots.write(from, wanted, changesBetween(before, wanted));
      execFileSync("diff", ["-r", from, to]);
    });
    await fc.assert(property, { seed: 1, numRuns: 20 });
  });

  it("leave alone a database that is in use", async () => {
    const [folder, snapshots] = [folderOf({ file: "x" }), new Snapshots(scratch())];
    const memory = await openMemory({ path: join(folder, "memory.db") });
    await memory.remember({ text: "Kept." });
    assert.deepEqual(changesBetween(await snapshots.take(folder, signal), new Map()), ["file"]);
    await memory.close();
  });
});
