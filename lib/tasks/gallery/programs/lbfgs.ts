/** Returns its value at `x`, and adds its gradient to `gradient`, which comes filled with zeros. */
export type Smooth = (x: Float64Array, gradient: Float64Array) => number;

/** How many recent moves describe the curvature. */
const MEMORY = 8;

/** Moves `x` downhill, in place, by L-BFGS with a backtracking line search. Returns the last value. */
export function minimise(f: Smooth, x: Float64Array, iterations = 200): number {
  const vector = (): Float64Array => new Float64Array(x.length);
  const [gradient, direction, next, nextGradient] = [vector(), vector(), vector(), vector()];
  const memory = Array.from({ length: MEMORY }, () => ({ move: vector(), change: vector(), curvature: 0, weight: 0 }));
  let [value, stored] = [f(x, gradient), 0];
  let scale = 0.01 / Math.sqrt(dot(gradient, gradient));
  for (let iteration = 0; iteration < iterations; iteration++) {
    const oldest = Math.max(0, stored - MEMORY);
    direction.set(gradient);
    for (let k = stored - 1; k >= oldest; k--) {
      const past = memory[k % MEMORY];
      past.weight = dot(past.move, direction) / past.curvature;
      add(direction, direction, -past.weight, past.change);
    }
    for (let i = 0, n = x.length; i < n; i++) direction[i] *= scale;
    for (let k = oldest; k < stored; k++) {
      const past = memory[k % MEMORY];
      add(direction, direction, past.weight - dot(past.change, direction) / past.curvature, past.move);
    }
    const slope = dot(gradient, direction);
    let nextValue = value;
    for (let step = 1; step > 1e-9 && slope > 0; step *= 0.3) {
      add(next, x, -step, direction);
      nextValue = f(next, nextGradient.fill(0));
      if (nextValue <= value - 1e-4 * step * slope) break;
    }
    if (!(nextValue < value)) break;
    if (dot(nextGradient, direction) < slope) {
      const latest = memory[stored++ % MEMORY];
      add(latest.move, next, -1, x);
      add(latest.change, nextGradient, -1, gradient);
      latest.curvature = dot(latest.move, latest.change);
      scale = latest.curvature / dot(latest.change, latest.change);
    } else scale *= 2;
    x.set(next);
    gradient.set(nextGradient);
    value = nextValue;
  }
  return value;
}

function dot(a: Float64Array, b: Float64Array): number {
  let sum = 0;
  for (let i = 0, n = a.length; i < n; i++) sum += a[i] * b[i];
  return sum;
}

function add(result: Float64Array, a: Float64Array, times: number, b: Float64Array): void {
  for (let i = 0, n = a.length; i < n; i++) result[i] = a[i] + times * b[i];
}
