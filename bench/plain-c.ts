// CFR+ through the evolvable interface against the same loops in C at -O3, in alternating rounds. It needs `cc`.
//   npm run bench -- plain-c [a game of 2 or 3 players …]
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { assess, toPolicy } from "../dist/solver/exploitability.js";
import type { SequenceForm } from "../dist/solver/tree/game.js";
import { loadGame } from "../dist/solver/load.js";
import { type Contender, program, race, roundLength } from "./support/race.js";

const GAMES = ["leduc_poker", "liars_dice(dice_sides=5)", "leduc_poker(players=3)"];

const folder = mkdtempSync(join(tmpdir(), "evosage-bench-"));
process.on("exit", () => rmSync(folder, { recursive: true }));
const [binary, gamePath, averagePath] = ["cfr-plus", "game", "average"].map((name) => join(folder, name));

function plainC(form: SequenceForm): Contender {
  const { players, size, rows, firstSet, firstAction, parent, sequences, tree, payoffs, treeNumbers } = form;
  const { firstTile, tiles, tileWeights } = form;
  const sizes = Int32Array.of(players, size, rows);
  writeFileSync(gamePath, "");
  for (const array of [
    sizes,
    firstSet,
    firstAction,
    parent,
    sequences,
    tree,
    firstTile,
    tiles,
    payoffs,
    treeNumbers,
    tileWeights,
  ]) {
    for (const part of [Int32Array.of(array.byteLength), array]) writeFileSync(gamePath, part, { flag: "a" });
  }
  const solver = program("C", binary, [gamePath, averagePath]);
  const nashConv = async (): Promise<number> => {
    await solver.run(0);
    const weights = new Float64Array(new Uint8Array(readFileSync(averagePath)).buffer);
    return assess(form, toPolicy(form, weights)).nashConv;
  };
  return { ...solver, nashConv };
}

// WebAssembly has no fused multiply-add, which would round differently where a processor has one.
const source = fileURLToPath(new URL("support/cfr-plus.c", import.meta.url));
execFileSync("cc", ["-O3", "-ffp-contract=off", "-o", binary, source, "-lm"], { stdio: "inherit" });
for (const name of process.argv.length > 2 ? process.argv.slice(2) : GAMES) {
  const game = await loadGame(name);
  await race(game, plainC(game.form), { iterations: roundLength(game), rounds: 5, tolerance: 0 });
}
