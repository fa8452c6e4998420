// How the rate grows with workers, and the most that one run can feed. It starts its own Redis and workers.
//   npm run bench -- cluster [--wait 250] [--seconds 15]
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { evolve, importTask, localCluster, watchCluster } from "../dist/index.js";
import { connect } from "../dist/store/database.js";

const { values } = parseArgs({
  options: { wait: { type: "string", default: "250" }, seconds: { type: "string", default: "15" } },
});
const [wait, seconds] = [values.wait, values.seconds].map(Number);
const module = fileURLToPath(new URL("support/waiting.js", import.meta.url));
const folder = mkdtempSync(join(tmpdir(), "evosage-cluster-"));
const pause = (time: number): Promise<void> => new Promise((resolve) => setTimeout(resolve, time * 1000));

/** Evaluations stored per second, by the clock and by the CPU time of this process, once the run is under way. */
async function measure(workers: number, slots: number, milliseconds: number) {
  process.env.EVOSAGE_BENCH_WAIT = String(milliseconds);
  const cluster = await localCluster();
  try {
    await Promise.all(Array.from({ length: workers }, () => cluster.addWorker({ tasks: [module], slots })));
    const dir = mkdtempSync(join(folder, "run-"));
    const run = await evolve(await importTask(module), {
      dir,
      redis: cluster.url,
      batch: 40,
      lag: 2,
      patience: Infinity,
    });
    // Each result is stored as it arrives, whereas candidates come a generation at a time.
    const history = connect(join(dir, "history.db"), { readonly: true });
    const counter = history.prepare("SELECT max(rowid) FROM results").pluck();
    const stored = (): number => counter.get() as number;
    run.start();
    while (stored() < 5 * workers) await pause(0.1);
    await pause(2);
    const [before, began, cpuBefore] = [stored(), performance.now(), process.cpuUsage()];
    await pause(seconds);
    const [count, elapsed, { user, system }] = [
      stored() - before,
      performance.now() - began,
      process.cpuUsage(cpuBefore),
    ];
    history.close();
    await run.close();
    return { rate: (1000 * count) / elapsed, cpuRate: (1e6 * count) / (user + system) };
  } finally {
    await cluster.close();
  }
}

/** Seconds from the kill of a worker, in the middle of a job, to that job's result from another. */
async function recovery(): Promise<number> {
  const cluster = await localCluster();
  const watch = await watchCluster(cluster.url);
  try {
    process.env.EVOSAGE_BENCH_WAIT = "1000000";
    const doomed = await cluster.addWorker({ tasks: [module] });
    const opening = evolve(await importTask(module), { dir: join(folder, "recovery"), redis: cluster.url });
    while (!watch.samples.at(-1)?.active) await pause(0.1);
    process.env.EVOSAGE_BENCH_WAIT = "0";
    await cluster.addWorker({ tasks: [module] });
    const began = performance.now();
    await doomed.kill();
    const run = await opening;
    const elapsed = (performance.now() - began) / 1000;
    await run.close();
    return elapsed;
  } finally {
    watch.close();
    await cluster.close();
  }
}

try {
  console.log(`Each evaluation waits ${wait} ms, and each worker has one slot.\n`);
  console.log("| Workers | Evaluations a second | Against one worker |\n|---|---|---|");
  let one = 0;
  for (const workers of [1, 8]) {
    const { rate } = await measure(workers, 1, wait);
    one ||= rate;
    console.log(`| ${workers} | ${rate.toFixed(2)} | ${(rate / one).toFixed(2)} |`);
  }
  console.log("\nTarget: at least 7 with 8 workers.");
  const { rate, cpuRate } = await measure(1, 2, 0);
  console.log(
    `With evaluations that do not wait, one worker of two slots and Redis on this machine: ${Math.round(rate)} a second.`,
  );
  console.log(
    `The run's own process, which also mutates and records: ${Math.round(cpuRate)} per second of its CPU time. That is its ceiling.`,
  );
  console.log(`A killed worker's job had its result from another worker after ${(await recovery()).toFixed(1)} s.`);
} finally {
  rmSync(folder, { recursive: true, force: true });
}
