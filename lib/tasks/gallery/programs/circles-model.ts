import type { Constrained } from "./constrained.js";

/** Minus the sum of radii, for circles in the unit square. `c` is x, y, radius, x, y, radius …. */
export const packing: Constrained = (c, gradient, limit) => {
  let sum = 0;
  for (let i = 0, end = c.length; i < end; i += 3) {
    sum += c[i + 2];
    gradient[i + 2] -= 1 + limit(-c[i + 2]);
    for (let k = i; k < i + 2; k++) {
      const low = limit(c[i + 2] - c[k]);
      const high = limit(c[k] + c[i + 2] - 1);
      gradient[k] += high - low;
      gradient[i + 2] += high + low;
    }
    for (let j = 0; j < i; j += 3) {
      const dx = c[i] - c[j];
      const dy = c[i + 1] - c[j + 1];
      const distance = Math.sqrt(dx * dx + dy * dy);
      const force = limit(c[i + 2] + c[j + 2] - distance);
      if (force === 0) continue;
      const push = force / (distance + 1e-300);
      gradient[i] -= push * dx;
      gradient[i + 1] -= push * dy;
      gradient[i + 2] += force;
      gradient[j] += push * dx;
      gradient[j + 1] += push * dy;
      gradient[j + 2] += force;
    }
  }
  return -sum;
};
