import assert from "node:assert/strict";
import { applyRewrite } from "../../../lib/evolution/prompting/rewrite.js";
import { programOf } from "../../support/tasks.js";

describe("a rewrite with several listings", () => {
  const apply = (...bodies): any =>
    applyRewrite(
      { "main.ts": programOf("x") },
      "main.ts",
      bodies.map((body) => `Code:\n\`\`\`ts\n${programOf(body)}\`\`\``).join("\n"),
    );

  it("passes over those that repeat the current code or the new", () => {
    assert.equal(apply("x", "x + 1").files["main.ts"], programOf("x + 1"));
    assert.equal(apply("x + 1", "x", "x + 1").files["main.ts"], programOf("x + 1"));
    assert.equal(apply("x", "x").fault, "no-change");
  });

  it("does not choose between two new versions", () => {
    assert.equal(apply("x", "x + 1", "x + 2").fault, "ambiguous");
  });
});
