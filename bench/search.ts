// How far the built-in mutator takes plain CFR, over several seeds.
//   npm run bench -- search [--seeds 1,2,3,4,5] [--candidates 500] [--floor 1e-6] [--workers 1] [--show]
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { findBlocks } from "../lib/evolution/blocks.js";
import type { Outcome } from "../lib/evolution/candidate.js";
import { evolve } from "../lib/evolution/evolve.js";
import { cfr } from "../lib/tasks/cfr.js";

const { values } = parseArgs({
  options: {
    seeds: { type: "string", default: "1,2,3,4,5" },
    candidates: { type: "string", default: "500" },
    floor: { type: "string" },
    workers: { type: "string", default: "1" },
    show: { type: "boolean", default: false },
  },
});

/** The geometric mean of the exploitability over the games, with no floor. A failure counts as the worst. */
function exploitability({ score, metrics }: Outcome): number {
  const logs = Object.values(metrics).map(Math.log);
  return score === null ? Infinity : Math.exp(logs.reduce((sum, log) => sum + log, 0) / logs.length);
}

function median(numbers: readonly number[]): number {
  const sorted = numbers.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

async function search(seed: number, dir: string) {
  const task = cfr({ floor: values.floor === undefined ? undefined : Number(values.floor) });
  const run = await evolve(task, { dir, seed, workers: Number(values.workers) });
  try {
    const broken = run.baselines().find(({ heldOut }) => heldOut?.status !== "ok");
    if (broken) throw new Error(`${broken.name} has no held-out result: ${broken.heldOut?.reason}`);
    const limit = Number(values.candidates);
    await run.until({ evaluations: limit });
    // The last generation may pass the limit, and what lies beyond it does not count.
    const points = run.points().filter(({ evaluations }) => evaluations <= limit);
    const working = points.filter(({ score }) => score !== null);
    const best = run.candidate(working.reduce((a, b) => (b.score! > a.score! ? b : a)).id);
    const heldOut = exploitability(await run.heldOut(best.id));
    return { best, heldOut, failed: 1 - working.length / points.length, baselines: run.baselines() };
  } finally {
    await run.close();
  }
}

const root = mkdtempSync(join(tmpdir(), "evosage-search-"));
try {
  const results = [];
  console.log("| Rule | Training score | Held-out exploitability | Failed candidates |\n|---|---|---|---|");
  for (const seed of values.seeds.split(",").map(Number)) {
    const result = await search(seed, join(root, String(results.length)));
    const { best, heldOut, failed } = result;
    results.push(result);
    console.log(
      `| Seed ${seed} | ${best.score!.toFixed(2)} | ${heldOut.toExponential(2)} | ${Math.round(100 * failed)}% |`,
    );
    if (values.show) for (const { start, end } of findBlocks(best.code)) console.log(best.code.slice(start, end));
  }
  const { baselines } = results[0];
  for (const { name, score, heldOut } of baselines) {
    console.log(`| ${name} | ${score!.toFixed(2)} | ${exploitability(heldOut!).toExponential(2)} | |`);
  }
  console.log();
  for (const { name, score, heldOut } of baselines) {
    const wins = results.filter(({ best }) => best.score! > score!).length;
    const ratio = exploitability(heldOut!) / median(results.map((result) => result.heldOut));
    console.log(
      `${name}: beaten in training by ${wins} of ${results.length} seeds; ` +
        `its held-out exploitability is ${ratio.toPrecision(3)} times the seeds' median.`,
    );
  }
} finally {
  rmSync(root, { recursive: true, force: true });
}
