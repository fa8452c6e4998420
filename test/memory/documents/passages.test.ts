import assert from "node:assert/strict";
import fc from "fast-check";
import { passagesOf } from "../../../lib/memory/documents/passages.js";

describe("a document's passages", () => {
  it("carry the headings above them, and a fence hides none", () => {
    const text = "# Guide\n\nIntro.\n\n## Install\n\n```sh\n# a comment\n\nmake\n```\n\nUse\n===\n\nRun it.\n";
    assert.deepEqual(
      passagesOf("/docs/a.md", text).map(({ text, first, last }) => [text.split("\n")[0], first, last]),
      [
        ["a.md > Guide", 1, 3],
        ["a.md > Guide > Install", 5, 11],
        ["a.md > Use", 13, 16],
      ],
    );
  });

  it("hold every word once and in order, from the lines that they cite, and are short", () => {
    const line = fc.oneof(
      fc.constantFrom("", "# Title", "### Deep", "```", "~~~", "---", "===", "  indented", "😀".repeat(600)),
      fc.lorem({ maxCount: 20 }),
      fc.lorem({ maxCount: 300, size: "max" }),
    );
    const squeezed = (text) => text.replace(/\s/g, "");
    fc.assert(
      fc.property(fc.array(line, { maxLength: 40 }), fc.constantFrom("a.md", "a.py"), (lines, name) => {
        const passages = passagesOf(name, lines.join("\n"));
        const bodies = passages.map(({ text }) => text.slice(text.indexOf("\n\n") + 2));
        assert.equal(squeezed(bodies.join("")), squeezed(lines.join("")));
        passages.forEach(({ first, last }, i) => {
          const cited = lines.slice(first - 1, last).join("\n");
          assert.ok(cited.includes(bodies[i]) && [...bodies[i]].length <= 900 && bodies[i].isWellFormed());
        });
      }),
      { seed: 1, numRuns: 300 },
    );
  });
});
