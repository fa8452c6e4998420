// Smooth optimisation under inequalities, by the augmented Lagrangian method of Powell, Hestenes and Rockafellar.
import { minimise } from "./lbfgs.js";

/**
 * Returns the value to minimise at `x`, and adds its gradient to `gradient`. It also calls `limit(excess)` for each
 * constraint, always in the same order, with a number that must end at or below 0. `limit` returns a force, which is
 * mostly 0: add the force times the gradient of that excess. A model cannot itself call `solve`.
 */
export type Constrained = (x: Float64Array, gradient: Float64Array, limit: (excess: number) => number) => number;

export interface SolveOptions {
  /** The stiffness of the constraints in the first round. A low one lets `x` pass through them. Default 10. */
  readonly stiffness?: number;
  /** How far a constraint may be broken. With 0, it takes far longer and meets the tight ones to rounding. Default 1e-6. */
  readonly tolerance?: number;
  /** It gives up once the value can be seen to end above this. Default: never. */
  readonly cutoff?: number;
}

const MAX_ROUNDS = 40;
/** What `limit` returns: nothing, the Lagrangian's force, or a tight constraint's excess. */
const [COUNTING, PUSHING, MEETING] = [0, 1, 2];

// With one `limit` for all calls, the compiler builds it into a model, and allocates nothing for its numbers.
const state = {
  multipliers: new Float64Array(0),
  excesses: new Float64Array(0),
  at: 0,
  stiffness: 0.5,
  /** The sum of the squared forces. */
  squares: 0.5,
  mode: COUNTING,
};

function limit(excess: number): number {
  const at = state.at++;
  if (state.mode === COUNTING) return 0;
  state.excesses[at] = excess;
  const push = state.multipliers[at] + state.stiffness * excess;
  if (push <= 0) return 0;
  const force = state.mode === MEETING ? excess : push;
  state.squares += force * force;
  return force;
}

/** Moves `x` to a local minimum, in place. Returns its value, or Infinity if it gave up or found no feasible point. */
export function solve(model: Constrained, x: Float64Array, options: SolveOptions = {}): number {
  const { stiffness = 10, tolerance = 1e-6, cutoff = Infinity } = options;
  const scratch = new Float64Array(x.length);
  const measure = (point: Float64Array, gradient: Float64Array): number => {
    state.at = state.squares = 0;
    return model(point, gradient, limit);
  };
  state.mode = COUNTING;
  measure(x, scratch);
  const count = state.at;
  const [multipliers, excesses] = [new Float64Array(count), new Float64Array(count)];
  Object.assign(state, { multipliers, excesses, stiffness, mode: PUSHING });
  const lagrangian = (point: Float64Array, gradient: Float64Array): number =>
    measure(point, gradient) + state.squares / (2 * state.stiffness);

  let [value, breach] = [Infinity, Infinity];
  for (let round = 0; round < MAX_ROUNDS && breach > Math.max(tolerance, 1e-10); round++) {
    minimise(lagrangian, x, tolerance === 0 ? 2000 : 50);
    value = measure(x, scratch);
    const last = breach;
    breach = 0;
    for (let k = 0; k < excesses.length; k++) {
      breach = Math.max(breach, excesses[k], Math.min(-excesses[k], multipliers[k] / state.stiffness));
      multipliers[k] = Math.max(0, multipliers[k] + state.stiffness * excesses[k]);
      // To first order, this is what meeting the constraint will cost.
      value += multipliers[k] * excesses[k];
    }
    if (round > 0 && value > cutoff + breach) return Infinity;
    if (breach > 0.3 * last) state.stiffness *= 3;
  }
  if (!(breach <= Math.max(tolerance, 1e-8))) return Infinity;
  if (tolerance > 0) return value;

  // Beside the value, the last digits of an excess are lost. Alone, the squared excesses can fall to 1e-30.
  const excessAlone = (point: Float64Array, gradient: Float64Array): number => {
    state.mode = COUNTING;
    measure(point, scratch.fill(0));
    state.mode = MEETING;
    measure(point, gradient);
    for (let i = 0; i < point.length; i++) gradient[i] -= scratch[i];
    return state.squares / 2;
  };
  minimise(excessAlone, x, 1000);
  return measure(x, scratch);
}
