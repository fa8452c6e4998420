// The time of one iteration of CFR+ against the size of the tree, over the built-in games.
//   npm run bench -- tree-size
import { loadGame } from "../dist/solver/load.js";
import { median } from "./support/measure.js";
import { evosage, rounded, roundLength } from "./support/race.js";

const ROUNDS = 3;
const FAMILIES: Record<string, string[]> = {
  Kuhn: [2, 3, 4, 5].map((players) => `kuhn_poker(players=${players})`),
  Leduc: [2, 3].map((players) => `leduc_poker(players=${players})`),
  Goofspiel: [3, 4, 5].map((cards) => `goofspiel(imp_info=True,num_cards=${cards},points_order=descending)`),
  "Liar's Dice": [3, 4, 5, 6].map((sides) => `liars_dice(dice_sides=${sides})`),
};

interface Timing {
  readonly family: string;
  readonly players: number;
  readonly nodes: number;
  /** Per iteration. */
  readonly seconds: number;
}

async function time(family: string, source: string): Promise<Timing> {
  const game = await loadGame(source);
  const solver = await evosage(game);
  const times: number[] = [];
  for (let round = 0; round <= ROUNDS; round++) times.push((await solver.run(roundLength(game))) / roundLength(game));
  solver.close();
  return { family, players: game.players, nodes: game.nodes, seconds: median(times.slice(1)) };
}

/** The k for which time is closest to a multiple of nodes to the power k, by least squares on logarithms. */
function exponent(timings: readonly Timing[]): string {
  const mean = (read: (timing: Timing) => number): number =>
    timings.reduce((sum, timing) => sum + read(timing), 0) / timings.length;
  const centre = mean(({ nodes }) => Math.log(nodes));
  const x = ({ nodes }: Timing): number => Math.log(nodes) - centre;
  return (mean((timing) => x(timing) * Math.log(timing.seconds)) / mean((timing) => x(timing) ** 2)).toFixed(2);
}

const timings: Timing[] = [];
for (const [family, sources] of Object.entries(FAMILIES)) {
  for (const source of sources) timings.push(await time(family, source));
}
console.table(
  timings.map(({ seconds, ...game }) => ({
    ...game,
    "µs per iteration": rounded(1e6 * seconds),
    "ns per node": rounded((1e9 * seconds) / game.nodes),
  })),
);
const within = Object.keys(FAMILIES).map((name) => `${name} ${exponent(timings.filter((t) => t.family === name))}`);
console.log(`Time grows as nodes to the power ${exponent(timings)}. Within a family: ${within.join(", ")}.`);
