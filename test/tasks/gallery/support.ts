import assert from "node:assert/strict";
import { verify } from "../../../lib/tasks/gallery/verify/verify.js";

/** Strassen's seven products, from his formulas. The rows of w are C11, C21, C12, C22. */
export const strassen = () => ({
  u: [
    [1, 0, 1, 0, 1, -1, 0],
    [0, 0, 0, 0, 1, 0, 1],
    [0, 1, 0, 0, 0, 1, 0],
    [1, 1, 0, 1, 0, 0, -1],
  ],
  v: [
    [1, 1, 0, -1, 0, 1, 0],
    [0, 0, 1, 0, 0, 1, 0],
    [0, 0, 0, 1, 0, 0, 1],
    [1, 0, -1, 0, 1, 0, 1],
  ],
  w: [
    [1, 0, 0, 1, -1, 0, 1],
    [0, 1, 0, 1, 0, 0, 0],
    [0, 0, 1, 0, 1, 0, 0],
    [1, -1, 1, 0, 0, 1, 0],
  ],
});

/** Four touching circles, in numbers that doubles hold exactly. */
export const fourCircles = () => [0.25, 0.75].flatMap((x) => [0.25, 0.75].map((y) => [x, y, 0.25]));

export function valueOf(problem, construction) {
  const { valid, value, reason } = verify(problem, construction);
  assert.ok(valid, reason!);
  return value!;
}

export function rejects(problem, construction, reason: RegExp) {
  const result = verify(problem, construction);
  assert.deepEqual([result.valid, result.value, result.exact], [false, null, false]);
  assert.match(result.reason!, reason);
}

export function near(actual, expected, tolerance = 1e-12) {
  assert.ok(Math.abs(actual - expected) <= tolerance, `${actual} is not ${expected}`);
}
