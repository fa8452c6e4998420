import type { Budget } from "./budget.js";
import { cost, type StepFunction } from "./convolution.js";

/** Threshold accepting. Each move passes some height from one step to another, so that the sum stays n / 2. */
export function search({ n }: { n: number }, start: StepFunction | null, budget: Budget): StepFunction {
  let heights: Float64Array = start ? Float64Array.from(start.heights) : new Float64Array(n).fill(0.5);
  let current = cost("erdos", heights);
  let best = { heights, cost: current };
  // EVOLVE-BLOCK-START
  while (budget.next()) {
    const heat = 1 - budget.progress;
    const wanted = 0.3 * heat * budget.random() ** 2;
    const moved = pass(heights, budget.pick(heights.length), budget.pick(heights.length), wanted);
    const trial = cost("erdos", moved);
    if (trial <= current + 0.0002 * heat ** 2) {
      heights = moved;
      current = trial;
    }
    if (current < best.cost) best = { heights, cost: current };
  }
  // EVOLVE-BLOCK-END
  return { heights: Array.from(best.heights) };
}

function pass(heights: Float64Array, from: number, to: number, wanted: number): Float64Array {
  const moved = heights.slice();
  const amount = Math.min(Math.abs(wanted), moved[from], 1 - moved[to]);
  moved[from] -= amount;
  moved[to] = Math.min(1, moved[to] + amount);
  return moved;
}
