import assert from "node:assert/strict";
import { verify } from "../../../lib/tasks/gallery/verify/verify.js";
import { rejects, valueOf } from "./support.js";

const corners = (dimension) =>
  Array.from({ length: 2 ** dimension }, (_, k) => Array.from({ length: dimension }, (_, i) => (k >> i) & 1));

describe("the distance ratio", () => {
  it("is the dimension for a cube's corners, at any scale", () => {
    for (const dimension of [1, 2, 3, 4]) {
      for (const scale of [1, 1e-300, 1e300]) {
        assert.equal(
          valueOf(
            "ratio",
            corners(dimension).map((point) => point.map((x) => x * scale)),
          ),
          dimension,
        );
      }
    }
  });

  it("is 18 for a grid of 16, beside the record for that size", () => {
    const { value, direction, best } = verify(
      "Distance ratio",
      Array.from({ length: 16 }, (_, k) => [k % 4, k >> 2]),
    );
    assert.deepEqual([value, direction, best!.value.toFixed(3)], [18, "min", "12.889"]);
  });

  it("names a fault", () => {
    rejects("ratio", [...corners(2), [1, 0]], /points 1 and 4 are the same/);
    rejects("ratio", [...corners(2), [1]], /points\[4\] has 1 entry, not 2/);
    rejects("ratio", { points: corners(2), dimension: 3 }, /dimension is stated as 3/);
    rejects("ratio", { points: corners(2), value: 1.9 }, /overstated/);
    rejects("ratio", corners(8), /over the limit of 200/);
    rejects("ratio", [[0], [1e-300], [1e300]], /too large/);
  });
});
