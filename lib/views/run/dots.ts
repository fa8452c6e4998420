import type { DotOptions, Markish } from "@observablehq/plot";
import type { Point } from "../../evolution/history/records.js";
import { loadPlot } from "../shared/lazy.js";
import { identified } from "../shared/marks.js";
import { describePoint } from "./points.js";

/** The most candidates that a chart draws as a cloud of dots. */
export const MAX_DOTS = 2000;

/** A dot for each candidate. */
export function dots<T extends Point>(points: readonly T[], options: DotOptions): Markish {
  return loadPlot().dot(points, { ...options, ...identified(points, describePoint) });
}
