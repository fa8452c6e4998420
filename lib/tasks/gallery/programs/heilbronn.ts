import { intoTriangle, smallestShare } from "./areas.js";
import type { Budget } from "./budget.js";

interface Arrangement {
  points: number[][];
}

/** Simulated annealing, one point at a time. */
export function search(
  { n, convex }: { n: number; convex: boolean },
  start: Arrangement | null,
  budget: Budget,
): Arrangement {
  const place = (x: number, y: number): number[] => (convex ? [x, y] : intoTriangle(x, y));
  const across = (width: number): number[] => place(0.5 + width * (budget.random() - 0.5), 0.866 * (1 - width));
  let points = start?.points ?? Array.from({ length: n }, () => across(Math.sqrt(budget.random())));
  let share = smallestShare(points, convex);
  let best = { points, share };
  // EVOLVE-BLOCK-START
  while (budget.next()) {
    const heat = 1 - budget.progress;
    const size = 0.2 * heat * budget.random() ** 2;
    const trial = points.slice();
    const i = budget.pick(n);
    trial[i] = place(points[i][0] + size * budget.normal(), points[i][1] + size * budget.normal());
    const trialShare = smallestShare(trial, convex);
    if (trialShare >= share * (1 + 0.05 * heat * Math.log(budget.random()))) {
      points = trial;
      share = trialShare;
    }
    if (share > best.share) best = { points, share };
  }
  // EVOLVE-BLOCK-END
  return { points: best.points };
}
