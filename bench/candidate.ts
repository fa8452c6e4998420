// What one candidate of tasks.cfr() costs: a fresh sandbox context, the four training games, and their assessment.
//   npm run bench -- candidate
import { rules } from "../dist/solver/rules.js";
import { cfr } from "../dist/tasks/cfr.js";
import { median } from "./support/measure.js";

const task = cfr();
const times: number[] = [];
for (let k = 0; k < 50; k++) {
  const started = performance.now();
  const { status, reason } = await task.try(`${rules.source("cfr+")}// ${k}\n`);
  if (status !== "ok") throw new Error(`${status}: ${reason}`);
  times.push(performance.now() - started);
}
const [first, typical, least] = [times[0], median(times), Math.min(...times)].map(Math.round);
console.log(`Elapsed time per candidate: first ${first} ms, median ${typical} ms, least ${least} ms.`);
