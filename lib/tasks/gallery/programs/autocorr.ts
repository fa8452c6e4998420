import type { Budget } from "./budget.js";
import { cost, type StepFunction, type Variant } from "./convolution.js";

/** Threshold accepting: change one height, and keep the change unless it costs more than a shrinking allowance. */
export function search(
  { n, variant }: { n: number; variant: Variant },
  start: StepFunction | null,
  budget: Budget,
): StepFunction {
  const floor = variant === "c1" || variant === "c2" ? 0 : -Infinity;
  const heights = start ? Float64Array.from(start.heights) : new Float64Array(n).fill(1);
  let current = cost(variant, heights);
  let best = { heights: Array.from(heights), cost: current };
  // EVOLVE-BLOCK-START
  while (budget.next()) {
    const heat = 1 - budget.progress;
    const i = budget.pick(heights.length);
    const before = heights[i];
    heights[i] = Math.max(floor, before + 0.5 * heat * budget.random() * budget.normal());
    const trial = cost(variant, heights);
    if (trial <= current + 0.001 * heat ** 2) current = trial;
    else heights[i] = before;
    if (current < best.cost) best = { heights: Array.from(heights), cost: current };
  }
  // EVOLVE-BLOCK-END
  return { heights: best.heights };
}
