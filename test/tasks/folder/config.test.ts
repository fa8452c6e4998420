import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { Config, readSettings } from "../../../lib/tasks/folder/config.js";
import { readOpenEvolve } from "../../../lib/tasks/folder/openevolve.js";
import { scratch } from "../../support/scratch.js";

function settings(text: string) {
  const path = join(scratch(), "config.yaml");
  writeFileSync(path, text);
  return readSettings(path);
}
const reading = (text: string) => readOpenEvolve(new Config("config.yaml", settings(text)), () => undefined);

describe("a config", () => {
  it("has the values that PyYAML 6 gives", () => {
    assert.deepEqual(settings("a: [y, no, 1e3, 1.0e+3, 1.0e3, 09, 010, 0:30, 1:30, .5, -.5, 1_000, e1, .]").a, [
      ...["y", false, "1e3", 1000, "1.0e3", "09", 8, "0:30", 90, 0.5, "-.5", 1000, "e1", "."],
    ]);
    assert.deepEqual(settings("a:\n  b: 'It''s\nso:\n\n# no'\n  c: [\n1,\n2\n]\n  d: |\n    \"open\n  e: \"x\""), {
      a: { b: "It's so:\n# no", c: [1, 2], d: '"open\n', e: "x" },
    });
    assert.deepEqual(settings('a: "x"# y\nb: 2024-01-02'), { a: "x", b: "2024-01-02" });
    assert.throws(() => settings("a:\n  b: [1,\n  c: 2\n"), /is not YAML/);
  });

  it("gives quoted text the same value at any indentation", () => {
    const line = fc.tuple(fc.nat(5), fc.constantFrom("a: b", "- c", "# d", "[e", "it's"));
    const property = fc.property(fc.array(line, { minLength: 1, maxLength: 4 }), (lines) => {
      const quoted = `"go${lines.map(([indent, text]) => `\n${" ".repeat(indent)}${text}`).join("")}"`;
      const text = ["go", ...lines.map(([, text]) => text)].join(" ");
      assert.deepEqual(settings(`p:\n  q: ${quoted}\n  r: ${quoted}\ns: 1`), { p: { q: text, r: text }, s: 1 });
    });
    fc.assert(property, { seed: 1, numRuns: 40 });
  });

  it("may have a goal of one word, and numbers and truth values in quotation marks", () => {
    const typed = reading(
      'prompt: {system_message: Faster}\nevaluator: {timeout: "60", cascade_thresholds: ["0.5", 1e-1]}',
    );
    assert.deepEqual([typed.goal, typed.seconds, typed.scoring.thresholds], ["Faster", 60, [0.5, 0.1]]);
    assert.equal(reading('evaluator: {cascade_evaluation: "False"}').scoring.thresholds, null);
    assert.equal(reading("prompt: {system_message: system_message}").goal, undefined);
    assert.throws(() => reading('evaluator: {timeout: ""}'), /evaluator.timeout: expected number/);
  });

  it("is refused for a decimal comma, with the remedy", () => {
    const thresholds = (text: string) => reading(`evaluator:\n  cascade_thresholds: ${text}`).scoring.thresholds;
    for (const text of ["[0,5, 0,75]", "[0,5]", "[0,5,0,75]"]) assert.throws(() => thresholds(text), /Write 0.5 for/);
    assert.throws(() => thresholds("[1,5; 2,5]"), /Write 1.5 for/);
    assert.throws(() => thresholds("\n  - 0,5"), /with a point/);
    assert.deepEqual(["[0.5,0.75]", "[50,75]", "[0, 5]", "0.5"].map(thresholds), [
      [0.5, 0.75],
      [50, 75],
      [0, 5],
      [0.5],
    ]);
  });
});
