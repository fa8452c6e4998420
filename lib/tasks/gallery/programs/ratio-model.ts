import type { Constrained } from "./constrained.js";

/** The largest squared distance, where none is below 1. `x` is each point's coordinates in turn, and then that bound. */
export function spread(dimension: number): Constrained {
  return (x, gradient, limit) => {
    const bound = x.length - 1;
    gradient[bound] += 1;
    for (let i = 0; i < bound; i += dimension) {
      for (let j = 0; j < i; j += dimension) {
        let square = 0;
        for (let k = 0; k < dimension; k++) square += (x[i + k] - x[j + k]) * (x[i + k] - x[j + k]);
        const push = limit(1 - square);
        const pull = limit(square - x[bound]);
        if (push === 0 && pull === 0) continue;
        gradient[bound] -= pull;
        for (let k = 0; k < dimension; k++) {
          const force = 2 * (pull - push) * (x[i + k] - x[j + k]);
          gradient[i + k] += force;
          gradient[j + k] -= force;
        }
      }
    }
    return x[bound];
  };
}

/** The largest squared distance over the least. */
export function squaredRatio(points: number[][]): number {
  const squares = points.flatMap((a, i) =>
    points.slice(0, i).map((b) => a.reduce((sum, x, k) => sum + (x - b[k]) ** 2, 0)),
  );
  return Math.max(...squares) / Math.min(...squares);
}
