// Writes datasets/binpack-*.json, the seeded instances of the bin-packing task.
//   npm run build && node scripts/binpack-instances.js [folder]
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { Random } from "../dist/base/random.js";

const FAMILIES = {
  // The distribution of the OR-Library's sets.
  uniform: { count: 20, length: 500, capacity: 150, size: (random) => 20 + random.int(81) },
  // Scale 45 and shape 3, as in FunSearch.
  weibull: {
    count: 5,
    length: 5000,
    capacity: 100,
    size: (random) => Math.min(100, Math.max(1, Math.round(45 * Math.cbrt(-Math.log(1 - random.next()))))),
  },
};

const folder = process.argv[2] ?? fileURLToPath(new URL("../datasets", import.meta.url));
for (const [family, { count, length, capacity, size }] of Object.entries(FAMILIES)) {
  for (const part of ["train", "held-out"]) {
    const lines = Array.from({ length: count }, (_, k) => {
      const random = new Random("binpack", family, part, k);
      return JSON.stringify({ capacity, items: Array.from({ length }, () => size(random)) });
    });
    const head = '"version":1,"source":"scripts/binpack-instances.js"';
    writeFileSync(join(folder, `binpack-${family}-${part}.json`), `{${head},"instances":[\n${lines.join(",\n")}\n]}\n`);
  }
}
