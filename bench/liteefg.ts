// CFR+ through the evolvable interface against LiteEFG's: one thread, the same game, in alternating rounds.
// The first run compiles LiteEFG, which needs a C++ compiler and can take a quarter of an hour.
//   npm run bench -- liteefg
import { fileURLToPath } from "node:url";
import { loadGame } from "../dist/solver/load.js";
import { pythonWith } from "./support/python.js";
import { PEERS_SCRIPT, program, race } from "./support/race.js";

const races = [
  { source: "leduc_poker", iterations: 40 },
  { source: "liars_dice(dice_sides=5)", iterations: 10 },
];

// It has an environment of its own, as it brings JAX and limits the versions of other packages.
const python = pythonWith("LiteEFG", "LiteEFG==1.0.0", "liteefg-venv");
// It keeps the games that it converts under the home folder.
const home = fileURLToPath(new URL("../.cache/liteefg-home", import.meta.url));
const env = { ...process.env, HOME: home, OPENBLAS_NUM_THREADS: "1" };
for (const { source, iterations } of races) {
  const game = await loadGame(source);
  const peer = program("LiteEFG", python, [PEERS_SCRIPT, "liteefg", game.name], env);
  await race(game, peer, { iterations, rounds: 5, tolerance: 1e-8 });
}
