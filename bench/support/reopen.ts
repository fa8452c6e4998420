// Opens the run in a folder in this new process, up to its best program, and prints what that took as JSON.
import { evolve, openRun } from "../../dist/index.js";
import { treeCpuSeconds } from "./tree.js";
import { wave } from "./wave.js";

const [how, dir] = process.argv.slice(2);
const [started, cpuBefore] = [performance.now(), treeCpuSeconds()];
const run = how === "evolve" ? await evolve(wave, { dir, workers: 1 }) : await openRun(dir);
run.best();
const [seconds, cpu] = [(performance.now() - started) / 1000, treeCpuSeconds() - cpuBefore];
console.log(JSON.stringify({ seconds, cpu, megabytes: process.memoryUsage.rss() / 1e6 }));
await run.close();
