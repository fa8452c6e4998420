import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { rules } from "../../lib/solver/rules.js";
import { evosage } from "../support/cli.js";
import { scratch } from "../support/scratch.js";

describe("evosage solve", () => {
  it("gives OpenSpiel's figures, for a built-in rule and for its text saved on Windows", async () => {
    const files = (["utf8", "utf16le"] as const).map((encoding) => {
      const file = join(scratch(), "rule.ts");
      writeFileSync(file, `\uFEFF${rules.source("cfr+").replaceAll("\n", "\r\n")}`, encoding);
      return file;
    });
    for (const rule of ["CFR+", ...files]) {
      const { stdout } = await evosage(["solve", "leduc_poker", "--rule", rule, "--iterations", "10", "--json"]);
      const { nodes, infosets, nashConv, exploitability, solveSeconds } = JSON.parse(stdout);
      assert.deepEqual([nodes, infosets, exploitability], [9457, [468, 468], nashConv / 2]);
      assert.ok(Math.abs(nashConv - 1.2208778031808132) < 1e-10);
      assert.ok(solveSeconds > 0);
    }
  });

  it("names an unknown game or rule", async () => {
    const [game, rule] = await Promise.all([
      evosage(["solve", "chess"]),
      evosage(["solve", "kuhn_poker", "--rule", "best"]),
    ]);
    assert.deepEqual([game.status, rule.status], [1, 1]);
    assert.match(game.stderr, /^evosage: .*chess/);
    assert.match(rule.stderr, /"best" is neither a built-in rule/);
  });

  it("keeps what a game's module prints out of the JSON", async () => {
    const file = join(scratch(), "game.mjs");
    const expand = `(at) => at ? { payoffs: [at, -at] } : { player: 0, infoset: "start", moves: [["a", 1], ["b", 2]] }`;
    writeFileSync(
      file,
      `console.log("loading"); export default { name: "pick", players: 2, root: 0, expand: ${expand} };`,
    );
    const { stdout, stderr } = await evosage(["solve", file, "--iterations", "2", "--json"]);
    assert.deepEqual([JSON.parse(stdout).nodes, stderr], [3, "loading\n"]);
  });
});
