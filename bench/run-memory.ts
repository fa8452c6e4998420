// The resident size of a run's own process at a tenth of its length and at its end, with no forced collection.
//   npm run bench -- run-memory [--candidates 50000] [--redis]
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { evolve, importTask, localCluster } from "../dist/index.js";
import { wave } from "./support/wave.js";

const { values } = parseArgs({
  options: { candidates: { type: "string", default: "50000" }, redis: { type: "boolean" } },
});
const total = Number(values.candidates);
const folder = mkdtempSync(join(tmpdir(), "evosage-memory-"));
const cluster = values.redis ? await localCluster() : undefined;
try {
  const module = fileURLToPath(new URL("support/waiting.js", import.meta.url));
  await cluster?.addWorker({ tasks: [module] });
  const task = cluster ? await importTask(module) : wave;
  const run = await evolve(task, { dir: join(folder, "run"), workers: 1, redis: cluster?.url, patience: Infinity });
  console.log("| Candidates | Resident, MB | Peak so far, MB |\n|---|---|---|");
  const sizes: number[][] = [];
  for (const candidates of [Math.round(total / 10), total]) {
    await run.until({ candidates });
    sizes.push([process.memoryUsage.rss(), 1024 * process.resourceUsage().maxRSS]);
    console.log(
      `| ${run.summary().candidates} | ${sizes
        .at(-1)!
        .map((bytes) => Math.round(bytes / 1e6))
        .join(" | ")} |`,
    );
  }
  await run.close();
  const [now, peak] = [0, 1].map((i) => (sizes[1][i] / sizes[0][i]).toFixed(2));
  console.log(`\nThe resident size grew ${now} times, and its peak ${peak} times. Target: under 2.`);
} finally {
  await cluster?.close();
  rmSync(folder, { recursive: true, force: true });
}
