import type { Budget } from "./budget.js";
import { fit, type Packing, toPacking } from "./packing.js";

/** Hill climbing: nudge one circle, make the packing valid again, and keep it if it is no worse. */
export function search({ n }: { n: number }, start: Packing | null, budget: Budget): Packing {
  // EVOLVE-BLOCK-START
  // Three numbers for each circle: x, y and radius.
  let best = start ? Float64Array.from(start.circles.flat()) : Float64Array.from({ length: 3 * n }, budget.random);
  let bestSum = fit(best);
  while (budget.next()) {
    const trial = best.slice();
    const at = 3 * budget.pick(n);
    const size = 0.05 * (1 - budget.progress);
    trial[at] += size * budget.normal();
    trial[at + 1] += size * budget.normal();
    trial[at + 2] += 0.5 * size * budget.normal();
    const sum = fit(trial);
    if (sum >= bestSum) {
      best = trial;
      bestSum = sum;
    }
  }
  return toPacking(best);
  // EVOLVE-BLOCK-END
}
