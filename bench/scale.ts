// Whether a long run slows down or grows: its rate and memory at a tenth of its length and at its end, and reopening.
//   npm run bench -- scale [--candidates 50000] [--workers 1] [--keep <new folder>]
import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { defineTask, evolve, type Run } from "../dist/index.js";
import { treeCpuSeconds } from "./support/tree.js";
import { definition, wave } from "./support/wave.js";

const { values } = parseArgs({
  options: {
    candidates: { type: "string", default: "50000" },
    workers: { type: "string", default: "1" },
    keep: { type: "string" },
  },
});
const [total, workers] = [values.candidates, values.workers].map(Number);
if (!(total >= 1000)) throw new Error("--candidates must be at least 1000.");
if (values.keep && existsSync(values.keep)) throw new Error(`--keep needs a new folder, and ${values.keep} exists.`);

setFlagsFromString("--expose-gc");
const collectGarbage: () => void = runInNewContext("gc");

/** Evolves up to `end` candidates, and measures the last twenty-fifth of the whole run's length before it. */
async function stretchUpTo(run: Run, end: number, label = "") {
  await run.until({ candidates: end - Math.round(total / 25) });
  const [from, started, cpuBefore] = [run.summary().candidates, performance.now(), treeCpuSeconds()];
  await run.until({ candidates: end });
  const [seconds, cpu] = [(performance.now() - started) / 1000, treeCpuSeconds() - cpuBefore];
  const { candidates, best } = run.summary();
  collectGarbage();
  const { heapUsed, rss } = process.memoryUsage();
  const [rate, cpuRate] = [(candidates - from) / seconds, (candidates - from) / cpu];
  const sizes = run
    .points()
    .slice(from)
    .map(({ size }) => size);
  const tokens = sizes.reduce((a, b) => a + b) / sizes.length;
  const cells = [rate, cpuRate, heapUsed / 1e6, rss / 1e6, tokens].map(Math.round);
  console.log(`| ${label}${from}–${candidates} | ${cells.join(" | ")} | ${best.score!.toFixed(3)} |`);
  return { rate, cpuRate };
}

function reopen(how: "evolve" | "openRun", dir: string): void {
  const script = fileURLToPath(new URL("support/reopen.ts", import.meta.url));
  const output = execFileSync(process.execPath, ["--import", "tsx", script, how, dir], { encoding: "utf8" });
  const { seconds, cpu, megabytes } = JSON.parse(output);
  console.log(
    `Reopening with ${how}: ${seconds.toFixed(2)} s, ${cpu.toFixed(2)} s of CPU, ${Math.round(megabytes)} MB resident. Target: under 2 s.`,
  );
}

const scratch = mkdtempSync(join(tmpdir(), "evosage-scale-"));
const dir = values.keep ?? join(scratch, "run");
try {
  console.log("| Candidates | Per second | Per CPU second | Heap, MB | Resident, MB | Mean tokens | Best score |");
  console.log("|---|---|---|---|---|---|---|");
  const run = await evolve(wave, { dir, workers });
  const early = await stretchUpTo(run, Math.round(total / 10));
  const late = await stretchUpTo(run, total);
  const [initial, { features }] = [run.elites().map(({ files }) => files), run.settings];
  await run.close();
  // Programs grow as they evolve. A new run of the grown programs tells their cost from that of a long history.
  const again = await evolve(defineTask({ ...definition, initial }), {
    dir: join(scratch, "again"),
    workers,
    features,
  });
  const control = await stretchUpTo(again, Math.round(total / 10), "new run of the last elites, ");
  await again.close();

  const share = ({ rate, cpuRate }: typeof late): string =>
    `${Math.round((100 * late.rate) / rate)}% by the clock and ${Math.round((100 * late.cpuRate) / cpuRate)}% by CPU time`;
  console.log(`\nThe late rate, against the early one: ${share(early)}. Target: at least 80%.`);
  console.log(`Against the new run, whose programs are as long: ${share(control)}.`);
  console.log(`The history takes ${Math.round(statSync(join(dir, "history.db")).size / 1e6)} MB.`);
  reopen("evolve", dir);
  reopen("openRun", dir);
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
