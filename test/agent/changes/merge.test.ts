import assert from "node:assert/strict";
import { mergeLines } from "../../../lib/agent/changes/merge.js";
import { Random } from "../../../lib/base/random.js";

const merge = (...texts: [string, string, string]) =>
  mergeLines(...(texts.map((text) => Buffer.from(text, "latin1")) as [Buffer, Buffer, Buffer]))?.toString("latin1");

describe("merging lines", () => {
  it("gives what both sets of edits give together, for 300 seeded texts", () => {
    const random = new Random("merge");
    for (let round = 0; round < 300; round++) {
      // Every other line stays, so that no two edits touch.
      const rows = Array.from({ length: random.int(20) }, (_, index) => {
        const line = `${index}\xff${random.pick(["\n", "\r\n"])}`;
        const edited = random.pick(["", `new ${line}`, `${line}more ${line}`]);
        return { line, edited, by: index % 2 ? "nobody" : random.pick(["one", "other", "both", "nobody"]) };
      });
      const text = (...editors: string[]) =>
        rows.map((row) => (editors.includes(row.by) ? row.edited : row.line)).join("");
      const [base, one, other, all] = [
        text(),
        text("one", "both"),
        text("other", "both"),
        text("one", "other", "both"),
      ];
      assert.deepEqual([merge(base, one, other), merge(base, other, one)], [all, all]);
    }
  });

  it("refuses edits of the same line or gap, binary files, and to join two lines", () => {
    assert.equal(merge("a\nb\n", "x\nb\n", "y\nb\n"), undefined);
    assert.equal(merge("a\nb\n", "a\nx\nb\n", "a\ny\nb\n"), undefined);
    assert.equal(merge("a\nb\nc\n", "", "a\nx\nc\n"), undefined);
    assert.equal(merge("a\n\0\nc\n", "x\n\0\nc\n", "a\n\0\ny\n"), undefined);
    assert.equal(merge("a\n", "x", "a\nb\n"), undefined);
  });
});
