import type { Point } from "../../evolution/history/records.js";
import type { RunRecord } from "../../evolution/reader.js";
import { Chart, type ChartOptions, PALETTE } from "../shared/chart.js";
import { scoreRange, thin } from "../shared/layout.js";
import { loadPlot } from "../shared/lazy.js";
import { identified, valueAxis, verticalAxis } from "../shared/marks.js";
import { dots, MAX_DOTS } from "./dots.js";
import { checkRun, describePoint, isScored, momentOf, type RunChartOptions } from "./points.js";
import { count, formatNumber, joined, shorten } from "../shared/text.js";

export interface ParetoOptions extends RunChartOptions {
  /** As in `run.pareto`. The first is drawn up, the second across. Default: the run's, or else score and shortness. */
  readonly objectives?: readonly string[];
}

const MAX_FRONT = 500;
const [FRONT, BEATEN] = ["on the front", "beaten or equalled"];

/** The programs that no other beats on every objective, among the rest. */
export function pareto(run: RunRecord, options: ParetoOptions = {}): Chart {
  checkRun(run, "pareto");
  const { generation, objectives: given = run.settings.objectives, ...style } = options;
  if (!Array.isArray(given)) throw new Error('plot.pareto: objectives must be a list, such as ["score", "-size"].');
  const objectives = given.length > 1 ? given : [given[0] ?? "score", /^-?size$/.test(given[0]) ? "score" : "-size"];
  const ids = new Set(run.pareto({ objectives, generation }).map(({ id }) => id));
  const [up, across] = objectives.map(measureOf);
  const points = run
    .points({ generation })
    .filter(
      (point) =>
        isScored(point) &&
        !point.banned &&
        !point.duplicateOf &&
        Number.isFinite(up.of(point)) &&
        Number.isFinite(across.of(point)),
    );
  const front = points.filter(({ id }) => ids.has(id)).sort((a, b) => up.sign * (up.of(a) - up.of(b)));
  const [xRange, yRange] = [across, up].map(({ of, sign }, k) => {
    const [low, high] = scoreRange(
      front.map((point) => sign * of(point)),
      points.map((point) => sign * of(point)),
    );
    return ([style.x, style.y][k]?.domain ?? (sign > 0 ? [low, high] : [-high, -low])) as [number, number];
  });
  const inside = (point: Point): boolean =>
    across.of(point) >= xRange[0] &&
    across.of(point) <= xRange[1] &&
    up.of(point) >= yRange[0] &&
    up.of(point) <= yRange[1];
  const beaten = points.filter((point) => !ids.has(point.id) && inside(point));
  const marked = thin(front.filter(inside), MAX_FRONT);
  const outside = points.filter((point) => !inside(point)).length;
  const facts = joined(
    momentOf(run, generation),
    `${ids.size.toLocaleString("en-US")} of ${count(points.length, "program")} on the front`,
    objectives.length > 2 && `2 of ${objectives.length} objectives`,
  );
  const title = (point: Point): string =>
    joined(
      describePoint(point),
      ...[up, across].map(({ name, of }) => name !== "score" && `${name} ${formatNumber(of(point))}`),
    );

  const Plot = loadPlot();
  const at = { x: across.of, y: up.of };
  const chart: ChartOptions = {
    title: `Pareto front of ${shorten(run.taskName, 60)}`,
    subtitle: joined(
      facts,
      outside > 0 && `${outside.toLocaleString("en-US")} off the scale`,
      (beaten.length > MAX_DOTS || front.length > MAX_FRONT) && "dots thinned",
    ),
    x: valueAxis(across.label, xRange),
    ...verticalAxis(up.label, yRange),
    color: { domain: [FRONT, BEATEN], range: [PALETTE[0], PALETTE[4]] },
    marks: [
      dots(thin(beaten, MAX_DOTS), { ...at, r: beaten.length > 200 ? 2 : 3, fill: () => BEATEN, fillOpacity: 0.55 }),
      // Seen along two of more objectives, the front is no staircase.
      Plot.line(objectives.length === 2 ? thin(front, MAX_FRONT) : [], {
        ...at,
        z: null,
        curve: "step-after",
        stroke: () => FRONT,
      }),
      Plot.dot(marked, { ...at, r: 4.5, symbol: "square", fill: () => FRONT, ...identified(marked, title) }),
    ],
  };
  return new Chart(
    chart,
    [
      { label: FRONT, shape: "square" },
      { label: BEATEN, shape: "dot" },
    ],
    facts,
  ).with(style);
}

function measureOf(objective: string): { name: string; label: string; sign: number; of: (point: Point) => number } {
  const name = objective.replace(/^-/, "");
  const sign = name === objective ? 1 : -1;
  return {
    name: shorten(name, 30),
    label: `${shorten(name, 30)} (${sign > 0 ? "higher" : "lower"} is better)`,
    sign,
    of: (point) => point.metrics[name] ?? (name === "score" || name === "size" ? point[name] : NaN),
  };
}
