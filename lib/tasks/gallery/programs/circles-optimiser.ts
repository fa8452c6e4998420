import type { Budget } from "./budget.js";
import { packing } from "./circles-model.js";
import { solve } from "./constrained.js";
import { fit, type Packing, toPacking } from "./packing.js";

/** Basin hopping: shake a packing, let the optimiser settle it, and go on from the result if it is better. */
export function search({ n }: { n: number }, start: Packing | null, budget: Budget): Packing {
  const fresh = (): Float64Array => Float64Array.from({ length: 3 * n }, (_, i) => (i % 3 < 2 ? budget.random() : 0));
  let best = start ? Float64Array.from(start.circles.flat()) : fresh();
  let record = start ? fit(best.slice()) : 0;
  let [current, level, failures] = [best, record, 0];
  // EVOLVE-BLOCK-START
  while (budget.next()) {
    if (failures++ > 20) [current, level, failures] = [fresh(), 0, 0];
    const size = budget.random() / Math.sqrt(n);
    const trial = current.map((x, i) => (i % 3 < 2 ? x + size * budget.normal() : 0.8 * x));
    if (budget.random() < 0.5) trial.set([budget.random(), budget.random(), 0], 3 * budget.pick(n));
    // Soft circles slide past each other, and hard ones keep their neighbours.
    const stiffness = budget.random() < 0.8 ? 4.5 : 50;
    const sum = -solve(packing, trial, { stiffness, cutoff: -level });
    if (sum < level + 0.000001) continue;
    [current, level, failures] = [trial, sum, 0];
    if (sum > record + 0.000001) [best, record] = [trial, sum];
  }
  // EVOLVE-BLOCK-END
  const polished = best.slice();
  solve(packing, polished, { stiffness: 1000, tolerance: 0 });
  return toPacking(fit(polished) > fit(best) ? polished : best);
}
