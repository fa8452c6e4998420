import assert from "node:assert/strict";
import { findBlocks } from "../../lib/evolution/program/blocks.js";
import { applyReply } from "../../lib/evolution/proposers/prompting/edits.js";
import { applyRewrite } from "../../lib/evolution/proposers/prompting/rewrite.js";
import { toFiles } from "../../lib/evolution/program/source.js";
import { fuzz } from "../support/fuzz.js";

const head = "const kept = 1;\n// EVOLVE-BLOCK-START\n";
const body = "export function f(x: number) {\n  const y = x * 2;\n  return y + kept;\n}\n";
const tail = "// EVOLVE-BLOCK-END\nexport const last = 2;\n";
const parent = Object.freeze({ "main.ts": head + body + tail });

function assertInsideMarkers(result: ReturnType<typeof applyReply>) {
  if ("fault" in result) throw new Error(`refused: ${result.reason}`);
  assert.deepEqual(Object.keys(result.files), ["main.ts"]);
  const text = result.files["main.ts"];
  assert.ok(text.startsWith(head) && text.endsWith(tail), text);
  assert.deepEqual(findBlocks(text), [{ start: head.length, end: text.length - tail.length }]);
}

describe("damaged programs and replies", () => {
  it("markers are refused with their line, or give whole lines in order", () => {
    const read = (code: string) => {
      const text = toFiles(code, "main.ts", "The code")["main.ts"];
      const edges = findBlocks(text).flatMap(({ start, end }) => [start, end]);
      assert.deepEqual(
        edges,
        edges.toSorted((a, b) => a - b),
      );
      for (const edge of edges) assert.equal(text[edge - 1], "\n");
    };
    const python = "# EVOLVE-BLOCK-START\na = 1\n# EVOLVE-BLOCK-END\n";
    return fuzz([parent["main.ts"], python + python], read, /^The code, main\.ts, line \d+: EVOLVE-BLOCK/, 5000);
  });

  it("a diff is refused with a reason, or stays inside the markers", () => {
    const edit = (old: string, text: string) => `<<<<<<< SEARCH\n${old}\n=======\n${text}\n>>>>>>> REPLACE\n`;
    const samples = [
      `Square it.\n${edit("  const y = x * 2;", "  const y = x * x;")}`,
      `\`\`\`ts\nmain.ts\n${edit("const y = x * 2;", "const y = 3;")}${edit("return y + kept;\n}", "return y;\n}")}\`\`\``,
    ];
    return fuzz(samples, (reply) => assertInsideMarkers(applyReply(parent, reply)), /^refused: (?!undefined)\S/);
  });

  it("a rewrite is refused with a reason, or stays inside the markers", () => {
    const changed = body.replace("x * 2", "x * x");
    const samples = [changed, head + changed + tail].map((code) => `Here:\n\`\`\`ts\n${code}\`\`\`\n`);
    const read = (reply: string) => assertInsideMarkers(applyRewrite(parent, "main.ts", reply));
    return fuzz(samples, read, /^refused: (?!undefined)\S/);
  });
});
