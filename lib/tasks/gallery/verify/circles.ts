import { ratio, scale, sum } from "./exact.js";
import { agree, type Fields, finite, Invalid, list, type Problem, table } from "./problem.js";
import { CIRCLES } from "./records.js";

/** Circles in the unit square, each as [x, y, radius]. */
export interface Circles {
  readonly circles: readonly (readonly number[])[];
}

export const MAX_CIRCLES = 1000;
/** Radii are shrunk by 2 ** -bits, for the first of these that is enough. */
const SHRINK_BITS = [60, 58, 56, 55, 54, 53, 52, 50, 48];

export const circles: Problem<Circles> = {
  direction: "max",
  measure: "sum of radii",
  list: "circles",
  claims: ["sum", "sumradii", "sumofradii", "reportedsum"],
  read(fields) {
    const rows = table(
      fields.circles ?? joinRadii(fields),
      "circles",
      { least: 1, most: MAX_CIRCLES, width: 3 },
      finite,
    );
    agree(fields, ["n", "count"], rows.length);
    return { circles: rows };
  },
  check({ circles }) {
    const negative = circles.findIndex(([, , r]) => r < 0);
    if (negative >= 0) throw new Invalid(`circle ${negative} has a negative radius, ${circles[negative][2]}`);
    const best = CIRCLES[circles.length];
    const fault = faultInDoubles(circles);
    // Rounding can invent a fault as well as hide one, so only a large one settles the matter.
    if (fault && fault.by > 1e-12) throw new Invalid(fault.reason);
    const { values, one } = scale(circles.flat(), SHRINK_BITS[0]);
    const [xs, ys, radii] = [0, 1, 2].map((k) => values.filter((_, i) => i % 3 === k));
    const close = closePairs(circles);
    const fits = (r: readonly bigint[]): boolean =>
      r.every((_, i) => r[i] <= xs[i] && r[i] <= ys[i] && xs[i] + r[i] <= one && ys[i] + r[i] <= one) &&
      close.every(([i, j]) => (xs[i] - xs[j]) ** 2n + (ys[i] - ys[j]) ** 2n >= (r[i] + r[j]) ** 2n);
    if (fits(radii)) return { value: ratio(sum(radii), one), best };
    if (fault) throw new Invalid(fault.reason);
    for (const bits of SHRINK_BITS) {
      const cut = one >> BigInt(bits);
      const shrunk = radii.map((r) => (r > cut ? r - cut : 0n));
      if (!fits(shrunk)) continue;
      const repair = `with each radius shrunk by ${(2 ** -bits).toExponential(1)}`;
      return { value: ratio(sum(shrunk), one), repair, best };
    }
    throw new Invalid("the circles overlap or leave the square by less than floating point can show");
  },
};

/** The layout of OpenEvolve and ShinkaEvolve. */
function joinRadii(fields: Fields): unknown[][] | undefined {
  const given = fields.centers ?? fields.centres;
  if (given === undefined) return undefined;
  const centres = table(given, "centers", { least: 1, most: MAX_CIRCLES, width: 2 }, finite);
  const radii = list(fields.radii, "radii", centres.length, centres.length);
  return centres.map((centre, i) => [...centre, finite(radii[i], `radii[${i}]`)]);
}

function overlap([x, y, r]: readonly number[], [u, v, s]: readonly number[]): number {
  return r + s - Math.sqrt((x - u) * (x - u) + (y - v) * (y - v));
}

/** The largest breach of the rules, as a checker in floating point finds it. */
function faultInDoubles(circles: Circles["circles"]): { by: number; reason: string } | undefined {
  let worst = { by: 0, what: "" };
  for (const [i, [x, y, r]] of circles.entries()) {
    const outside = Math.max(r - x, r - y, x + r - 1, y + r - 1);
    if (outside > worst.by) worst = { by: outside, what: `circle ${i} leaves the square` };
    for (let j = 0; j < i; j++) {
      const by = overlap(circles[j], circles[i]);
      if (by > worst.by) worst = { by, what: `circles ${j} and ${i} overlap` };
    }
  }
  return worst.by > 0 ? { by: worst.by, reason: `${worst.what} by ${worst.by.toExponential(1)}` } : undefined;
}

/** Inside the square, rounding errs by under 1e-15, so the other pairs are surely apart. */
function closePairs(circles: Circles["circles"]): [number, number][] {
  const pairs: [number, number][] = [];
  for (let i = 0; i < circles.length; i++) {
    for (let j = 0; j < i; j++) if (overlap(circles[j], circles[i]) > -1e-13) pairs.push([j, i]);
  }
  return pairs;
}
