// How far rounding alone moves AOD-CFR on 3-player Leduc: 61 runs whose optimism differs by multiples of 1e-12.
import { solve } from "../dist/index.js";

const values: number[] = [];
for (let k = -50; k <= 10; k++) {
  const parameters = { optimism: 0.5 + k * 1e-12 };
  const { exploitability } = await solve("leduc_poker(players=3)", { rule: "aod", iterations: 1000, parameters });
  values.push(exploitability);
  console.log(k, exploitability.toExponential(1));
}
values.sort((a, b) => a - b);
const [least, median, most] = [values[0], values[30], values[60]].map((value) => value.toExponential(1));
console.log(`Exploitability after 1,000 iterations: least ${least}, median ${median}, most ${most}`);
