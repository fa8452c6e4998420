// Candidates per second beside OpenEvolve, with one instant scripted model and a task that takes no time. It measures
// what each engine adds to a candidate, and nothing of the search's quality.
//   npm run bench -- throughput [--candidates 1500] [--workers 2] [--population 1000] [--only evosage]
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { instantModel } from "./support/instant-model.js";
import { pythonWith } from "./support/python.js";
import { treeCpuSeconds } from "./support/tree.js";

const { values } = parseArgs({
  options: {
    candidates: { type: "string", default: "1500" },
    workers: { type: "string", default: "2" },
    // OpenEvolve's population_size, at its default. It copies the population to a worker for each candidate.
    population: { type: "string", default: "1000" },
    only: { type: "string" },
  },
});
const [candidates, workers, population] = [values.candidates, values.workers, values.population].map(Number);

const support = (name: string): string => fileURLToPath(new URL(`support/${name}`, import.meta.url));
const ENGINES: Record<string, () => string[]> = {
  evosage: () => [process.execPath, support("throughput-evosage.js")],
  OpenEvolve: () => [pythonWith("openevolve", "openevolve==0.3.2"), support("throughput-openevolve.py")],
};
if (values.only && !(values.only in ENGINES)) throw new Error("--only takes evosage or OpenEvolve.");

/** Times an engine from the start of its process to its report. It then waits, so that its workers can be counted. */
async function measure(name: string) {
  const [command, script] = ENGINES[name]();
  const model = await instantModel();
  const dir = mkdtempSync(join(tmpdir(), "evosage-throughput-"));
  const settings = JSON.stringify({ url: model.url, dir, candidates, workers, population });
  const started = performance.now();
  // With no other variable, neither engine sees a key, a proxy or another address.
  const child = spawn(command, [script, settings], {
    env: { PATH: process.env.PATH },
    stdio: ["pipe", "pipe", "inherit"],
  });
  const closed = once(child, "close");
  try {
    for await (const line of createInterface(child.stdout)) {
      if (!line.startsWith('{"distinct"')) continue;
      const [seconds, cpu] = [(performance.now() - started) / 1000, treeCpuSeconds(child.pid)];
      const { distinct, isolation } = JSON.parse(line);
      if (distinct < candidates) throw new Error(`${name} scored only ${distinct} distinct candidates.`);
      const figures = [seconds, cpu, distinct / seconds, distinct / cpu].map((figure) => figure.toFixed(1));
      console.log(`| ${name} | ${isolation} | ${distinct} | ${figures.join(" | ")} |`);
      return { rate: distinct / seconds, cpuRate: distinct / cpu };
    }
    throw new Error(`${name} ended without a report.`);
  } finally {
    child.stdin.end();
    await closed;
    model.close();
    rmSync(dir, { recursive: true, force: true });
  }
}

console.log("| Engine | Isolation | Distinct candidates | Seconds | CPU seconds | Per second | Per CPU second |");
console.log("|---|---|---|---|---|---|---|");
if (values.only) await measure(values.only);
else {
  const [ours, theirs] = [await measure("evosage"), await measure("OpenEvolve")];
  const [wall, cpu] = [ours.rate / theirs.rate, ours.cpuRate / theirs.cpuRate].map((ratio) => ratio.toFixed(1));
  console.log(`\nevosage is ${wall} times as fast by the clock, and ${cpu} times by CPU time. Target: at least 10.`);
}
