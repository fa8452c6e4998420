// CFR+ through the evolvable interface against OpenSpiel's C++ solver: one thread, the same game, in alternating rounds.
//   npm run bench -- solver [--game leduc_poker] [--rounds 5] [--iterations 40]
import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { CfrSolver } from "../dist/solver/cfr.js";
import { assess, toPolicy } from "../dist/solver/exploitability.js";
import { loadGame } from "../dist/solver/load.js";
import { findRule } from "../dist/solver/rules.js";
import { kernelBinary } from "../dist/solver/sources.js";
import { cpuSeconds, median } from "./support/measure.js";
import { pythonWith } from "./support/python.js";

const { values } = parseArgs({
  options: {
    game: { type: "string", default: "leduc_poker" },
    rounds: { type: "string", default: "5" },
    iterations: { type: "string", default: "40" },
  },
});
const iterations = Number(values.iterations);
/** Our solve is this many times longer than OpenSpiel's, so that both take long enough to time. */
const LONGER = 100;

const python = pythonWith("pyspiel", "open-spiel==2.0.2");
const script = fileURLToPath(new URL("support/openspiel.py", import.meta.url));
const { name, form } = await loadGame(values.game);
const kernel = new WebAssembly.Module(await kernelBinary());
const start = (): CfrSolver => new CfrSolver(form, kernel, findRule("cfr+").module, { iterations });

console.log(`CFR+ on ${name}, CPU time per iteration. Round 1 includes our warm-up.`);
const ratios: number[] = [];
let theirNashConv = NaN;
for (let round = 1; round <= Number(values.rounds); round++) {
  const reply = JSON.parse(execFileSync(python, [script, name, String(iterations)], { encoding: "utf8" }));
  const solver = start();
  const ours = (1e6 * cpuSeconds(() => solver.runUntil(LONGER * iterations))) / (LONGER * iterations);
  const theirs = (1e6 * reply.seconds) / iterations;
  theirNashConv = reply.nashConv;
  ratios.push(theirs / ours);
  console.log(`round ${round}: OpenSpiel ${theirs.toFixed(0)} µs, evosage ${ours.toFixed(1)} µs`);
}

const solver = start();
solver.runUntil(iterations);
const { nashConv } = assess(form, toPolicy(form, solver.averageWeights()));
console.log(`NashConv after ${iterations} iterations: OpenSpiel ${theirNashConv}, evosage ${nashConv}`);
if (!(Math.abs(nashConv - theirNashConv) < 1e-8)) throw new Error("The two solvers disagree.");
const [least, most] = [Math.min(...ratios), Math.max(...ratios)].map(Math.round);
console.log(`evosage is ${Math.round(median(ratios))} times as fast (median; from ${least} to ${most}).`);
