// Writes datasets/cfr-comparison.json: the nine CFR rules, and VAD-CFR's variants, on eleven games.
//   npm run build && node scripts/cfr-comparison.js
import { writeFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { rules, solve } from "../dist/index.js";

const goofspiel = (cards) => `goofspiel(imp_info=True,num_cards=${cards},points_order=descending)`;
const games = {
  "Kuhn 2p": "kuhn_poker(players=2)",
  "Kuhn 3p": "kuhn_poker(players=3)",
  "Kuhn 4p": "kuhn_poker(players=4)",
  "Leduc 2p": "leduc_poker(players=2)",
  "Leduc 3p": "leduc_poker(players=3)",
  "Goofspiel 3": goofspiel(3),
  "Goofspiel 4": goofspiel(4),
  "Goofspiel 5": goofspiel(5),
  "Liar's Dice 4": "liars_dice(dice_sides=4)",
  "Liar's Dice 5": "liars_dice(dice_sides=5)",
  "Liar's Dice 6": "liars_dice(dice_sides=6)",
};
const ablations = {
  "no volatility": { parameters: { sensitivity: 0 } },
  "no boost": { parameters: { boost: 1 } },
  "no regret floor": { parameters: { floor: -1e300 } },
  "no optimism": { parameters: { optimism: 0 } },
  "no power": { parameters: { power: 1 } },
  "no warm start": { parameters: { warmStart: 0 } },
  "no magnitude weights": { parameters: { weighting: 0 } },
};
const readings = {
  "average per history": { reading: "average-per-history" },
  "average of new policy": { reading: "average-new-policy" },
  "reverse order": { reading: "reverse-order" },
  "volatility per set": { parameters: { volatilityPerSet: 1 } },
};

/** Solves every game with every variant, at once. Each result keeps four digits. */
function solveAll(variants) {
  const one = async (game, variant) => {
    const { curve } = await solve(games[game], { rule: "vad", ...variants[variant], iterations: 1000, curve: true });
    checkpoints = curve.map((point) => point.iteration);
    return { game, variant, exploitability: curve.map((point) => Number(point.exploitability.toPrecision(4))) };
  };
  return Promise.all(Object.keys(games).flatMap((game) => Object.keys(variants).map((variant) => one(game, variant))));
}

let checkpoints;
const started = performance.now();
const papersRules = rules.names.slice(0, 9);
const table = await solveAll(Object.fromEntries(papersRules.map((rule) => [rule, { rule }])));
const { user, system } = process.cpuUsage();
const [elapsed, cpu] = [(performance.now() - started) / 1e3, (user + system) / 1e6].map(Math.round);
console.log(`${table.length} solves of the table: ${elapsed} s on ${availableParallelism()} cores, ${cpu} s of CPU.`);

if (!process.argv.includes("--time-only")) {
  const results = [...table, ...(await solveAll({ ...ablations, ...readings }))];
  const head = { version: 1, command: "node scripts/cfr-comparison.js", games, ablations, readings, checkpoints };
  const fields = Object.entries(head).map(([key, value]) => `"${key}": ${JSON.stringify(value)}`);
  const rows = `"results": [\n${results.map((row) => JSON.stringify(row)).join(",\n")}\n]`;
  writeFileSync(
    new URL("../datasets/cfr-comparison.json", import.meta.url),
    `{\n${[...fields, rows].join(",\n")}\n}\n`,
  );
}
