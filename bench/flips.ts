// The flip-graph walk against the same loop in C at -O3, in alternating rounds, by CPU time. It needs `cc`.
//   npm run bench -- flips
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { walk } from "../dist/tasks/gallery/programs/flips.js";
import { cyclicStart, naive } from "../dist/tasks/gallery/programs/terms.js";

const WALKS = [
  { name: "5 × 5, cyclic", start: cyclicStart([2, 2, 1]).orbits, cyclic: true, margin: 8 },
  { name: "3 × 4 × 6", start: naive({ n: 3, m: 4, p: 6 }), cyclic: false, margin: 2 },
];
const [ROUNDS, patience, plusAfter] = [8, 4_000_000, 15_625];

const folder = mkdtempSync(join(tmpdir(), "evosage-bench-"));
process.on("exit", () => rmSync(folder, { recursive: true }));
const [binary, source] = [join(folder, "flips"), fileURLToPath(new URL("support/flips.c", import.meta.url))];
execFileSync("cc", ["-O3", "-march=native", "-o", binary, source], { stdio: "inherit" });

for (const { name, start, cyclic, margin } of WALKS) {
  const total = { flips: 0, ours: 0, c: 0 };
  for (let seed = 1; seed <= ROUNDS; seed++) {
    const began = process.cpuUsage();
    const { terms, flips } = walk(start, { seed, patience, plusAfter, margin, cyclic });
    const { user, system } = process.cpuUsage(began);
    const words = [seed, patience, plusAfter, margin, Number(cyclic), ...start.flat()].map(String);
    const [theirFlips, seconds, ...factors] = execFileSync(binary, words).toString().split(" ").map(Number);
    assert.deepEqual([theirFlips, factors], [flips, terms.flat()], "the two walks differ");
    total.flips += flips;
    total.ours += (user + system) / 1e6;
    total.c += seconds;
  }
  const rate = (seconds: number): string => (total.flips / seconds / 1e6).toFixed(1);
  console.log(
    `${name}: ${rate(total.ours)} million flips a CPU second, and ${rate(total.c)} in C. ` +
      `The ratio is ${(total.c / total.ours).toFixed(2)}, over ${total.flips.toLocaleString("en-US")} flips.`,
  );
}
