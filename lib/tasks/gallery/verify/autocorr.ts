import { abs, bitLength, convolve, max, ratio, scale, type Scaled, sum } from "./exact.js";
import { agree, type Fields, finite, Invalid, list, type Problem } from "./problem.js";
import { STEP_FUNCTIONS } from "./records.js";

/** A function that is constant on each of some equal intervals. */
export interface Steps {
  readonly heights: readonly number[];
}

const MAX_STEPS = 200_000;
/** Steps, times the bits from the largest height's first to the last of any height. */
const MAX_BITS = 6e7;

export function readSteps(fields: Fields): Steps {
  const heights = list(fields.heights, "heights", 1, MAX_STEPS).map((height, i) => finite(height, `heights[${i}]`));
  agree(fields, ["n", "count"], heights.length);
  return { heights };
}

export function scaleSteps(heights: readonly number[]): Scaled {
  const scaled = scale(heights);
  const bits = bitLength(max(scaled.values.map(abs)));
  if (bits * heights.length <= MAX_BITS) return scaled;
  throw new Invalid(`${heights.length} heights that span ${bits} bits are over the limit; set the tiniest to 0`);
}

/** `valueOf` gets the heights' convolution with themselves, and their number. The terms of `c` sum to sum(h)². */
function autocorrelation(
  key: string,
  { signed, ...about }: Pick<Problem, "direction" | "measure"> & { readonly signed: boolean },
  valueOf: (c: readonly bigint[], n: bigint) => number,
): Problem<Steps> {
  return {
    ...about,
    list: "heights",
    read: readSteps,
    check({ heights }) {
      const negative = signed ? -1 : heights.findIndex((height) => height < 0);
      if (negative >= 0) throw new Invalid(`heights[${negative}] is negative, ${heights[negative]}`);
      const { values } = scaleSteps(heights);
      if (sum(values) === 0n) throw new Invalid("the heights sum to 0");
      const value = valueOf(convolve(values, values), BigInt(values.length));
      if (!Number.isFinite(value)) throw new Invalid("the heights sum so nearly to 0 that the value overflows");
      return { value, best: STEP_FUNCTIONS[key] };
    },
  };
}

const peak = (c: readonly bigint[], n: bigint): number => ratio(2n * n * abs(max(c)), sum(c));

export const autocorrC1 = autocorrelation(
  "c1",
  { direction: "min", measure: "upper bound on C1", signed: false },
  peak,
);

/** The convolution of step functions is piecewise linear, so its square has an exact integral. */
export const autocorrC2 = autocorrelation(
  "c2",
  { direction: "max", measure: "lower bound on C2", signed: false },
  (c) => {
    const pieces = [...c, 0n].map((b, k) => (k > 0 ? c[k - 1] * (c[k - 1] + b) : 0n) + b * b);
    return ratio(sum(pieces), 3n * sum(c) * max(c));
  },
);

export const autocorrC3 = autocorrelation("c3", { direction: "min", measure: "upper bound on C3", signed: true }, peak);

export const autocorrC3Abs = autocorrelation(
  "c3abs",
  { direction: "min", measure: "upper bound on C3, with the largest absolute value", signed: true },
  (c, n) => ratio(2n * n * max(c.map(abs)), sum(c)),
);
