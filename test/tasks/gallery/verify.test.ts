import assert from "node:assert/strict";
import fc from "fast-check";
import { PROBLEM_NAMES } from "../../../lib/tasks/gallery/verify/names.js";
import { examine, verify } from "../../../lib/tasks/gallery/verify/verify.js";
import { fourCircles, near, rejects, strassen, valueOf } from "./support.js";

const changed = (rows, i, j, value) => rows.map((row, k) => (k === i ? row.with(j, value) : row));

describe("verify", () => {
  describe("circles", () => {
    it("sums the radii, in each layout", () => {
      const circles = fourCircles();
      const apart = { Centers: circles.map(([x, y]) => [x, y]), radii: new Float64Array(4).fill(0.25), sum_radii: 1 };
      for (const given of [{ n: 4, circles }, circles, apart]) assert.equal(valueOf("circles", given), 1);
      const { exact, direction, reason } = verify("Circle packing", circles);
      assert.deepEqual([exact, direction, reason], [true, "max", null]);
    });

    it("rejects each fault with its reason", () => {
      const circles = fourCircles();
      rejects("circles", changed(circles, 2, 0, NaN), /circles\[2\]\[0\] is NaN/);
      rejects("circles", changed(circles, 0, 0, 0.25 + 1e-9), /circles 0 and 2 overlap by 1\.0e-9/);
      rejects("circles", changed(circles, 1, 2, -0.25), /circle 1 has a negative radius/);
      rejects("circles", changed(circles, 3, 1, 0.75 + 1e-15), /circle 3 leaves the square/);
      rejects("circles", { circles, sum: 1 + 1e-9 }, /overstated by 1\.0e-9/);
      rejects("circles", { circles, n: 5 }, /n is stated as 5, but is 4/);
      rejects("circles", new Array(1001).fill([0, 0, 0]), /over the limit of 1000/);
    });

    it("sees what rounding hides", () => {
      // As doubles, 0.9 + 0.1 is 1 + 2.8e-17, and rounds to 1.
      const { valid, exact, value, reason } = verify("circles", [[0.9, 0.5, 0.1]]);
      assert.deepEqual([valid, exact], [true, false]);
      assert.ok(value! < 0.1 && value! > 0.1 - 1e-16);
      assert.match(reason!, /^valid in floating point only; with each radius shrunk by 2\.8e-17/);
    });
  });

  describe("matmul", () => {
    it("counts Strassen's multiplications, and finds the sizes", () => {
      assert.deepEqual([valueOf("matmul", strassen()), verify("matmul", strassen()).best!.value], [7, 7]);
      // A 1 × 2 row times a 2 × 1 column.
      assert.equal(
        valueOf("matmul", {
          u: [
            [1, 0],
            [0, 1],
          ],
          v: [
            [1, 0],
            [0, 1],
          ],
          w: [[1, 1]],
        }),
        2,
      );
    });

    it("rejects any one wrong entry", () => {
      for (const name of ["u", "v", "w"]) {
        for (let at = 0; at < 28; at++) {
          const scheme = strassen();
          scheme[name][at % 4][at % 7] += 1;
          rejects("matmul", scheme, /^entry \[\d\]\[\d\]\[\d\] of the tensor is -?\d, not [01]; \d+ of its 64/);
        }
      }
      rejects("matmul", { u: [[3]], v: [[1 / 3]], w: [[1]] }, /is 1 only after rounding/);
      rejects("matmul", { ...strassen(), rank: 6 }, /rank is stated as 6/);
    });

    it("works in halves, in complex numbers and mod 2", () => {
      const { u, v, w } = strassen();
      const times = (rows, factor) => rows.map((row) => row.map((x) => x * factor));
      // (1 + i) / 2 times (1 − i) is 1.
      const complex = { u: times(u, 0.5), uImag: times(u, 0.5), v, vImag: times(v, -1), w };
      assert.equal(valueOf("matmul", complex), 7);
      rejects("matmul", { ...complex, vImag: v }, /is 0 \+ 1i, not 1/);
      const unsigned = { u: u.map((row) => row.map(Math.abs)), v, w };
      assert.equal(valueOf("matmul", { ...unsigned, modulus: 2 }), 7);
      rejects("matmul", unsigned, /of the tensor/);
      rejects("matmul", { u: times(u, 0.5), v: times(v, 2), w, modulus: 2 }, /whole numbers/);
      assert.match(verify("matmul", complex).reason!, /needs complex coefficients/);
      // i times 2i is 1 mod 3, but not in the field of three elements.
      rejects("matmul", { u: [[0]], uImag: [[1]], v: [[0]], vImag: [[2]], w: [[1]], modulus: 3 }, /must be real/);
    });

    it("rounds no whole number", () => {
      const scheme = (entry) => ({ u: [[entry]], v: [[2 ** -53]], w: [[1]] });
      assert.equal(valueOf("matmul", scheme(2n ** 53n)), 1);
      rejects("matmul", scheme(2n ** 53n + 1n), /u\[0\]\[0\] is 9007199254740993, which has more digits/);
    });
  });

  it("counts kissing spheres, to the last digit", () => {
    const signs = [
      [1, 1],
      [1, -1],
      [-1, 1],
      [-1, -1],
    ];
    const twelve = signs.flatMap(([a, b]) => [
      [a, b, 0],
      [a, 0, b],
      [0, a, b],
    ]);
    assert.equal(valueOf("kissing", twelve), 12);
    rejects("kissing", [...twelve, [1, 0, 0]], /points 0 and 12 are too close/);
    rejects("kissing", [[0, 0]], /origin/);
    rejects("kissing", [[0.5, 1]], /not a whole number/);
    const big = 10n ** 20n;
    assert.equal(
      valueOf("kissing", [
        [big, big, 0],
        [big, 0, big],
      ]),
      2,
    );
    rejects(
      "kissing",
      [
        [big, big, 0],
        [big, 1, big],
      ],
      /too close/,
    );
  });

  it("finds a line in a cap set just when there is one", () => {
    const vector = fc.array(fc.nat(2), { minLength: 3, maxLength: 3 });
    const agrees = (vectors) => {
      const line = vectors.some((a) =>
        vectors.some((b) => a !== b && vectors.some((c) => a.every((x, k) => (x + b[k] + c[k]) % 3 === 0))),
      );
      assert.equal(verify("capset", vectors).value, line ? null : vectors.length);
    };
    fc.assert(fc.property(fc.uniqueArray(vector, { minLength: 1, maxLength: 7, selector: String }), agrees), {
      seed: 1,
    });
    rejects(
      "capset",
      [
        [0, 1],
        [0, 1],
      ],
      /vectors 0 and 1 are the same/,
    );
    rejects("capset", [[0, 3]], /not a whole number from 0 to 2/);
  });

  it("measures Heilbronn's triangles, and tells the variants apart", () => {
    const corners = [
      [0, 0],
      [1, 0],
      [0.5, Math.sqrt(3) / 2],
    ];
    near(valueOf("heilbronn", [...corners, [0.5, Math.sqrt(3) / 6]]), 1 / 3);
    assert.equal(verify("heilbronn", corners).problem, "heilbronn-triangle");
    rejects("heilbronn", changed(corners, 2, 1, 0.8660255), /point 2, .* is outside the triangle/);
    assert.equal(verify("heilbronn", changed(corners, 2, 1, Math.sqrt(3) / 2 + 2e-16)).exact, false);
    rejects("heilbronn", [...corners, [0.5, 0.95]], /point 3, .* is outside the triangle/);
    const inside = corners.map(([x, y]) => [0.4 + x / 5, 0.2 + y / 5]);
    assert.throws(() => verify("heilbronn", inside), /Name one of heilbronn-triangle, heilbronn-convex/);
    const hexagon = [
      [0, 0],
      [1, 0],
      [2, 1],
      [2, 2],
      [1, 2],
      [0, 1],
    ];
    assert.equal(valueOf("heilbronn", hexagon), 1 / 6);
    assert.match(verify("heilbronn", hexagon).reason!, /the container is their hull/);
    assert.equal(
      valueOf(
        "heilbronn_convex",
        hexagon.map((point) => point.map((x) => x * 1e-200)),
      ),
      1 / 6,
    );
    assert.equal(valueOf("heilbronn-convex", [...hexagon, [1, 1]]), 0);
    rejects(
      "heilbronn-convex",
      [
        [0, 0],
        [1, 1],
        [2, 2],
      ],
      /on one line/,
    );
  });

  describe("step functions", () => {
    it("gives the constants of a flat function at any scale, also in 50,000 steps", () => {
      for (const heights of [[1], [1e-170, 1e-170], [1e300, 1e300], new Array(50_000).fill(0.1)]) {
        assert.equal(valueOf("autocorr-c1", heights), 2);
        assert.equal(valueOf("autocorr2", heights), 2 / 3);
      }
    });

    it("keeps the two signed problems apart", () => {
      // The convolution is 1, −4, 6, −4, 1 for the first, and 4, −12, 9 for the second.
      rejects("autocorr-c3", [1, -2, 1], /sum to 0/);
      assert.equal(valueOf("autocorr-c3", [2, -3]), 36);
      assert.equal(valueOf("autocorr_c3_abs", [2, -3]), 48);
      rejects("autocorr-c1", [2, -3], /heights\[1\] is negative/);
      rejects("autocorr-c2", [1, { re: 1, im: 3 }], /not a finite number/);
      rejects("autocorr-c1", [1e300, ...new Array(40_000).fill(1e-300)], /over the limit/);
    });

    it("takes the variant from the data or the file's name, and never guesses", () => {
      assert.equal(verify("autocorr", { problem: "autocorr-c2", heights: [1] }).problem, "autocorr-c2");
      const named = (file) => examine("autocorrelation", [1], file).verification.problem;
      assert.deepEqual(["autocorr_c3.json", "autocorr_c3_abs.json", "Autocorr1.json"].map(named), [
        "autocorr-c3",
        "autocorr-c3-abs",
        "autocorr-c1",
      ]);
      assert.throws(() => verify("autocorr", [1]), /Name one of autocorr-c1, /);
    });

    it("measures Erdős's overlap, and lets no missing mass pay", () => {
      assert.equal(valueOf("erdos", [0.5, 0.5]), 0.5);
      assert.equal(valueOf("Erdős", [0.25, 0.75, 0.75, 0.25]), 0.40625);
      const light = verify("erdos", [0.5 - 1e-10, 0.5 - 1e-10]);
      assert.deepEqual([light.value, light.exact], [0.5, false]);
      rejects("erdos", [0.5, 0.4999], /sum to 0\.9999, not 1/);
      rejects("erdos", [1.5, -0.5], /not between 0 and 1/);
    });
  });

  it("accepts a sorting network, and names an input that any shorter one fails on", () => {
    const n = 7;
    const bubble = Array.from({ length: n - 1 }, (_, i) =>
      Array.from({ length: n - 1 - i }, (_, a) => [a, a + 1]),
    ).flat();
    assert.equal(valueOf("sorting", bubble), 21);
    for (const missing of bubble.keys()) {
      const comparators = bubble.toSpliced(missing, 1);
      const wires = /input ([01 ]+) is not/.exec(verify("sorting", { n, comparators }).reason!)![1].split(" ");
      for (const [a, b] of comparators) [wires[a], wires[b]] = [wires[a], wires[b]].sort();
      assert.match(wires.join(""), /10/);
    }
    rejects("sorting", { n: 2, comparators: [[0, 2]] }, /from 0 to 1/);
  });

  it("counts bins against the lower bound", () => {
    const instance = { capacity: 10, items: [4, 4, 6, 6] };
    assert.equal(valueOf("binpack", [{ ...instance, bins: [0, 1, 0, 1] }]), 0);
    assert.equal(valueOf("binpack", [instance]), 50);
    assert.match(verify("binpack", [instance]).reason!, /that of best fit/);
    rejects("binpack", [{ ...instance, bins: [0, 0, 1, 1] }], /bin 1 of instance 0 holds 12/);
    rejects("binpack", [{ ...instance, bins: [0, 1, 0, 1] }, instance], /instance 1 lacks a bin/);
  });

  it("replays a schedule", () => {
    const workload = {
      machines: [[4, 4]],
      jobs: [
        [0, 2, 3, 1],
        [1, 2, 2, 2],
        [2, 2, 3, 1],
      ],
    };
    assert.equal(valueOf("scheduling", { ...workload, placements: [0, -1, 0] }), (75 + 50) / 2);
    rejects("scheduling", { ...workload, placements: [0, 0, -1] }, /job 1 brings machine 0 to 5 cpu/);
  });

  it("holds each problem to the sizes that it states, and takes null for none", () => {
    const cases = [
      ["circles", { circles: fourCircles() }, { n: 4, count: 4 }],
      ["kissing", { points: [[1, 0, 0]] }, { n: 3, dimension: 3, count: 1 }],
      ["kissing", { points: [[1, 0, 0]] }, { n: 1 }],
      ["capset", { vectors: [[0, 1]] }, { n: 2, dimension: 2, count: 1, size: 1 }],
      ["erdos", { heights: [0.5, 0.5] }, { n: 2, count: 2 }],
      ["sorting", { comparators: [[0, 1]] }, { count: 1, size: 1 }],
      ["matmul", { ...strassen(), uImag: null }, { rank: 7 }],
    ] as const;
    for (const [problem, construction, sizes] of cases) {
      for (const [name, size] of Object.entries(sizes)) {
        for (const stated of [size, null]) valueOf(problem, { ...construction, [name]: stated });
        rejects(problem, { ...construction, [name]: size + 1 }, new RegExp(`^${name} is stated as`));
      }
    }
  });

  it("answers any data with a verdict, and an unknown problem with the list", () => {
    const keys = fc.constantFrom(..."circles points heights vectors comparators instances u v w n machines".split(" "));
    const data = fc.oneof(fc.anything({ withBigInt: true, withTypedArray: true }), fc.dictionary(keys, fc.anything()));
    const answers = (name, given) => {
      const { valid, value, reason } = verify(name, given);
      assert.ok(valid ? Number.isFinite(value) : reason);
    };
    fc.assert(fc.property(fc.constantFrom(...PROBLEM_NAMES), data, answers), { seed: 1, numRuns: 500 });
    assert.throws(() => verify("squares", []), /no problem 'squares'\. The problems are circles, /);
  });
});
