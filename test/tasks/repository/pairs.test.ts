import assert from "node:assert/strict";
import { Random } from "../../../lib/base/random.js";
import { comparePairs, trimmedMean } from "../../../lib/tasks/repository/pairs.js";

/** Simulated times: a machine whose speed drifts, with 4% of noise and a stall in one run of ten. */
function machine(gain, seed) {
  const random = new Random(seed);
  let load = 1;
  return async (side) => {
    load *= Math.exp(0.02 * random.normal());
    const stall = random.chance(0.1) ? 1 + random.next() : 1;
    return (load * stall * Math.exp(0.04 * random.normal())) / (side === "changed" ? gain : 1);
  };
}
const trials = (gain) =>
  Promise.all(Array.from({ length: 400 }, (_, seed) => comparePairs(machine(gain, seed), { most: 160 })));

describe("timing in pairs", () => {
  it("has the interval of Tukey and McLaughlin", () => {
    const { mean, margin } = trimmedMean([1, 2, 3, 4, 5, 6, 7, 8, 9, 100]);
    // The winsorised values 3 3 3 4 5 6 7 8 8 8 have a sum of squares of 42.5, and t(0.995, 5) is 4.032143.
    assert.equal(mean, 5.5);
    assert.ok(Math.abs(margin - 4.032143 * Math.sqrt(42.5 / 30)) < 1e-5);
  });

  it("finds a gain of a tenth, and seldom one that is not there", async () => {
    const [real, none] = [await trials(1.1), await trials(1)];
    assert.ok(real.filter(({ low }) => low > 1).length >= 380);
    assert.ok(none.filter(({ low }) => low > 1).length <= 8);
    assert.ok(real.filter(({ low, high }) => low < 1.1 && 1.1 < high).length >= 360);
  });
});
