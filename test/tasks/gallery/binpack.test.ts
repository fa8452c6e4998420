import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { binpack } from "../../../lib/tasks/gallery/binpack.js";
import { pack } from "../../../lib/tasks/gallery/programs/binpack-harness.js";
import { scratch } from "../../support/scratch.js";

/** The rule as it is stated: as many bins as items, each scored, and the first highest wins. */
function packPlainly(priority, capacity, items) {
  const rooms = items.map(() => capacity);
  return items.map((item) => {
    const scores = rooms.map((room) => (room >= item ? priority(item, room, capacity) : -Infinity));
    const bin = scores.indexOf(Math.max(...scores));
    rooms[bin] -= item;
    return bin;
  });
}

describe("the bin-packing task", function () {
  this.timeout(120_000);

  it("packs as if every bin were scored, ties included", () => {
    const agrees = (items, table) => {
      const priority = (item, room) => table[(item * 7 + room) % table.length];
      const [bins] = pack({ priority }, [{ capacity: 12, items: Int32Array.from(items) }]);
      assert.deepEqual([...bins], packPlainly(priority, 12, items));
    };
    const items = fc.array(fc.integer({ min: 1, max: 12 }), { minLength: 1, maxLength: 80, size: "max" });
    fc.assert(fc.property(items, fc.array(fc.nat(3), { minLength: 1 }), agrees), { seed: 1, numRuns: 200 });
  });

  it("scores a packing, and describes its habits", async () => {
    const task = binpack({ instances: [{ capacity: 10, items: [4, 4, 6, 6] }] });
    assert.deepEqual((await task.try(task.initial[0])).metrics, { excess: 50, full: 0, early: 0 });
    const patient = await task.try("export const priority = (item, room) => (room === item ? 100 : room);");
    assert.deepEqual([patient.score, patient.metrics], [0, { excess: 0, full: 1, early: 0.5 }]);
    assert.match(
      (await task.try("export const priority = () => NaN;")).reason!,
      /priority\(4, 10, 10\) is not a number/,
    );
  });

  it("shows the heuristic three numbers and nothing else", async () => {
    const spy = "export function priority(...all) { throw new Error(JSON.stringify([this, all])); }";
    assert.match(
      (await binpack({ instances: [{ capacity: 9, items: [2, 3] }] }).try(spy)).reason!,
      /\[null,\[2,9,9\]\]/,
    );
  });

  it("knows your own instances by their contents, and refuses faulty ones", () => {
    const identity = (items) => binpack({ instances: [{ capacity: 9, items }] }).options!.instances;
    assert.notEqual(identity([1, 2]), identity([2, 1]));
    assert.throws(() => identity([10]), /tasks\.binpack: instances\[0\]\.items\[0\] is 10/);
  });

  it("ships the instances that its script makes", () => {
    const folder = scratch();
    execFileSync(process.execPath, ["scripts/binpack-instances.js", folder]);
    const files = readdirSync(folder);
    assert.equal(files.length, 4);
    for (const file of files)
      assert.ok(readFileSync(join(folder, file)).equals(readFileSync(join("datasets", file))), file);
  });
});
