// CFR+ through the evolvable interface against OpenSpiel's C++ solver: one thread, the same game, in alternating rounds.
//   npm run bench -- solver           Leduc and Liar's Dice 5
//   npm run bench -- solver --full    also 3-player Leduc, where OpenSpiel takes seconds an iteration
import { parseArgs } from "node:util";
import { loadGame } from "../dist/solver/load.js";
import { pythonWith } from "./support/python.js";
import { PEERS_SCRIPT, program, race } from "./support/race.js";

const { values } = parseArgs({ options: { full: { type: "boolean" } } });
const races = [
  { source: "leduc_poker", iterations: 20, rounds: 7, checkAfter: 2 },
  { source: "liars_dice(dice_sides=5)", iterations: 5, rounds: 5, checkAfter: 2 },
  // The fourth average is the first to depend on an iteration after the two opening ones, which have their own code.
  ...(values.full ? [{ source: "leduc_poker(players=3)", iterations: 1, rounds: 3, checkAfter: 4 }] : []),
];

const python = pythonWith("pyspiel", "open-spiel==2.0.2");
for (const { source, ...settings } of races) {
  const game = await loadGame(source);
  const peer = program("OpenSpiel", python, [PEERS_SCRIPT, "openspiel", game.name]);
  await race(game, peer, { ...settings, tolerance: 1e-8 });
}
