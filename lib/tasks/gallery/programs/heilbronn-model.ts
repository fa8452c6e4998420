import type { Constrained } from "./constrained.js";

const ROOT3 = Math.sqrt(3);

/**
 * Minus twice the area of the smallest triangle. The points lie in the triangle (0, 0), (1, 0), (1/2, √3/2), or their
 * convex hull has at most its area. `p` is x, y, x, y …, and then that bound.
 */
export function triangles(convex: boolean): Constrained {
  return (p, gradient, limit) => {
    const bound = p.length - 1;
    gradient[bound] -= 1;
    for (let i = 0; i < bound; i += 2) {
      for (let j = 0; j < i; j += 2) {
        for (let k = 0; k < j; k += 2) {
          const area = turn(p, i, j, k);
          const force = limit(p[bound] - Math.abs(area));
          if (force === 0) continue;
          gradient[bound] += force;
          addTurn(p, i, j, k, gradient, area > 0 ? -force : force);
        }
      }
    }
    if (convex) limitHull(p, gradient, limit);
    for (let i = 0; i < bound && !convex; i += 2) {
      const left = limit((p[i + 1] - ROOT3 * p[i]) / 2);
      const right = limit((p[i + 1] - ROOT3 * (1 - p[i])) / 2);
      gradient[i] += (ROOT3 * (right - left)) / 2;
      gradient[i + 1] += (left + right) / 2 - limit(-p[i + 1]);
    }
    return -p[bound];
  };
}

function limitHull(p: Float64Array, gradient: Float64Array, limit: (excess: number) => number): void {
  let first = 0;
  for (let i = 2; i < p.length - 1; i += 2) if (p[i] < p[first]) first = i;
  // Gift wrapping: no point lies to the right of an edge.
  const corners = [first];
  while (corners.length < p.length / 2) {
    const from = corners[corners.length - 1];
    let to = from === 0 ? 2 : 0;
    for (let i = 0; i < p.length - 1; i += 2) if (turn(p, from, to, i) < 0) to = i;
    if (to === first) break;
    corners.push(to);
  }
  let area = 0;
  for (let k = 2; k < corners.length; k++) area += turn(p, first, corners[k - 1], corners[k]);
  const force = limit(area - ROOT3 / 2);
  for (let k = 2; k < corners.length; k++) addTurn(p, first, corners[k - 1], corners[k], gradient, force);
}

/** Twice the signed area of the triangle of three points. */
function turn(p: Float64Array, i: number, j: number, k: number): number {
  return (p[j] - p[i]) * (p[k + 1] - p[i + 1]) - (p[j + 1] - p[i + 1]) * (p[k] - p[i]);
}

function addTurn(p: Float64Array, i: number, j: number, k: number, gradient: Float64Array, times: number): void {
  gradient[i] += times * (p[j + 1] - p[k + 1]);
  gradient[j] += times * (p[k + 1] - p[i + 1]);
  gradient[k] += times * (p[i + 1] - p[j + 1]);
  gradient[i + 1] += times * (p[k] - p[j]);
  gradient[j + 1] += times * (p[i] - p[k]);
  gradient[k + 1] += times * (p[j] - p[i]);
}
