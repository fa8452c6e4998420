import assert from "node:assert/strict";
import { parse } from "@babel/parser";
import { checkEdit } from "../../../../lib/evolution/program/blocks.js";
import { applyCuts, findCuts } from "../../../../lib/evolution/steering/simplify/cuts.js";
import { rules } from "../../../../lib/solver/rules.js";

/** Each part of a function's body, with the body that is left without it. */
function cutsOf(body) {
  const [head, tail] = ["export function f(a: number, b: number, c: number) {\n", "\n}\n"];
  const files = { "main.ts": head + body + tail };
  return findCuts(files).map((cut) => [
    cut.kind,
    cut.text,
    applyCuts(files, [cut])["main.ts"].slice(head.length, -tail.length),
  ]);
}

describe("the parts of a program", () => {
  it("include terms and factors, whose neighbours keep their meaning", () => {
    assert.deepEqual(cutsOf("return(a - b / c + 2);"), [
      ["term", "2", "return a - b / c;"],
      ["term", "a", "return(-(b / c) + 2);"],
      ["term", "b / c", "return(a + 2);"],
      ["factor", "b", "return(a - 1 / c + 2);"],
      ["factor", "c", "return(a - b + 2);"],
    ]);
    assert.deepEqual(cutsOf("return Math.max(a + b, 0) ** 2;").slice(0, 3), [
      ["exponent", "2", "return Math.max(a + b, 0);"],
      ["bound", "a + b", "return 0 ** 2;"],
      ["bound", "0", "return (a + b) ** 2;"],
    ]);
  });

  it("include statements, branches and unused locals, but no local that is used", () => {
    assert.deepEqual(cutsOf("  const d = 1; // spare\n  let e = 2, g = 3;\n  return g;"), [
      ["unused local", "const d = 1;", "  let e = 2, g = 3;\n  return g;"],
      ["unused local", "e = 2", "  const d = 1; // spare\n  let g = 3;\n  return g;"],
    ]);
    const left = cutsOf("  if (c) {\n    a++;\n    b++;\n  } else b--;\n  return a;").map((cut) => cut[2]);
    assert.deepEqual(left.slice(0, 3), ["  return a;", "  a++;\n  b++;\n  return a;", "  b--;\n  return a;"]);
    assert.ok(left.includes("  if (c) {\n    a++;\n    b++;\n  }\n  return a;"));
    assert.deepEqual(cutsOf('return c ? "yes" : "no";')[0], ["branch", '"yes"', 'return "no";']);
  });

  it("lie within the markers, and leave the built-in rules well-formed", () => {
    for (const name of ["dcfr", "aod"] as const) {
      const files = { "main.ts": rules.source(name) };
      const cuts = findCuts(files);
      assert.ok(cuts.length > 5);
      for (const cut of cuts) {
        const child = applyCuts(files, [cut]);
        assert.notEqual(child["main.ts"], files["main.ts"]);
        assert.ok(!checkEdit(files, child));
        parse(child["main.ts"], { sourceType: "module", plugins: ["typescript"] });
      }
    }
  });
});
