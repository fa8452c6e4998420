// How far rounding alone moves the two evolved rules on 3-player Leduc. Each is run with one parameter moved by up
// to 20 units of its last bit, and the curves are saved to datasets/cfr-rounding.json.
//   npm run bench -- rounding [--unit 1e-12]
// With --unit, AOD-CFR alone is moved by that much at a time, and nothing is saved.
import { writeFileSync } from "node:fs";
import { parseArgs } from "node:util";
import { createSolver } from "../dist/index.js";
import { median } from "./support/measure.js";

const game = "leduc_poker(players=3)";
const NUDGED = { aod: { parameter: "optimism", value: 0.5 }, vad: { parameter: "boost", value: 1.1 } };
const MOST_NUDGES = 20;
const every50 = Array.from({ length: 20 }, (_, k) => 50 * (k + 1));
// Until its warm start is over, VAD-CFR answers with the uniform policy.
const checkpoints = { aod: every50, vad: every50.filter((iteration) => iteration > 500) };

/** The distance from a number to the next double. */
const lastBit = (value: number): number => Number.EPSILON * 2 ** Math.floor(Math.log2(value));

/** Prints where the runs end, and returns a line of JSON for each. */
async function nudged(rule: keyof typeof NUDGED, unit = lastBit(NUDGED[rule].value)): Promise<string[]> {
  const { parameter, value } = NUDGED[rule];
  const lines: string[] = [];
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
  const sorted = Array.from(Float64Array.from(last).sort(), (x) => x.toExponential(2));
  console.log(`${rule}, after 1,000 iterations: median ${median(last).toExponential(2)} of ${sorted.join(", ")}`);
  return lines;
}

const { unit } = parseArgs({ options: { unit: { type: "string" } } }).values;
if (unit === undefined) {
  const lines = [...(await nudged("aod")), ...(await nudged("vad"))];
  const head = JSON.stringify({ version: 1, command: "npm run bench -- rounding", game, checkpoints });
  const text = `${head.slice(0, -1)},\n "runs": [\n${lines.join(",\n")}\n ]\n}\n`;
  writeFileSync(new URL("../datasets/cfr-rounding.json", import.meta.url), text);
} else if (Number(unit) > 0) await nudged("aod", Number(unit));
else throw new Error(`--unit must be a number above 0 (got ${unit}).`);
