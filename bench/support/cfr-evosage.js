// evosage's CFR+ as a contender of race.ts. It is JavaScript so that no TypeScript loader shares its thread.
import { parentPort, workerData } from "node:worker_threads";
import { CfrSolver } from "../../dist/solver/cfr.js";
import { assess, toPolicy } from "../../dist/solver/exploitability.js";
import { findRule } from "../../dist/solver/rules.js";

const { form, kernel } = workerData;
// CFR+ has no schedule, so the planned number of iterations does not matter.
const solver = new CfrSolver(form, new WebAssembly.Module(kernel), findRule("cfr+").module, { iterations: 1000 });

function run(iterations) {
  const before = process.cpuUsage();
  solver.runUntil(solver.iteration + iterations);
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1e6;
}

const nashConv = () => assess(form, toPolicy(form, solver.averageWeights())).nashConv;

parentPort.on("message", (iterations) => parentPort.postMessage(iterations ? run(iterations) : nashConv()));
