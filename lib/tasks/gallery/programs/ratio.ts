import type { Budget } from "./budget.js";
import { solve, type SolveOptions } from "./constrained.js";
import { spread, squaredRatio } from "./ratio-model.js";

type Points = number[][];

/** Basin hopping: shake the points, let the optimiser settle them, and go on from the result if it is better. */
export function search(
  { n, dimension }: { n: number; dimension: number },
  start: { points: Points } | null,
  budget: Budget,
): { points: Points } {
  const model = spread(dimension);
  function settle(points: Points, bound: number, options: SolveOptions): Points {
    const x = Float64Array.of(...points.flat(), bound);
    solve(model, x, options);
    return points.map((point, i) => point.map((_, k) => x[i * dimension + k]));
  }
  const fresh = (): Points => Array.from({ length: n }, () => Array.from({ length: dimension }, budget.normal));
  let best = start?.points ?? fresh();
  let [current, level, failures] = [best, squaredRatio(best), 0];
  // EVOLVE-BLOCK-START
  while (budget.next()) {
    if (failures++ > 20) [current, level, failures] = [fresh(), Infinity, 0];
    const size = 0.6 * budget.random();
    const shaken = current.map((point) => point.map((x) => x + size * budget.normal()));
    const trial = settle(shaken, 1, { stiffness: 2, cutoff: level });
    const ratio = squaredRatio(trial);
    if (!(ratio < level - 0.0001)) continue;
    [current, level, failures] = [trial, ratio, 0];
    if (ratio < squaredRatio(best)) best = trial;
  }
  // EVOLVE-BLOCK-END
  const polished = settle(best, squaredRatio(best), { stiffness: 20, tolerance: 0 });
  return { points: squaredRatio(polished) < squaredRatio(best) ? polished : best };
}
