import type { Budget } from "./budget.js";
import { packing } from "./circles-model.js";
import { solve } from "./constrained.js";
import { fit, type Packing, toPacking } from "./packing.js";

/** Basin hopping: shake a packing, let the optimiser settle it, and go on from the result if it is better. */
export function search({ n }: { n: number }, start: Packing | null, budget: Budget): Packing {
  const fresh = (): Float64Array => Float64Array.from({ length: 3 * n }, (_, i) => (i % 3 < 2 ? budget.random() : 0));
  let best = start ? Float64Array.from(start.circles.flat()) : fresh();
  let [current, level, failures] = [best, start ? fit(best.slice()) : 0, 0];
  // EVOLVE-BLOCK-START
  while (budget.next()) {
    if (failures++ > 60) [current, level, failures] = [fresh(), 0, 0];
    const size = (0.5 * budget.random()) / Math.sqrt(n);
    const trial = current.map((x, i) => (i % 3 < 2 ? x + size * budget.normal() : 0.8 * x));
    if (budget.random() < 0.5) trial.set([budget.random(), budget.random(), 0], 3 * budget.pick(n));
    const sum = -solve(packing, trial, { stiffness: 20, cutoff: -level });
    if (sum < level + 0.000001) continue;
    [current, level, failures] = [trial, sum, 0];
    if (sum > fit(best.slice())) best = trial;
  }
  // EVOLVE-BLOCK-END
  const polished = best.slice();
  solve(packing, polished, { stiffness: 1000, tolerance: 0 });
  return toPacking(fit(polished) > fit(best) ? polished : best);
}
