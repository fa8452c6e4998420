// The measured process of bench/large.ts.
import { solve } from "../../dist/tasks/solve.js";
import { loadGame } from "../../dist/solver/load.js";

const game = "leduc_poker(players=3)";

/** Prints the CPU time that `work` took, and the process's peak memory so far. */
async function measure(work) {
  const before = process.cpuUsage();
  const what = await work();
  const { user, system } = process.cpuUsage(before);
  const megabytes = Math.round((process.resourceUsage().maxRSS * 1024) / 1e6);
  console.log(`${what}: ${((user + system) / 1e6).toFixed(1)} s of CPU, peak memory so far ${megabytes} MB`);
}

// This is the first thing that `solve` does, and it then finds the game compiled.
await measure(async () => `${game}, ${(await loadGame(game)).nodes.toLocaleString("en")} nodes, compiled`);
await measure(async () => {
  const { iterations, exploitability } = await solve(game);
  return `${iterations} iterations of CFR+, to an exploitability of ${exploitability.toPrecision(3)}`;
});
