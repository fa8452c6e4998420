import assert from "node:assert/strict";
import { parseYaml } from "../../lib/base/yaml.js";

const parse = (text: string) => parseYaml(text, "a.yaml", {});

describe("the reader of YAML", () => {
  const nestings: Record<string, (depth: number) => string> = {
    brackets: (depth) => `${"[".repeat(depth)}1${"]".repeat(depth)}`,
    dashes: (depth) => `${"- ".repeat(depth)}1`,
    indentation: (depth) => `${Array.from({ length: depth }, (_, i) => `${" ".repeat(i)}a:`).join("\n")} 1`,
  };
  for (const [name, nested] of Object.entries(nestings)) {
    it(`takes 100 levels of ${name}, and no more`, () => {
      assert.equal(JSON.stringify(parse(nested(100))).match(/[[{]/g)!.length, 100);
      assert.throws(() => parse(nested(101)), { message: "a.yaml is nested more than 100 deep." });
    });
  }

  it("does not count brackets in text", () => {
    assert.deepEqual(parse(`a: "${"[".repeat(200)}"`), { a: "[".repeat(200) });
  });

  it("gives the place of the first fault", () => {
    assert.throws(() => parse("a: 1\nb:\n  c: 1\n  c: 2"), /a.yaml is not YAML: .*unique at line 4, column 3\.$/);
    assert.throws(() => parse("a: 1\n---\nb: 2"), /a second document begins at line 2, column 1/);
    assert.throws(() => parse("]".repeat(1_000_000)), /not YAML: .* at line 1, column 1\.$/);
    assert.throws(() => parse("a: 1\nb:\u00a02\nc: 3"), /a no-break space at line 2, column 3/);
    assert.throws(() => parse("a: *b"), /not YAML: Unresolved alias/);
  });
});
