import assert from "node:assert/strict";
import { applyRewrite } from "../../../lib/evolution/prompting/rewrite.js";
import { programOf } from "../../support/tasks.js";

describe("a rewrite, as small models write it", () => {
  const apply = (...bodies): any =>
    applyRewrite(
      { "main.ts": programOf("x") },
      "main.ts",
      bodies.map((body) => `Code:\n\`\`\`ts\n${programOf(body)}\`\`\``).join("\n"),
    );

  it("passes over listings that repeat the current code or the new", () => {
    assert.equal(apply("x", "x + 1").files["main.ts"], programOf("x + 1"));
    assert.equal(apply("x + 1", "x", "x + 1").files["main.ts"], programOf("x + 1"));
    assert.equal(apply("x", "x").fault, "no-change");
  });

  it("needs no fence if it begins with a marker", () => {
    const read = (reply): any => applyRewrite({ "main.ts": programOf("x") }, "main.ts", reply);
    for (const reply of [programOf("x * x"), `${programOf("x * x").replace("//", "#")}\`\`\`\nDone.`]) {
      assert.equal(read(reply).files["main.ts"], programOf("x * x"));
    }
    assert.equal(read(`${programOf("k")}const k = 2;`).fault, "outside");
    assert.equal(read(programOf("x * x").slice(0, 50)).fault, "outside");
  });

  it("does not choose between two new versions", () => {
    assert.equal(apply("x", "x + 1", "x + 2").fault, "ambiguous");
  });
});
