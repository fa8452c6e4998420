import assert from "node:assert/strict";
import { difference, meanInterval } from "../../../lib/evolution/program/intervals.js";
import { Random } from "../../../lib/base/random.js";

const near = (a, b) => assert.ok(Math.abs(a - b) < 1e-7, `${a} is not ${b}`);

describe("intervals over seeds", () => {
  it("equal those of SciPy 1.17", () => {
    for (const [values, low, high] of [
      [[1, 2], -4.853102368087347, 7.853102368087347],
      [[1, 2, 4], -1.461249700263426, 6.1279163669300925],
      [[3.1, 2.7, 3.6, 2.9], 2.4604361907626933, 3.689563809237307],
      [[1, 2, 4, 8, 16], -1.3731325632789027, 13.773132563278903],
      [Array.from({ length: 30 }, (_, i) => i), 11.212753267540268, 17.78724673245973],
    ] as [number[], number, number][]) {
      near(meanInterval(values).low, low);
      near(meanInterval(values).high, high);
    }
    // Welch's 5.88 degrees of freedom, rounded down, for one of three differences.
    const { mean, high, verdict } = difference([5, 7, 9, 6, 8], [1, 2, 1.5, 3, 2.5], 3);
    assert.deepEqual([mean, verdict], [5, "better"]);
    near(high - mean, 2.7939598320014314);
  });

  it("claim nothing from two seeds, from rounding, or from a split that luck explains", () => {
    assert.deepEqual(meanInterval([2]), { mean: 2, low: null, high: null });
    assert.equal(difference([100, 100.1], [0, 0.1], 1).verdict, "unclear");
    assert.equal(difference(Array(9).fill(0.1 + 0.2), Array(9).fill(0.3), 1).verdict, "unclear");
    assert.equal(difference([0, 0, 0], [1, 1, 1], 2).verdict, "unclear");
    assert.equal(difference([0, 0, 0, 0], [1, 1, 1, 1], 2).verdict, "worse");
  });

  it("find a difference among equal searches in about 5% of comparisons or fewer, with skewed scores too", () => {
    const random = new Random(1);
    const normal = () => Math.sqrt(-2 * Math.log(1 - random.next())) * Math.cos(2 * Math.PI * random.next());
    for (const draw of [normal, () => Math.exp(normal())]) {
      for (const seeds of [3, 5]) {
        const sample = () => Array.from({ length: seeds }, draw);
        const claims = (shift) => {
          const reference = sample().map((value) => value + shift);
          return [1, 2, 3, 4].some(() => difference(sample(), reference, 4).verdict !== "unclear");
        };
        const share = (shift) => Array.from({ length: 2000 }).filter(() => claims(shift)).length / 2000;
        assert.ok(share(0) <= 0.05, `${share(0)} with ${seeds} seeds`);
        assert.ok(share(30) > 0.9);
      }
    }
  });
});
