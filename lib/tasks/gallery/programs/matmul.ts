import type { Budget } from "./budget.js";
import { Factors, type Problem } from "./factors.js";
import { type Scheme, schoolbook } from "./scheme.js";

/**
 * Each step tries for one multiplication fewer. It fits random factors to the tensor by alternating least squares,
 * draws more and more of their entries toward the values allowed, and then rounds them.
 */
export function search(problem: Problem, start: Scheme | null, budget: Budget): Scheme {
  let best = start ?? schoolbook(problem);
  // EVOLVE-BLOCK-START
  while (best.u[0].length > 1 && budget.next()) {
    // Whole numbers are in every ring, and a coarse grid is easier to settle on.
    const unit = budget.random() < 0.7 ? 1 : problem.unit;
    const nearest = (x: number): number => Math.max(-1, Math.min(1, unit * Math.round(x / unit)));
    const factors = new Factors(problem, best.u[0].length - 1, () => 0.3 * budget.normal());
    for (let sweep = 0; sweep < 900; sweep++) {
      const progress = sweep / 900;
      const reach = unit * 0.7 * (progress - 0.2);
      const pull = 0.05;
      const noise = 0.5 * (1 - progress);
      factors.refit(pull, (x) => (Math.abs(x - nearest(x)) < reach ? nearest(x) : 0.8 * x) + noise * budget.normal());
    }
    best = factors.round(nearest) ?? best;
  }
  // EVOLVE-BLOCK-END
  return best;
}
