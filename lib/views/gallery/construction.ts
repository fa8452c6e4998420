import type { ProblemName } from "../../tasks/gallery/verify/names.js";
import type { Verification } from "../../tasks/gallery/verify/verify.js";
import { Chart, type ChartOptions } from "../shared/chart.js";
import { joined } from "../shared/text.js";
import { bins, schedule } from "./packings.js";
import type { Picture } from "./picture.js";
import { angles, circles, distances, triangles } from "./shapes.js";
import { capGrid, factors, network, steps } from "./tables.js";

const PICTURES: { [Name in ProblemName]: (construction: never) => Picture } = {
  circles,
  matmul: factors,
  kissing: angles,
  capset: capGrid,
  "heilbronn-triangle": (points) => triangles(points, false),
  "heilbronn-convex": (points) => triangles(points, true),
  ratio: distances,
  "autocorr-c1": (heights) => steps(heights, "First autocorrelation inequality"),
  "autocorr-c2": (heights) => steps(heights, "Second autocorrelation inequality"),
  "autocorr-c3": (heights) => steps(heights, "Third autocorrelation inequality"),
  "autocorr-c3-abs": (heights) => steps(heights, "Third autocorrelation inequality, absolute form"),
  erdos: (heights) => steps(heights, "Erdős's minimum overlap"),
  sorting: network,
  binpack: bins,
  scheduling: schedule,
};

/** A construction in its standard layout, under what its verifier said of it. */
export function drawConstruction(verification: Verification, construction: object, style: ChartOptions): Chart {
  const { problem, valid, value, measure, exact, reason, best } = verification;
  const { keys = [], ...picture } = PICTURES[problem as ProblemName](construction as never);
  const digits = (number: number): number => Number(number.toPrecision(8));
  const subtitle = valid
    ? joined(
        `${measure}: ${digits(value!)}`,
        !exact && "in floating point only",
        best && `best known ${digits(best.value)}`,
      )
    : `Invalid: ${reason}`;
  return new Chart({ ...picture, subtitle }, keys, subtitle).with(style);
}
