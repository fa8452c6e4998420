import { readSteps, scaleSteps, type Steps } from "./autocorr.js";
import { abs, convolve, max, ratio, sum } from "./exact.js";
import { Invalid, type Problem } from "./problem.js";
import { STEP_FUNCTIONS } from "./records.js";

/** The mean height may miss 1/2 by one part in this many, as doubles and printed digits seldom add up exactly. */
const TOLERANCE = 10n ** 9n;

/** Erdős's minimum overlap problem. */
export const erdos: Problem<Steps> = {
  direction: "min",
  measure: "upper bound on the minimum overlap",
  list: "heights",
  read: readSteps,
  check({ heights }) {
    const outside = heights.findIndex((height) => height < 0 || height > 1);
    if (outside >= 0) throw new Invalid(`heights[${outside}] is ${heights[outside]}, not between 0 and 1`);
    const { values, one } = scaleSteps(heights);
    const n = BigInt(values.length);
    const surplus = 2n * sum(values) - n * one;
    if (abs(surplus) * TOLERANCE > n * one) {
      throw new Invalid(`the heights sum to ${ratio(sum(values), one)}, not ${heights.length / 2}`);
    }
    // The problem is the same for 1 − h. Scaling down the heavier of the two gives a sum of exactly n / 2.
    const heavier = surplus >= 0n ? values : values.map((value) => one - value);
    const unit = 2n * sum(heavier);
    const h = heavier.map((value) => value * n);
    const overlaps = convolve(h, h.map((value) => unit - value).reverse());
    const miss = ratio(abs(surplus), 2n * one).toExponential(1);
    return {
      value: ratio(2n * max(overlaps), n * unit * unit),
      repair:
        surplus === 0n ? undefined : `with the heights rescaled, as their sum misses ${heights.length / 2} by ${miss}`,
      best: STEP_FUNCTIONS.erdos,
    };
  },
};
