import { max, sum } from "./exact.js";
import { agree, Invalid, type Problem, shown, table } from "./problem.js";
import { KISSING } from "./records.js";

/** The directions of the spheres that touch a central one. A coordinate past 2 ** 53 is a bigint. */
export interface Kissing {
  readonly points: readonly (readonly (number | bigint)[])[];
}

export const MAX_DIMENSION = 32;
const MAX_POINTS = 10_000;
const LARGEST = 10n ** 60n;

/**
 * If no two points are nearer to each other than the farthest is to the origin, then all angles between them are at
 * least 60 degrees, and unit spheres in those directions touch a central one without overlapping.
 */
export const kissing: Problem<Kissing> = {
  direction: "max",
  measure: "touching spheres",
  list: "points",
  read(fields) {
    const shape = { least: 1, most: MAX_POINTS, widest: MAX_DIMENSION };
    const points = table(fields.points ?? fields.vectors, "points", shape, coordinate);
    agree(fields, ["dimension"], points[0].length);
    // Some write n for the dimension, and some for the number of points.
    agree(fields, fields.n === points[0].length ? ["count"] : ["count", "n"], points.length);
    return { points };
  },
  check({ points }) {
    const exact = points.map((point) => point.map(BigInt));
    const norms = exact.map((point) => sum(point.map((x) => x * x)));
    if (norms.includes(0n)) throw new Invalid(`point ${norms.indexOf(0n)} is the origin`);
    const longest = max(norms);
    const dimension = points[0].length;
    const rough = Float64Array.from(points.flat(), Number);
    // Rounding errs by far less than this margin, so only the nearer pairs need BigInt.
    const surelyApart = Number(longest) * (1 + 1e-9);
    for (let i = 0; i < points.length; i++) {
      for (let j = 0; j < i; j++) {
        let estimate = 0;
        for (let k = 0; k < dimension; k++) estimate += (rough[i * dimension + k] - rough[j * dimension + k]) ** 2;
        if (estimate > surelyApart) continue;
        const distance = sum(exact[i].map((x, k) => (x - exact[j][k]) ** 2n));
        if (distance >= longest) continue;
        throw new Invalid(
          `points ${j} and ${i} are too close: their squared distance is ${distance}, and the greatest squared norm ${longest}`,
        );
      }
    }
    return { value: points.length, best: KISSING[dimension] };
  },
};

function coordinate(value: unknown, name: string): number | bigint {
  if (typeof value !== "bigint" && !Number.isInteger(value)) {
    throw new Invalid(`${name} is ${shown(value)}, not a whole number; scale the points up and round them`);
  }
  const number = value as number | bigint;
  if (number > LARGEST || number < -LARGEST) throw new Invalid(`${name} is over the limit of 1e60`);
  return number;
}
