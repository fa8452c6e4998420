import assert from "node:assert/strict";
import { construction } from "../../lib/notebook/construction.js";
import { fourCircles, strassen } from "../tasks/gallery/support.js";

/** How many shapes the first mark of a kind has. */
function shapes(chart, mark) {
  const group = new RegExp(`<g [^>]*aria-label="${mark}"[^>]*>(.*?)</g>`).exec(chart.markup)![1];
  return group.match(/<\w/g)!.length;
}

describe("plot.construction", function () {
  this.timeout(60_000);

  const cases = [
    ["circles", fourCircles(), "line", 4, /4 circles in the unit square\nsum of radii: 1$/],
    ["matmul", strassen(), "cell", 36, /multiplications: 7 · best known 7/],
    [
      "kissing",
      [
        [1, 0],
        [0, 1],
        [-1, 0],
      ],
      "rule",
      1,
      /3 spheres around one, in 2 dimensions/,
    ],
    [
      "capset",
      [
        [0, 0],
        [0, 1],
      ],
      "rect",
      1,
      /among the 9 vectors/,
    ],
    [
      "heilbronn",
      [
        [0, 0],
        [2, 0],
        [0, 2],
        [2, 2],
      ],
      "dot",
      4,
      /convex hull: 0\.5/,
    ],
    ["ratio", fourCircles().map(([x, y]) => [x, y]), "link", 2, /4 points in 2 dimensions\n.*least: 2$/],
    ["matmul", { u: [["-1/3"]], v: [[3]], w: [[-1]] }, "cell", 3, /multiplications: 1/],
    ["autocorr-c3", [2, -3], "rect", 2, /C3: 36/],
    ["erdos", new Array(3000).fill(0.5), "rect", 1000, /overlap: 0\.5/],
    [
      "sorting",
      [
        [0, 1],
        [1, 2],
        [0, 1],
      ],
      "link",
      3,
      /3 wires/,
    ],
    ["binpack", [{ capacity: 10, items: [4, 4, 6, 6] }], "rect", 7, /4 items in 3 bins/],
    [
      "scheduling",
      {
        machines: [[4, 4]],
        jobs: [
          [0, 9, 3, 1],
          [5, 2, 2, 2],
        ],
        placements: [0, -1],
      },
      "line",
      2,
      /2 jobs on 1 machine/,
    ],
  ] as const;
  for (const [problem, given, mark, number, text] of cases) {
    it(`draws ${problem}`, () => {
      const chart = construction(problem, given);
      assert.equal(shapes(chart, mark), number);
      assert.match(String(chart), text);
      assert.doesNotMatch(chart.markup, /NaN|undefined/);
    });
  }

  it("draws a packing that breaks the rules, and says why", () => {
    assert.match(construction("circles", [[0.5, 0.5, 0.6]]).markup, /Invalid: circle 0 leaves the square/);
    assert.throws(() => construction("circles", {}), /plot\.construction: circles is missing/);
  });
});
