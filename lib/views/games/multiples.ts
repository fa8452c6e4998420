import { Chart, type ChartOptions, PALETTE } from "../shared/chart.js";
import type { Solved } from "./exploitability.js";
import { thin } from "../shared/layout.js";
import { loadPlot } from "../shared/lazy.js";
import { shorten } from "../shared/text.js";

export interface MultiplesOptions extends ChartOptions {
  /** Panels in a row. Default 4. */
  readonly columns?: number;
  /** A lower exploitability is drawn at this value. Default 1e-16. */
  readonly floor?: number;
}

const PANEL_HEIGHT = 190;

/** Exploitability curves on shared logarithmic axes, with a panel for each `game` and a colour for each `rule`. */
export function multiples(solutions: readonly Solved[], options: MultiplesOptions = {}): Chart {
  const { columns = 4, floor = 1e-16, ...style } = options;
  if (!Array.isArray(solutions) || solutions.length === 0 || !solutions.every((one) => one?.curve?.length)) {
    throw new Error("plot.multiples needs a list of solutions, each with a curve.");
  }
  if (!Number.isInteger(columns) || columns < 1 || !(floor > 0)) {
    throw new Error(`plot.multiples: columns must be a whole number and both it and floor above 0.`);
  }
  const series = solutions.map(({ game, rule = "solution", curve }: Solved) => ({ game, rule, curve: curve! }));
  const games = [...new Set(series.map(({ game }) => game))];
  const rules = [...new Set(series.map(({ rule }) => rule))];
  const panels = games.map((game, k) => ({ game, fx: k % columns, fy: Math.floor(k / columns) }));
  const data = series.flatMap(({ game, rule, curve }, z) => {
    const { fx, fy } = panels[games.indexOf(game)];
    return thin(curve, 200).map((at) => ({ fx, fy, z, rule, x: at.iteration, y: Math.max(at.exploitability, floor) }));
  });
  const [xTicks, yTicks] = [powersAround(data.map(({ x }) => x)), powersAround(data.map(({ y }) => y))];
  const labelled = yTicks.filter((_, k) => k % Math.ceil(yTicks.length / 6) === 0);
  const top = 1.3 * data.reduce((most, { y }) => Math.max(most, y), 10 * yTicks[0]);
  const lastX = data.reduce((most, { x }) => Math.max(most, x), 2);
  const Plot = loadPlot();
  const place = { fx: "fx", fy: "fy" };
  const chart: ChartOptions = {
    title: "Exploitability (lower is better)",
    width: 860,
    height: 120 + PANEL_HEIGHT * Math.ceil(games.length / columns),
    fx: { axis: null, paddingInner: 0.12, paddingOuter: 0 },
    fy: { axis: null, paddingInner: 0.18, paddingOuter: 0, insetTop: 14 },
    x: {
      type: "log",
      label: "Iteration",
      domain: [xTicks[0], lastX],
      ticks: xTicks.filter((x) => x <= lastX),
      tickFormat: ",d",
    },
    y: {
      type: "log",
      label: "Exploitability",
      labelOffset: 52,
      domain: [yTicks[0], top],
      ticks: labelled.filter((y) => y <= top),
      tickFormat: (y: number) => y.toExponential(),
      grid: true,
    },
    color: { domain: rules, range: PALETTE },
    marks: [
      Plot.frame({ strokeOpacity: 0.25 }),
      Plot.text(panels, {
        ...place,
        text: ({ game }) => shorten(game, 28),
        frameAnchor: "top-left",
        dy: -14,
        fontWeight: 600,
      }),
      Plot.line(data, { ...place, x: "x", y: "y", z: "z", stroke: "rule", strokeWidth: 1.6 }),
    ],
  };
  const results = series.map(({ game, rule, curve }) => {
    return `${shorten(game, 100)}, ${shorten(rule, 40)}: ${curve[curve.length - 1].exploitability.toExponential(2)}`;
  });
  const keys = rules.map((label) => ({ label, shape: "line" as const }));
  return new Chart(chart, keys, results.join("\n")).with(style);
}

/** The powers of ten from just below the values to just above them. */
function powersAround(values: readonly number[]): number[] {
  const first = Math.floor(Math.log10(values.reduce((a, b) => Math.min(a, b))));
  const last = Math.max(first + 1, Math.ceil(Math.log10(values.reduce((a, b) => Math.max(a, b)))));
  return Array.from({ length: last - first + 1 }, (_, k) => Number(`1e${first + k}`));
}
