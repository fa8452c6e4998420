import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { codeCells, startKernel } from "../support/jupyter.js";

const [index, ...lessons] = readdirSync("notebooks").filter((name) => name.endsWith(".ipynb"));
const cellsOf = (name: string) => JSON.parse(readFileSync(join("notebooks", name), "utf8")).cells;
const proseOf = (name: string) =>
  cellsOf(name)
    .flatMap(({ cell_type, source }: any) => (cell_type === "markdown" ? [source].flat().join("") : []))
    .join("\n");

describe("the course", () => {
  it("is numbered, and its index lists every lesson and a path of 90 minutes", () => {
    assert.deepEqual(
      [index, ...lessons].map((name) => parseInt(name, 10)),
      [...Array(lessons.length + 1).keys()],
    );
    const rows = [...proseOf(index).matchAll(/^\| \[.*?\]\((.*?)\) \|.*?\| (?:\*\*(\d+) min)?/gm)];
    assert.deepEqual(
      rows.map(([, name]) => name),
      lessons,
    );
    assert.equal(
      rows.reduce((sum, [, , minutes = 0]) => sum + Number(minutes), 0),
      90,
    );
  });

  const tests = readdirSync("test", { recursive: true, encoding: "utf8" })
    .filter((path) => path.endsWith(".test.ts"))
    .map((path) => readFileSync(join("test", path), "utf8"))
    .filter((text) => text.includes("runTwice("));

  for (const name of lessons) {
    it(`${name} has a question, a picture, exercises, working links and a test that runs it twice`, () => {
      const prose = proseOf(name);
      assert.match(prose, /\?\*\*/);
      assert.match(prose, /^## Exercises$/m);
      assert.ok(
        cellsOf(name).some(({ outputs = [] }: any) => outputs.some(({ data }: any) => data?.["image/svg+xml"])),
      );
      for (const [, path] of prose.matchAll(/\]\((?!http|#)([^)#]+)/g))
        assert.ok(existsSync(join("notebooks", path)), path);
      for (const cell of codeCells(name)) assert.ok(cell.split("\n").length <= 25, cell);
      assert.ok(tests.some((text) => text.includes(name.replace(".ipynb", ""))));
    });
  }

  it("has an index that runs under Jupyter", async function () {
    this.timeout(300_000);
    const kernel = await startKernel();
    try {
      assert.equal((await kernel.run(codeCells(index).join("\n"))).text, "The value is -0.0556.\n");
    } finally {
      await kernel.close();
    }
  });
});
