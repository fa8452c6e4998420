/** Circles in the unit square, each as [x, y, radius]. */
export interface Packing {
  circles: number[][];
}

/** Kept clear around each circle, so that the packing is valid in exact arithmetic too. */
const MARGIN = 1e-15;

/**
 * Makes any circles a valid packing, in place, and returns the sum of radii. `c` is x, y, radius, x, y, radius ….
 * Overlapping circles shrink, and then each in turn grows until it touches something.
 */
export function fit(c: Float64Array): number {
  const { length } = c;
  for (let i = 0; i < length; i += 3) {
    c[i] = Math.min(1, Math.max(0, c[i]));
    c[i + 1] = Math.min(1, Math.max(0, c[i + 1]));
    c[i + 2] = Math.max(0, Math.min(c[i + 2], toWall(c, i)));
    for (let j = 0; j < i; j += 3) {
      const share = distance(c, i, j) / (c[i + 2] + c[j + 2]);
      if (!(share < 1)) continue;
      c[i + 2] *= share;
      c[j + 2] *= share;
    }
  }
  let sum = 0;
  for (let i = 0; i < length; i += 3) {
    let room = toWall(c, i);
    for (let j = 0; j < length; j += 3) if (j !== i) room = Math.min(room, distance(c, i, j) - c[j + 2]);
    sum += c[i + 2] = Math.max(0, room - MARGIN);
  }
  return sum;
}

export function toPacking(c: Float64Array): Packing {
  return { circles: Array.from({ length: c.length / 3 }, (_, i) => [c[3 * i], c[3 * i + 1], c[3 * i + 2]]) };
}

function toWall(c: Float64Array, i: number): number {
  return Math.min(c[i], c[i + 1], 1 - c[i], 1 - c[i + 1]);
}

function distance(c: Float64Array, i: number, j: number): number {
  const dx = c[i] - c[j];
  const dy = c[i + 1] - c[j + 1];
  return Math.sqrt(dx * dx + dy * dy);
}
