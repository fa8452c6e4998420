// How far the built-in mutator takes plain CFR in the quick setting, over several seeds.
//   npm run bench -- search [--seeds 1,2,3,4,5] [--candidates 500] [--selections power-law] [--workers 2] [--dir D]
// --candidates and --selections take lists. With --dir the runs are kept, and a second call resumes them.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { defineTask, type EvolveOptions, evolve, type Outcome, type Run, tasks } from "../dist/index.js";
import { median } from "./support/measure.js";

const { values } = parseArgs({
  options: {
    seeds: { type: "string", default: "1,2,3,4,5" },
    candidates: { type: "string", default: "500" },
    selections: { type: "string", default: "power-law" },
    workers: { type: "string", default: "2" },
    dir: { type: "string" },
  },
});
const limits = values.candidates.split(",").map(Number);

// Runs meet many of the same programs, and the score depends on the text alone.
const plain = tasks.cfr();
const scores = new Map<string, Awaited<ReturnType<typeof plain.evaluate>>>();
const task = defineTask({
  ...plain,
  async evaluate(program, context) {
    if (!scores.has(program.code)) scores.set(program.code, await plain.evaluate(program, context));
    return scores.get(program.code)!;
  },
});

/** The geometric mean of the exploitability over the games, with no floor. A failure counts as the worst. */
function exploitability({ score, metrics }: Outcome): number {
  const logs = Object.values(metrics).map(Math.log);
  return score === null ? Infinity : Math.exp(logs.reduce((sum, log) => sum + log, 0) / logs.length);
}

/** The best of a run's first distinct candidates. The last generation may pass the limit, and the rest do not count. */
async function bestOf(run: Run, limit: number): Promise<{ score: number; heldOut: number }> {
  await run.until({ evaluations: limit });
  const working = run.points().filter(({ evaluations, score }) => evaluations <= limit && score !== null);
  const best = working.reduce((a, b) => (b.score! > a.score! ? b : a));
  return { score: best.score!, heldOut: exploitability(await run.heldOut(best.id)) };
}

const root = values.dir ?? mkdtempSync(join(tmpdir(), "evosage-search-"));
try {
  console.log("| Search | Candidates | Training score by seed | Held-out exploitability by seed | Its median |");
  console.log("|---|---|---|---|---|");
  let baselines: ReturnType<Run["baselines"]> = [];
  for (const selection of values.selections.split(",") as Extract<EvolveOptions["selection"], string>[]) {
    for (const limit of limits) {
      const results = [];
      for (const seed of values.seeds.split(",").map(Number)) {
        const dir = join(root, `${selection}-${seed}`);
        const run = await evolve(task, { dir, seed, selection, workers: Number(values.workers) });
        results.push(await bestOf(run, limit));
        baselines = run.baselines();
        await run.close();
      }
      const training = results.map(({ score }) => score.toFixed(2)).join(", ");
      const heldOut = results.map((result) => result.heldOut);
      const each = heldOut.map((value) => value.toExponential(1)).join(", ");
      console.log(`| ${selection} | ${limit} | ${training} | ${each} | ${median(heldOut).toExponential(2)} |`);
    }
  }
  for (const { name, score, heldOut } of baselines) {
    console.log(`| ${name} | | ${score!.toFixed(2)} | | ${exploitability(heldOut!).toExponential(2)} |`);
  }
} finally {
  if (!values.dir) rmSync(root, { recursive: true, force: true });
}
