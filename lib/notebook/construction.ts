import { bestFit, type BinPacking } from "../tasks/gallery/verify/binpack.js";
import { outline, type Points } from "../tasks/gallery/verify/heilbronn.js";
import { examine } from "../tasks/gallery/verify/verify.js";
import type { Chart, ChartOptions } from "../views/shared/chart.js";
import { drawConstruction } from "../views/gallery/construction.js";

/** A picture of a construction, with what `verify` says of it. One that breaks a rule is drawn too, with the reason. */
export function construction(problem: string, given: unknown, style: ChartOptions = {}): Chart {
  const { verification, construction: read } = examine(problem, given);
  if (!read) throw new Error(`plot.construction: ${verification.reason}.`);
  return drawConstruction(verification, { ...read, ...derived(verification.problem, read) }, style);
}

/** What a picture shows besides the construction itself. */
function derived(problem: string, read: object): object {
  if (problem.startsWith("heilbronn")) return outline(read as Points);
  if (problem !== "binpack") return {};
  return { instances: (read as BinPacking).instances.map((each) => ({ ...each, bins: each.bins ?? bestFit(each) })) };
}
