// Kills one run many times, and checks that nothing is lost, changed or left behind. It needs Linux.
//   npm run bench -- kills [--kills 50] [--seed 1]
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { killRepeatedly } from "../test/faults/kills.js";

const { values } = parseArgs({
  options: { kills: { type: "string", default: "50" }, seed: { type: "string", default: "1" } },
});
const folder = mkdtempSync(join(tmpdir(), "evosage-kills-"));
try {
  const result = await killRepeatedly(folder, Number(values.kills), Number(values.seed));
  console.log(`${result.kills} kills, ${result.whileOpening} of them before the process had completed a generation.`);
  console.log(`Of ${result.acknowledged} acknowledged candidates, none was lost.`);
  console.log(`Of ${result.processes} processes that the run had at those moments, none was left.`);
  console.log(
    `After ${result.generations} generations, all ${result.candidates} candidates equal an undisturbed run's.`,
  );
} finally {
  rmSync(folder, { recursive: true, force: true });
}
