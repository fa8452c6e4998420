// How often honest noise is taken for a changed evaluator, how often a change is found, and how often an interval holds.
//   npm run bench -- noise [--trials 10000] [--runs 10]
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { evolve } from "../lib/evolution/evolve.js";
import { judge, MEASUREMENTS, type Reading } from "../lib/evolution/program/noise.js";
import { replay } from "../lib/tasks/restore.js";
import { normal, numberTask, uniforms } from "../test/support/noise.js";

const { values } = parseArgs({
  options: { trials: { type: "string", default: "10000" }, runs: { type: "string", default: "10" } },
});
const [trials, runs] = [Number(values.trials), Number(values.runs)];

/** Each has the mean 0 and the standard deviation 1. NaN is a failure. */
const KINDS: Record<string, (draw: () => number) => number> = {
  normal,
  "log-normal": (draw) => (Math.exp(normal(draw)) - Math.sqrt(Math.E)) / Math.sqrt(Math.E * (Math.E - 1)),
  "a coin": (draw) => (draw() < 0.5 ? 1 : -1),
  "one win in ten": (draw) => (draw() < 0.1 ? 3 : -1 / 3),
  "normal, and one failure in ten": (draw) => (draw() < 0.1 ? NaN : normal(draw)),
};

/** In how many trials five measurements are found to have changed. Evaluations are slow, so they get the fewest tries. */
async function alarms(noise: (draw: () => number) => number, shift: number): Promise<number> {
  const draw = uniforms(1);
  const read = (mean: number): Reading => {
    const score = mean + noise(draw);
    return { status: Number.isNaN(score) ? "error" : "ok", score: Number.isNaN(score) ? null : score, seconds: 1 };
  };
  let count = 0;
  for (let trial = 0; trial < trials; trial++) {
    const known = Array.from({ length: MEASUREMENTS }, () => read(0)).filter(({ score }) => score !== null);
    if (known.length > 0 && (await judge(known, async () => read(shift))).agreement === "changed") count++;
  }
  return count;
}

/** A run in which every program's true score is 0, and which is not told that it is noisy. */
async function wholeRun(noise: (draw: () => number) => number, seed: number, dir: string) {
  const draw = uniforms(seed);
  // The first evaluation works, since a run cannot begin otherwise.
  let calls = 0;
  const task = numberTask(() => (calls++ === 0 ? noise(draw) || 0 : noise(draw)));
  const go = async (generation: number) => {
    const run = await evolve(task, { dir, seed, batch: 6, workers: 1 });
    try {
      return (await run.until({ generation })).best();
    } finally {
      await run.close();
    }
  };
  try {
    await go(2);
    const { score, measured } = await go(4);
    const holds = !!measured && measured.low <= 0 && 0 <= measured.high;
    const { ok } = await replay(dir, { task, workers: 1 });
    return { refused: 0, differs: +!ok, holds: +holds, score: score!, recorded: measured?.recorded ?? score! };
  } catch (error) {
    if (!/evaluator has changed/.test(String(error))) throw error;
    return { refused: 1, differs: 0, holds: 0, score: 0, recorded: 0 };
  }
}

for (const [name, noise] of Object.entries(KINDS)) {
  const counts = [await alarms(noise, 0), await alarms(noise, 5), await alarms(noise, 10)];
  console.log(`${name}: alarms in ${trials} checks after a shift of 0, 5 and 10 deviations: ${counts.join(", ")}`);
}
const folder = mkdtempSync(join(tmpdir(), "evosage-noise-"));
try {
  for (const [name, noise] of Object.entries(KINDS)) {
    const results: Awaited<ReturnType<typeof wholeRun>>[] = [];
    for (let seed = 0; seed < runs; seed++) results.push(await wholeRun(noise, seed, join(folder, `${name} ${seed}`)));
    const sum = (key: keyof (typeof results)[number]): number => results.reduce((all, each) => all + each[key], 0);
    console.log(
      `${name}: of ${runs} runs, ${sum("refused")} refused, ${sum("differs")} differ in a replay, ${sum("holds")} ` +
        `intervals hold 0. Mean best: ${(sum("score") / runs).toFixed(2)} reported, ${(sum("recorded") / runs).toFixed(2)} recorded.`,
    );
  }
} finally {
  rmSync(folder, { recursive: true, force: true });
}
