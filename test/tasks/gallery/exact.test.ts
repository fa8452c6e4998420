import assert from "node:assert/strict";
import fc from "fast-check";
import { convolve, ratio, scale } from "../../../lib/tasks/gallery/verify/exact.js";

const options = { seed: 1, numRuns: 200 };
const double = fc.double({ noNaN: true, noDefaultInfinity: true });

describe("exact arithmetic", () => {
  it("holds any doubles without loss", () => {
    const roundTrip = (numbers) => {
      const { values, one } = scale(numbers);
      assert.deepEqual(
        values.map((value) => ratio(value, one)),
        numbers.map((x) => x + 0),
      );
    };
    fc.assert(fc.property(fc.array(double, { minLength: 1 }), roundTrip), options);
    roundTrip([Number.MIN_VALUE, Number.MAX_VALUE, -0.1, 0]);
    assert.deepEqual(scale([0.1]), { values: [3602879701896397n], one: 2n ** 55n });
  });

  it("rounds a fraction as the processor's division does", () => {
    const divides = (a, b) => assert.equal(ratio(BigInt(a), BigInt(b)), a / b + 0);
    fc.assert(fc.property(fc.maxSafeInteger(), fc.integer({ min: 1 }), divides), options);
  });

  it("convolves signed numbers as the double sum does", () => {
    const numbers = fc.array(fc.bigInt({ min: -(2n ** 70n), max: 2n ** 70n }), { minLength: 1 });
    const agrees = (a, b) => {
      const expected = new Array(a.length + b.length - 1).fill(0n);
      a.forEach((x, i) => b.forEach((y, j) => (expected[i + j] += x * y)));
      assert.deepEqual(convolve(a, b), expected);
    };
    fc.assert(fc.property(numbers, numbers, agrees), options);
    agrees([-15n, -15n], [1n]);
    agrees([0n], [1000n, 1n]);
  });
});
