// PRD and RM against another built checkout's, on a sample of the comparison: one whole solve, at one epoch of each game.
//   npm run bench -- psro-speed --against <folder> [--epoch 50] [--games kuhn2,leduc2]
// Both solve the same populations, which a short RM grows.
import { readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { parseArgs } from "node:util";
import { BUSY_QUERIES } from "../dist/solver/psro/loop.js";
import type { MetaGame, MetaSolver, Weights } from "../dist/solver/psro/meta-solver.js";
import { cpuSeconds } from "./support/measure.js";

const { values } = parseArgs({
  options: { against: { type: "string" }, epoch: { type: "string", default: "50" }, games: { type: "string" } },
});
if (!values.against) throw new Error("Give --against, the folder of another checkout that has been built.");
const here = fileURLToPath(new URL("..", import.meta.url));
const { games, epochs } = JSON.parse(readFileSync(join(here, "datasets/psro.json"), "utf8"));
const METHODS = ["prd", "rm"];

/** Each method's seconds and first player's mixture. `grown` has the earlier epochs' mixtures, or is given them. */
async function sample(root: string, name: string, grown: Weights[]): Promise<{ seconds: number; mixture: number[] }[]> {
  const modules = ["load", "psro/job", "psro/loop", "psro/meta-solvers"].map(
    (file) => import(pathToFileURL(resolve(root, `dist/solver/${file}.js`)).href),
  );
  const { loadGame, psroJob, runPsro, findMetaSolver } = Object.assign({}, ...(await Promise.all(modules)));
  const job = { ...(await psroJob(await loadGame(name), epochs)), stops: [] };
  const create = async (method: string, parameters = {}): Promise<MetaSolver> =>
    (await findMetaSolver(method).load()).createMetaSolver({ players: job.form.players, epochs, parameters });
  const [short, ...solvers] = await Promise.all([
    create("rm", { steps: 1000 }),
    ...METHODS.map((each) => create(each)),
  ]);

  const results: { seconds: number; mixture: number[] }[] = [];
  function train(game: MetaGame): Weights {
    const epoch = game.sizes[0] - 1;
    if (epoch < Number(values.epoch)) return (grown[epoch] ??= short.train(game));
    // A whole run spreads the filling of a tensor over its epochs, so that is not timed.
    const uniform = game.sizes.map((size) => new Float64Array(size).fill(1 / size));
    for (let k = 0; k <= BUSY_QUERIES; k++) game.payoffs(0, uniform);
    for (const solver of solvers) {
      let weights: number[] = [];
      const seconds = cpuSeconds(() => (weights = Array.from(solver.train(game)[0])));
      results.push({ seconds, mixture: weights.map((weight) => weight / weights.reduce((a, b) => a + b)) });
    }
    throw results;
  }
  try {
    runPsro({ createMetaSolver: () => ({ train }) }, job);
  } catch (error) {
    if (error !== results) throw error;
  }
  return results;
}

console.log("| Game | Method | Theirs, s | Ours, s | Ratio | Largest difference |\n|---|---|---|---|---|---|");
const print = (name: string, theirs: number, ours: number, gap = ""): void =>
  console.log(`| ${name} | ${theirs.toFixed(2)} | ${ours.toFixed(2)} | ${(theirs / ours).toFixed(1)} | ${gap} |`);
const totals = [0, 0];
for (const label of values.games?.split(",") ?? Object.keys(games)) {
  const grown: Weights[] = [];
  const ours = await sample(here, games[label], grown);
  const theirs = await sample(values.against, games[label], grown);
  METHODS.forEach((method, k) => {
    const gap = Math.max(...ours[k].mixture.map((weight, policy) => Math.abs(weight - theirs[k].mixture[policy])));
    print(`${label} | ${method}`, theirs[k].seconds, ours[k].seconds, gap.toExponential(0));
    [theirs, ours].forEach((each, side) => (totals[side] += each[k].seconds));
  });
}
print("All | ", totals[0], totals[1]);
