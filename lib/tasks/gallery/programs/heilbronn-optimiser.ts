import { intoTriangle, smallestShare } from "./areas.js";
import type { Budget } from "./budget.js";
import { solve, type SolveOptions } from "./constrained.js";
import { triangles } from "./heilbronn-model.js";

type Points = number[][];

/** Basin hopping: move a few points, let the optimiser settle all, and go on from the result unless it is much worse. */
export function search(
  { n, convex }: { n: number; convex: boolean },
  start: { points: Points } | null,
  budget: Budget,
): { points: Points } {
  const model = triangles(convex);
  const place = (x: number, y: number): number[] => (convex ? [x, y] : intoTriangle(x, y));
  const across = (width: number): number[] => place(0.5 + width * (budget.random() - 0.5), 0.866 * (1 - width));
  const anywhere = (): number[] => across(Math.sqrt(budget.random()));
  function settle(points: Points, options: SolveOptions): Points {
    const p = Float64Array.of(...points.flat(), 0);
    solve(model, p, options);
    return points.map((_, i) => place(p[2 * i], p[2 * i + 1]));
  }
  let best = start?.points ?? Array.from({ length: n }, anywhere);
  let [current, level] = [best, smallestShare(best, convex)];
  // EVOLVE-BLOCK-START
  while (budget.next()) {
    const size = 0.1 * budget.random();
    const shaken = current.map(([x, y]) => place(x + size * budget.normal(), y + size * budget.normal()));
    shaken[budget.pick(n)] = anywhere();
    const least = level * (1 + 0.05 * Math.log(budget.random()));
    // Soft constraints let a point cross the line between two others.
    const stiffness = Math.max(0.2, 250 / n ** 3);
    const trial = settle(shaken, { stiffness, tolerance: 0.00001, cutoff: -0.866 * least });
    const share = smallestShare(trial, convex);
    if (share > least) [current, level] = [trial, share];
    if (share > smallestShare(best, convex)) best = trial;
  }
  // EVOLVE-BLOCK-END
  const polished = settle(best, { stiffness: 1000, tolerance: 0 });
  return { points: smallestShare(polished, convex) > smallestShare(best, convex) ? polished : best };
}
