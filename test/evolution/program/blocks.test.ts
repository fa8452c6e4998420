import assert from "node:assert/strict";
import fc from "fast-check";
import { checkEdit, cleanText, editableBlocks, findBlocks } from "../../../lib/evolution/program/blocks.js";

const wrap = (inside, before = "a\n", after = "z\n") =>
  `${before}// EVOLVE-BLOCK-START\n${inside}// EVOLVE-BLOCK-END\n${after}`;
const insides = (text) => findBlocks(text).map(({ start, end }) => text.slice(start, end));

describe("blocks", () => {
  it("finds markers after any comment sign and in any case, but not in code or strings", () => {
    assert.deepEqual(insides("  # evolve-block-start\nx\n/* EVOLVE-BLOCK-END */"), ["x\n"]);
    assert.deepEqual(insides(cleanText(`\uFEFF${wrap("x\n", "").replaceAll("\n", "\r\n")}`)), ["x\n"]);
    assert.deepEqual(insides('say("EVOLVE-BLOCK-START");\n"EVOLVE-BLOCK-END"\n// see EVOLVE-BLOCK-START\n'), []);
  });

  it("names the line of a marker that has no partner", () => {
    assert.throws(() => findBlocks("a\n// EVOLVE-BLOCK-START\n"), /line 2: .* without an END/);
    assert.throws(() => findBlocks("// EVOLVE-BLOCK-END\n"), /line 1: .* without a START/);
    assert.throws(() => findBlocks(wrap("// EVOLVE-BLOCK-START\n")), /line 3: .* inside another block/);
  });

  it("opens a whole program only when none of its files has a marker", () => {
    assert.deepEqual([...editableBlocks({ a: "xy" })], [["a", [{ start: 0, end: 2 }]]]);
    assert.deepEqual([...editableBlocks({ a: "xy", b: wrap("") }).keys()], ["b"]);
  });

  it("accepts any change inside the markers and none outside", () => {
    const line = fc.stringMatching(/^[a-d ;(){}]{0,12}$/).map((text) => `${text}\n`);
    fc.assert(
      fc.property(line, line, line, (inside, before, after) => {
        const fault = checkEdit({ f: wrap("x\n") }, { f: wrap(inside, before, after) });
        assert.equal(fault === null, before === "a\n" && after === "z\n");
        assert.equal(checkEdit({ f: wrap("x\n") }, { f: wrap(inside) }), null);
      }),
      { seed: 1 },
    );
  });

  it("refuses new markers and new files", () => {
    const split = wrap("// EVOLVE-BLOCK-END\nfixed\n// EVOLVE-BLOCK-START\n");
    assert.match(checkEdit({ f: wrap("x\n") }, { f: split }), /outside/);
    assert.match(checkEdit({ f: "x" }, { f: "x", g: "y" }), /set of files/);
  });
});
