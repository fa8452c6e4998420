// Searches for each record from nothing, once for each of the seeds 1 to 5, and prints what every search cost.
//   npm run bench -- records [a name …] [--seeds 5 --seconds 900 --attempts N --workers W]
// With --ship, the best construction and the costs replace those in datasets/records.
import { parseArgs } from "node:util";
import { writeWhole } from "../dist/base/files.js";
import { packagePath } from "../dist/base/package.js";
import { findRecord, type RecordSearch } from "../dist/index.js";
import { costOf, RECIPES, recipeName } from "../dist/tasks/gallery/records/recipes.js";
import { shippedPath } from "../dist/tasks/gallery/records/shipped.js";

const text = { type: "string" } as const;
const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { seeds: text, seconds: text, attempts: text, workers: text, ship: { type: "boolean" } },
});
const { seeds = "5", ship, ...given } = values;
const limits = { seconds: 900, ...Object.fromEntries(Object.entries(given).map(([key, x]) => [key, Number(x)])) };

for (const name of positionals.length > 0 ? positionals.map(recipeName) : Object.keys(RECIPES)) {
  const searches: RecordSearch[] = [];
  for (let seed = 1; seed <= Number(seeds); seed++) {
    const search = await findRecord(name, { seed, ...limits });
    const { value, reached, attempts, work, unit, cpuSeconds, seconds } = search;
    console.log(
      `${name}, seed ${seed}: ${value} (${reached ? "reached" : "missed"}), ${attempts} attempts, ${work} ${unit}, ` +
        `${cpuSeconds.toFixed(1)} CPU s, ${seconds.toFixed(1)} s by the clock`,
    );
    searches.push(search);
  }
  if (!ship) continue;
  const [best] = searches.toSorted((a, b) => costOf(RECIPES[name], a.value!) - costOf(RECIPES[name], b.value!));
  const trials = searches.map(({ seed, value, work, cpuSeconds }) => ({
    seed,
    value,
    work,
    cpuSeconds: Number(cpuSeconds.toFixed(1)),
  }));
  const file = { version: 1, seed: best.seed, trials, ...best.construction };
  writeWhole(packagePath(shippedPath(name)), `${JSON.stringify(file)}\n`);
}
