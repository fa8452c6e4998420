// Smooth optimisation under inequalities, by the augmented Lagrangian method of Powell, Hestenes and Rockafellar.
import { minimise } from "./lbfgs.js";

/**
 * Returns the value to minimise at `x`, and adds its gradient to `gradient`. It also calls `limit(excess)` for each
 * constraint, always in the same order, with a number that must end at or below 0. `limit` returns a force, which is
 * mostly 0: add the force times the gradient of that excess.
 */
export type Constrained = (x: Float64Array, gradient: Float64Array, limit: (excess: number) => number) => number;

export interface SolveOptions {
  /** The stiffness of the constraints in the first round. A low one lets `x` pass through them. Default 10. */
  readonly stiffness?: number;
  /** How far a constraint may be broken. Below 1e-9, the tight ones are then met to rounding. Default 1e-6. */
  readonly tolerance?: number;
  /** It gives up once the value can be seen to end above this. Default: never. */
  readonly cutoff?: number;
}

const MAX_ROUNDS = 30;

/** Moves `x` to a local minimum, in place. Returns its value, or Infinity if it gave up or found no feasible point. */
export function solve(f: Constrained, x: Float64Array, options: SolveOptions = {}): number {
  const { tolerance = 1e-6, cutoff = Infinity } = options;
  const scratch = new Float64Array(x.length);
  let count = 0;
  f(x, scratch, () => (count++, 0));
  const [multipliers, excesses] = [new Float64Array(count), new Float64Array(count)];
  // In an object, the compiler keeps these numbers unboxed.
  const state = { at: 0, penalty: 0.5, stiffness: options.stiffness ?? 10, isExact: false };
  function limit(excess: number): number {
    const multiplier = multipliers[state.at];
    excesses[state.at++] = excess;
    if (state.isExact) {
      if (excess <= 0 && multiplier === 0) return 0;
      state.penalty += excess * excess;
      return excess;
    }
    const force = multiplier + state.stiffness * excess;
    if (force <= 0) return 0;
    state.penalty += (force * force) / state.stiffness;
    return force;
  }
  function measure(point: Float64Array, gradient: Float64Array): number {
    state.at = state.penalty = 0;
    return f(point, gradient, limit);
  }
  const lagrangian = (point: Float64Array, gradient: Float64Array): number =>
    measure(point, gradient) + state.penalty / 2;

  let [value, breach] = [Infinity, Infinity];
  for (let round = 0; round < MAX_ROUNDS && breach > Math.max(tolerance, 1e-10); round++) {
    minimise(lagrangian, x, tolerance < 1e-9 ? 2000 : 150);
    value = measure(x, scratch);
    const last = breach;
    breach = 0;
    for (let k = 0; k < count; k++) {
      breach = Math.max(breach, excesses[k], Math.min(-excesses[k], multipliers[k] / state.stiffness));
      multipliers[k] = Math.max(0, multipliers[k] + state.stiffness * excesses[k]);
      // To first order, this is what meeting the constraint will cost.
      value += multipliers[k] * excesses[k];
    }
    if (round > 1 && value > cutoff + breach) return Infinity;
    if (breach > 0.1 * last) state.stiffness *= 4;
  }
  if (!(breach <= Math.max(tolerance, 1e-8))) return Infinity;
  if (tolerance >= 1e-9) return value;

  // Beside the value, the last digits of an excess are lost. Alone, the squared excesses can fall to 1e-30.
  state.isExact = true;
  minimise(
    (point, gradient) => {
      measure(point, gradient);
      f(point, scratch.fill(0), () => 0);
      for (let i = 0; i < point.length; i++) gradient[i] -= scratch[i];
      return state.penalty / 2;
    },
    x,
    1000,
  );
  return measure(x, scratch);
}
