// How far rounding alone moves the two evolved rules on 3-player Leduc. Each is run with one parameter moved by up
// to 20 units of its last bit, and the curves are saved to datasets/cfr-rounding.json.
//   npm run bench -- rounding
import { writeFileSync } from "node:fs";
import { createSolver } from "../dist/index.js";
import { median } from "./support/measure.js";

const game = "leduc_poker(players=3)";
const NUDGED = { aod: { parameter: "optimism", value: 0.5 }, vad: { parameter: "boost", value: 1.1 } };
const MOST_NUDGES = 20;
const every50 = Array.from({ length: 20 }, (_, k) => 50 * (k + 1));
// Until its warm start is over, VAD-CFR answers with the uniform policy.
const checkpoints: Record<string, number[]> = { aod: every50, vad: every50.filter((iteration) => iteration > 500) };

const lines: string[] = [];
for (const [rule, { parameter, value }] of Object.entries(NUDGED)) {
  // The distance from the value to the next double.
  const unit = Number.EPSILON * 2 ** Math.floor(Math.log2(value));
  const last: number[] = [];
  for (let nudge = -MOST_NUDGES; nudge <= MOST_NUDGES; nudge++) {
    const parameters = { [parameter]: value + nudge * unit };
    const solver = await createSolver(game, { rule, parameters });
    const exploitability: number[] = [];
    for (const until of checkpoints[rule]) {
      exploitability.push(Number((await solver.step(until - solver.iteration)).exploitability.toPrecision(3)));
    }
    lines.push(`  ${JSON.stringify({ rule, nudge, parameters, exploitability })}`);
    last.push(exploitability.at(-1)!);
  }
  const [least, middle, most] = [Math.min(...last), median(last), Math.max(...last)].map((x) => x.toExponential(2));
  console.log(`${rule}, after 1,000 iterations: least ${least}, median ${middle}, most ${most}`);
}
const head = JSON.stringify({ version: 1, command: "npm run bench -- rounding", game, checkpoints });
const text = `${head.slice(0, -1)},\n "runs": [\n${lines.join(",\n")}\n ]\n}\n`;
writeFileSync(new URL("../datasets/cfr-rounding.json", import.meta.url), text);
