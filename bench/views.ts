// The processor time and size of each view of a large run.
//   npm run bench -- scale --keep <folder>, then npm run bench -- views <folder>
import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { openRun, plot, type RunReader } from "../dist/index.js";

const [dir, only] = process.argv.slice(2);
if (!dir) throw new Error("Give a run's folder. `npm run bench -- scale --keep <folder>` makes a large one.");

const VIEWS: Record<string, (run: RunReader, generation?: number) => string> = {
  convergence: (run, generation) => plot.convergence(run, { generation }).markup,
  "convergence, two runs": (run, generation) => plot.convergence({ a: run, b: run }, { generation }).markup,
  ...Object.fromEntries(
    (["grid", "islands", "lineage", "changes", "pareto", "failures", "proposers", "heldOut", "exchanges"] as const).map(
      (name) => [name, (run: RunReader, generation?: number) => plot[name](run, { generation }).markup],
    ),
  ),
};

function measure(draw: () => string): { seconds: string; kilobytes: number } {
  const before = process.cpuUsage();
  const text = draw();
  const { user, system } = process.cpuUsage(before);
  return { seconds: ((user + system) / 1e6).toFixed(2), kilobytes: Math.ceil(Buffer.byteLength(text) / 1000) };
}

const run = await openRun(dir);
if (only) {
  // The first drawing also loads Plot and reads the history, which is why each view gets a process of its own.
  const results = [undefined, undefined, Math.max(0, run.generation - 1)].map((generation) =>
    measure(() => VIEWS[only](run, generation)),
  );
  const kilobytes = Math.max(...results.map((result) => result.kilobytes));
  console.log(`| ${only} | ${results.map(({ seconds }) => seconds).join(" | ")} | ${kilobytes} |`);
} else {
  console.log(run);
  console.log("\n| View | First, s of CPU | Again | As of the generation before | kB |\n|---|---|---|---|---|");
  for (const name of Object.keys(VIEWS)) {
    execFileSync(process.execPath, ["--import", "tsx", fileURLToPath(import.meta.url), dir, name], {
      stdio: "inherit",
    });
  }
  console.log("\nTarget: under 2 s and 1,000 kB.");
}
await run.close();
