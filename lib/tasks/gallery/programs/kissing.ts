import type { Budget } from "./budget.js";

interface Configuration {
  points: number[][];
}

/** Tries whole-number vectors of one length. One that clashes with few enough of the others takes their place. */
export function search(
  { dimension }: { dimension: number },
  start: Configuration | null,
  budget: Budget,
): Configuration {
  // EVOLVE-BLOCK-START
  const norm = dimension < 6 ? Math.min(2, dimension) : 4;
  let points = start?.points ?? [];
  let best = points;
  while (budget.next()) {
    const point = new Array<number>(dimension).fill(0);
    const size = norm === 4 && budget.random() < 0.02 ? 2 : 1;
    for (let draw = 0; draw < 100 && dot(point, point) < norm; draw++) {
      point[budget.pick(dimension)] = budget.pick(2) === 0 ? size : -size;
    }
    const kept = points.filter((other) => 2 * dot(point, other) <= norm);
    const loss = points.length - kept.length - 1;
    if (budget.random() < Math.exp(-loss / (0.2 * (1 - budget.progress)))) points = [...kept, point];
    if (points.length > best.length) best = points;
  }
  return { points: best };
  // EVOLVE-BLOCK-END
}

function dot(a: number[], b: number[]): number {
  let sum = 0;
  for (let k = 0; k < a.length; k++) sum += a[k] * b[k];
  return sum;
}
