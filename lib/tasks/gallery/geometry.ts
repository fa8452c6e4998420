import { z } from "zod";
import { parseOptions } from "../../base/options.js";
import type { Task } from "../../evolution/task/task.js";
import { type SearchOptions, searchOptions, searchTask } from "./search.js";
import { type Circles, MAX_CIRCLES } from "./verify/circles.js";
import { MAX_POINTS, type Points } from "./verify/heilbronn.js";
import { type Kissing, MAX_DIMENSION } from "./verify/kissing.js";
import { Invalid, list } from "./verify/problem.js";
import { RATIO_LIMITS } from "./verify/ratio.js";
import { CIRCLES, DISTANCE_RATIOS, HEILBRONN_CONVEX, HEILBRONN_TRIANGLE, KISSING } from "./verify/records.js";

const SOLVE =
  '"./constrained.js" has solve(model, x, { stiffness, tolerance, cutoff }), a local optimiser under inequalities ' +
  "that takes some milliseconds";

interface MethodOption {
  /** The starting program: a `plain` search (default), or the `optimiser` with shakes that `findRecord` runs. */
  readonly method?: "plain" | "optimiser";
}

const methodOption = { method: z.enum(["plain", "optimiser"]).optional() };

export interface CirclesOptions extends SearchOptions, MethodOption {
  /** The number of circles. Default 26. */
  readonly n?: number;
}

/** The task of packing circles into the unit square, for the largest sum of radii. The default is 2,000 steps, or 100 of the optimiser. */
export function circles(options: CirclesOptions = {}): Task {
  const schema = z.strictObject({ n: z.int().min(1).max(MAX_CIRCLES).default(26), ...methodOption, ...searchOptions });
  const given = parseOptions(schema, options, "tasks.circles");
  const { n } = given;
  const plain = given.method !== "optimiser";
  return searchTask<Circles>(
    {
      name: "circles",
      problem: "circles",
      goal: `Place ${n} circles in the unit square, with no overlap at all, and return { circles: [[x, y, radius], …] }.`,
      best: CIRCLES[n],
      programs: [plain ? "circles" : "circles-optimiser", "packing", "lbfgs", "constrained", "circles-model"],
      blocks: `${SOLVE}, and "./circles-model.js" has the model, packing. Afterwards fit, of "./packing.js", makes x valid.`,
      defaultSteps: plain ? 2000 : 100,
      slowness: (n / (plain ? 100 : 32)) ** 2,
      setup: { n },
      accept: ({ circles }) => list(circles, "circles", n, n),
    },
    given,
  );
}

export interface HeilbronnOptions extends SearchOptions, MethodOption {
  /** The container: an equilateral `triangle` (default), or the points' own `convex` hull. */
  readonly variant?: "triangle" | "convex";
  /** The number of points. Default 11 in the triangle, and otherwise 13. */
  readonly n?: number;
}

/** The task of placing points so that no three make a small triangle. The default is 30,000 steps, or 300 of the optimiser. */
export function heilbronn(options: HeilbronnOptions = {}): Task {
  const schema = z.strictObject({
    variant: z.enum(["triangle", "convex"]).default("triangle"),
    n: z.int().min(3).max(MAX_POINTS).optional(),
    ...methodOption,
    ...searchOptions,
  });
  const given = parseOptions(schema, options, "tasks.heilbronn");
  const convex = given.variant === "convex";
  const { n = convex ? 13 : 11 } = given;
  const plain = given.method !== "optimiser";
  return searchTask<Points>(
    {
      name: "heilbronn",
      problem: `heilbronn-${given.variant}`,
      goal:
        `Place ${n} points ${convex ? "in the plane" : "in the triangle (0, 0), (1, 0), (1/2, √3/2)"} so that no ` +
        "three of them make a small triangle, and return { points: [[x, y], …] }.",
      best: (convex ? HEILBRONN_CONVEX : HEILBRONN_TRIANGLE)[n],
      programs: [plain ? "heilbronn" : "heilbronn-optimiser", "areas", "lbfgs", "constrained", "heilbronn-model"],
      blocks: `${SOLVE}, and "./heilbronn-model.js" has the model, triangles(convex).`,
      defaultSteps: plain ? 30_000 : 300,
      slowness: (n / (plain ? 20 : 13)) ** 3,
      setup: { n, convex },
      accept: ({ points }) => list(points, "points", n, n),
    },
    { ...given, n },
  );
}

export interface RatioOptions extends SearchOptions {
  /** Default 2. */
  readonly dimension?: number;
  /** The number of points. Default 16 in the plane, and otherwise 14. */
  readonly n?: number;
}

/** The task of placing points so that their largest distance is small beside their least. The default is 50 steps. */
export function ratio(options: RatioOptions = {}): Task {
  const schema = z.strictObject({
    dimension: z.int().min(1).max(RATIO_LIMITS.dimension).default(2),
    n: z.int().min(2).max(RATIO_LIMITS.points).optional(),
    ...searchOptions,
  });
  const given = parseOptions(schema, options, "tasks.ratio");
  const { dimension, n = dimension === 2 ? 16 : 14 } = given;
  return searchTask<Points>(
    {
      name: "ratio",
      problem: "ratio",
      goal:
        `Place ${n} points in ${dimension} dimensions so that the largest distance between two is small beside the ` +
        "least, and return { points: [[…], …] }.",
      best: DISTANCE_RATIOS[`${n}x${dimension}`],
      programs: ["ratio", "lbfgs", "constrained", "ratio-model"],
      blocks: `${SOLVE}, and "./ratio-model.js" has the model, spread(dimension).`,
      defaultSteps: 50,
      slowness: (n * n * dimension) / 1000,
      setup: { n, dimension },
      accept({ points }) {
        list(points, "points", n, n);
        list(points[0], "points[0]", dimension, dimension);
      },
    },
    { ...given, n },
  );
}

export interface KissingOptions extends SearchOptions {
  /** Default 11. */
  readonly dimension?: number;
}

/** The task of touching one sphere with as many equal ones as possible. The default is 20,000 steps. */
export function kissing(options: KissingOptions = {}): Task {
  const schema = z.strictObject({ dimension: z.int().min(1).max(MAX_DIMENSION).default(11), ...searchOptions });
  const given = parseOptions(schema, options, "tasks.kissing");
  const { dimension } = given;
  return searchTask<Kissing>(
    {
      name: "kissing",
      problem: "kissing",
      goal:
        `Find many nonzero vectors of ${dimension} whole numbers, such that no two are closer to each other than the ` +
        "longest is to the origin, and return { points: [[…], …] }. They give a lower bound on the kissing number.",
      best: KISSING[dimension],
      programs: ["kissing"],
      defaultSteps: 20_000,
      slowness: (dimension / 12) ** 2,
      setup: { dimension },
      accept({ points }) {
        list(points[0], "points[0]", dimension, dimension);
        if (points.flat().some((x) => typeof x === "bigint"))
          throw new Invalid("coordinates must be numbers, not bigints");
      },
    },
    given,
  );
}
