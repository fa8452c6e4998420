// The gates that our search and ABC's &deepsyn find for truth tables in the same CPU time, with ABC's cec on each of ours.
//   npm run bench -- circuits --tables <folder of .truth files> [--names ex00,ex03] [--seconds 60] [--seed 1] [--only ours|abc]
// The tables of the IWLS 2022 contest are in benchmarks/ of github.com/alanminko/iwls2022-ls-contest.
import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { parseArgs } from "node:util";
import { type CircuitSearch, findCircuit, saveAiger } from "../dist/index.js";
import { deepsyn, inspect } from "./support/abc.js";

const { values } = parseArgs({
  options: {
    tables: { type: "string" },
    names: { type: "string" },
    seconds: { type: "string", default: "60" },
    seed: { type: "string", default: "1" },
    only: { type: "string" },
  },
});
if (!values.tables) throw new Error("Give --tables, a folder of .truth files.");
const seconds = Number(values.seconds);
const all = readdirSync(values.tables).flatMap((file) => (file.endsWith(".truth") ? basename(file, ".truth") : []));

/** The best of the attempts that ended within the CPU time, on one thread, and the first attempt that was as good. */
async function search(table: string): Promise<[best: CircuitSearch, first: CircuitSearch]> {
  const seen: CircuitSearch[] = [];
  const spent = new Error("The time is spent.");
  const onProgress = (progress: CircuitSearch): void => {
    if (progress.cpuSeconds > seconds && seen.length > 0) throw spent;
    seen.push(progress);
  };
  await findCircuit({ table, seed: Number(values.seed), workers: 1, attempts: 1e9, onProgress }).catch((error) => {
    if (error !== spent) throw error;
  });
  return [seen.at(-1)!, seen.find(({ gates }) => gates === seen.at(-1)!.gates)!];
}

const folder = mkdtempSync(join(tmpdir(), "evosage-circuits-"));
const sums = [0, 0];
try {
  console.log("| Table | Ours | First found, CPU s | cec | ABC |\n|---|---|---|---|---|");
  for (const name of values.names?.split(",") ?? all.sort()) {
    const table = join(values.tables, `${name}.truth`);
    let ours: (string | number)[] = ["", "", ""];
    if (values.only !== "abc") {
      const [best, first] = await search(table);
      saveAiger(best.circuit, join(folder, "ours.aig"));
      const { gates, equal } = inspect(table, join(folder, "ours.aig"));
      if (!equal || gates !== best.gates) process.exitCode = 1;
      ours = [best.gates, first.cpuSeconds.toFixed(1), `${equal ? "equal" : "NOT EQUAL"}, ${gates} gates`];
      sums[0] += best.gates;
    }
    const theirs = values.only === "ours" ? "" : deepsyn(table, seconds);
    sums[1] += Number(theirs);
    console.log(`| ${[name, ...ours, theirs].join(" | ")} |`);
  }
  console.log(`| Sum | ${sums[0] || ""} | | | ${sums[1] || ""} |`);
} finally {
  rmSync(folder, { recursive: true, force: true });
}
