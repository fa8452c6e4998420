// Time and peak memory for the largest standard game, from its string to a solution.
//   npm run bench -- large
import { loadGame } from "../dist/solver/load.js";
import { solve } from "../dist/tasks/solve.js";

const game = "leduc_poker(players=3)";
const peak = (): string => `peak memory so far ${Math.round(process.resourceUsage().maxRSS / 1024)} MB`;

const before = process.cpuUsage();
const { nodes } = await loadGame(game);
const { user, system } = process.cpuUsage(before);
console.log(`${game}: ${nodes} nodes compiled in ${((user + system) / 1e6).toFixed(1)} s of CPU; ${peak()}`);
const { solveSeconds, exploitability } = await solve(game, { iterations: 100 });
console.log(`100 iterations of CFR+ in ${solveSeconds.toFixed(1)} s, exploitability ${exploitability}; ${peak()}`);
