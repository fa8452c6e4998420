import { abs, ratio, scale, sum } from "./exact.js";
import { agree, type Fields, finite, Invalid, type Problem, table } from "./problem.js";
import { HEILBRONN_CONVEX, HEILBRONN_TRIANGLE } from "./records.js";

/** Points in the plane, each as [x, y]. */
export interface Points {
  readonly points: readonly (readonly number[])[];
}

type Point = readonly [x: bigint, y: bigint];

export const MAX_POINTS = 100;
/** The sides are moved out by about 2 ** -bits, for the first of these that is enough. */
const GROW_BITS = [56, 54, 52, 50];

function read(fields: Fields): Points {
  const points = table(fields.points, "points", { least: 3, most: MAX_POINTS, width: 2 }, finite);
  agree(fields, ["n", "count"], points.length);
  return { points };
}

/** In the triangle (0, 0), (1, 0), (1/2, √3/2). */
export const heilbronnTriangle: Problem<Points> = {
  direction: "max",
  measure: "smallest area / container",
  list: "points",
  claims: ["minarea"],
  read,
  check({ points }) {
    const { exact, one } = toExact(points);
    // Squaring y ≤ √3 x leaves only whole numbers.
    const under = (y: bigint, x: bigint): boolean => x >= 0n && y * y <= 3n * x * x;
    const outside = (e: bigint): number =>
      exact.findIndex(([x, y]) => y + e < 0n || !under(y + e, x + 2n * e) || !under(y + e, one - x + 2n * e));
    const margin = [0n, ...GROW_BITS.map((bits) => one >> BigInt(bits))].find((e) => outside(e) < 0);
    if (margin === undefined) {
      const i = outside(one >> BigInt(GROW_BITS.at(-1)!));
      throw new Invalid(`point ${i}, (${points[i].join(", ")}), is outside the triangle (0, 0), (1, 0), (1/2, √3/2)`);
    }
    const side = one + 4n * margin;
    const value = Math.sqrt(ratio(4n * smallest(exact).twiceArea ** 2n, 3n * side ** 4n));
    const repair =
      margin > 0n ? `in a triangle whose side is longer by ${ratio(4n * margin, one).toExponential(1)}` : undefined;
    return { value, repair, best: HEILBRONN_TRIANGLE[points.length] };
  },
};

export const heilbronnConvex: Problem<Points> = {
  ...heilbronnTriangle,
  measure: "smallest area / convex hull",
  check({ points }) {
    const { exact } = toExact(points);
    const corners = hull(exact).map((i) => exact[i]);
    const twiceHull = sum(corners.map((corner, k) => turn(corners[0], corner, corners[(k + 1) % corners.length])));
    if (twiceHull === 0n) throw new Invalid("the points lie on one line, so their hull has no area");
    return { value: ratio(smallest(exact).twiceArea, twiceHull), best: HEILBRONN_CONVEX[points.length] };
  },
};

/** The corners of the convex hull and of a smallest triangle, as indices. */
export function outline({ points }: Points): { hull: number[]; smallest: number[] } {
  const { exact } = toExact(points);
  return { hull: hull(exact), smallest: smallest(exact).corners };
}

function toExact(points: Points["points"]): { exact: Point[]; one: bigint } {
  const { values, one } = scale(points.flat(), GROW_BITS[0]);
  return { exact: points.map((_, i) => [values[2 * i], values[2 * i + 1]]), one };
}

const turn = (a: Point, b: Point, c: Point): bigint => (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0]);

function smallest(points: readonly Point[]): { twiceArea: bigint; corners: number[] } {
  let least = { twiceArea: abs(turn(points[0], points[1], points[2])), corners: [0, 1, 2] };
  for (let i = 0; i < points.length; i++) {
    for (let j = i + 1; j < points.length; j++) {
      for (let k = j + 1; k < points.length; k++) {
        const twiceArea = abs(turn(points[i], points[j], points[k]));
        if (twiceArea < least.twiceArea) least = { twiceArea, corners: [i, j, k] };
      }
    }
  }
  return least;
}

/** Andrew's monotone chain, anticlockwise. */
function hull(points: readonly Point[]): number[] {
  const order = [...points.keys()].sort((i, j) => Number(points[i][0] - points[j][0] || points[i][1] - points[j][1]));
  return [order, order.toReversed()].flatMap((indices) => {
    const chain: number[] = [];
    for (const i of indices) {
      while (chain.length > 1 && turn(points[chain.at(-2)!], points[chain.at(-1)!], points[i]) <= 0n) chain.pop();
      chain.push(i);
    }
    return chain.slice(0, -1);
  });
}
