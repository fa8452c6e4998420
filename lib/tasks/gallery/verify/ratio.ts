import { ratio, scale, sum } from "./exact.js";
import type { Points } from "./heilbronn.js";
import { agree, finite, Invalid, type Problem, table } from "./problem.js";
import { DISTANCE_RATIOS } from "./records.js";

export const RATIO_LIMITS = { points: 200, dimension: 16 };

/** Points of any dimension, whose largest distance is to be small beside their least. */
export const distanceRatio: Problem<Points> = {
  direction: "min",
  measure: "largest squared distance / least",
  list: "points",
  read(fields) {
    const shape = { least: 2, most: RATIO_LIMITS.points, widest: RATIO_LIMITS.dimension };
    const points = table(fields.points, "points", shape, finite);
    agree(fields, ["n", "count"], points.length);
    agree(fields, ["dimension"], points[0].length);
    return { points };
  },
  check({ points }) {
    const dimension = points[0].length;
    const { values } = scale(points.flat());
    const exact = points.map((_, i) => values.slice(i * dimension, (i + 1) * dimension));
    let [least, largest]: [bigint | undefined, bigint] = [undefined, 0n];
    for (let i = 0; i < exact.length; i++) {
      for (let j = 0; j < i; j++) {
        const square = sum(exact[i].map((x, k) => (x - exact[j][k]) ** 2n));
        if (square === 0n) throw new Invalid(`points ${j} and ${i} are the same`);
        if (least === undefined || square < least) least = square;
        if (square > largest) largest = square;
      }
    }
    const value = ratio(largest, least!);
    if (!Number.isFinite(value)) throw new Invalid("the ratio is too large for a double");
    return { value, best: DISTANCE_RATIOS[`${points.length}x${dimension}`] };
  },
};
