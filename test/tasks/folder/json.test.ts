import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { parsePythonJson } from "../../../lib/tasks/folder/json.js";
import { readConstruction } from "../../../lib/tasks/gallery/verify/file.js";
import { scratch } from "../../support/scratch.js";

describe("JSON as Python writes it", () => {
  it("reads back numbers that are not finite, and leaves their names alone within text", () => {
    const text = fc.string({
      unit: fc.constantFrom("NaN", "-Infinity", '"', "\\", "[", "}", "é", "12345678901234567"),
    });
    const item = fc.oneof(text, fc.constantFrom(NaN, Infinity, -Infinity, 1e-7, 1.5e300), fc.integer());
    const path = join(scratch(), "a.json");
    const property = fc.property(text, fc.array(item), (key, items) => {
      const written = items.map((each) => (typeof each === "string" ? JSON.stringify(each) : String(each)));
      const json = `{${JSON.stringify(key)}: [${written.join(", ")}]}`;
      writeFileSync(path, json);
      assert.deepEqual([parsePythonJson(json), readConstruction(path)], [{ [key]: items }, { [key]: items }]);
    });
    fc.assert(property, { seed: 1, numRuns: 100 });
  });
});
