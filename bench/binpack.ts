// How far the built-in mutator takes best fit on our own instances, and how its heuristics then do on OR3.
//   npm run bench -- binpack [--seeds 1,2,3,4,5] [--candidates 5000] [--workers 2] [--dir D] [--or3 binpack_or3.json]
// `evosage datasets binpack_or3 --fetch` writes that file. With --dir the runs are kept, and a second call resumes them.
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { evolve, tasks } from "../dist/index.js";
import { median } from "./support/measure.js";

const { values } = parseArgs({
  options: {
    seeds: { type: "string", default: "1,2,3,4,5" },
    candidates: { type: "string", default: "5000" },
    workers: { type: "string", default: "2" },
    dir: { type: "string" },
    or3: { type: "string" },
  },
});

const task = tasks.binpack();
const or3 = values.or3 && tasks.binpack({ instances: JSON.parse(readFileSync(values.or3, "utf8")).instances });

/** The excess in per cent on the training instances, the held-out ones and OR3. A failure counts as the worst. */
async function excesses(code: string): Promise<number[]> {
  const outcomes = [
    await task.try(code),
    await task.try(code, { heldOut: true }),
    ...(or3 ? [await or3.try(code)] : []),
  ];
  return outcomes.map(({ score }) => -(score ?? -Infinity));
}

const print = (name: string, row: number[]): void =>
  console.log(`| ${name} | ${row.map((x) => x.toFixed(2)).join(" | ")} |`);

const root = values.dir ?? mkdtempSync(join(tmpdir(), "evosage-binpack-"));
try {
  console.log(`| Excess % | Training | Held out |${or3 ? " OR3 |" : ""}\n|---|---|---|${or3 ? "---|" : ""}`);
  for (const [name, files] of Object.entries(task.baselines)) print(name, await excesses(files["main.ts"]));
  const rows: number[][] = [];
  for (const seed of values.seeds.split(",").map(Number)) {
    const run = await evolve(task, { dir: join(root, `seed-${seed}`), seed, workers: Number(values.workers) });
    await run.until({ candidates: Number(values.candidates) });
    rows.push(await excesses(run.best().code));
    await run.close();
    print(`seed ${seed}`, rows.at(-1)!);
  }
  print(
    "median",
    rows[0].map((_, k) => median(rows.map((row) => row[k]))),
  );
} finally {
  if (!values.dir) rmSync(root, { recursive: true, force: true });
}
