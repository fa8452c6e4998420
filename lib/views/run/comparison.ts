import type { Comparison } from "../../analysis/comparison.js";
import type { Interval } from "../../evolution/program/intervals.js";
import { Chart, type ChartOptions, PALETTE } from "../shared/chart.js";
import { loadPlot } from "../shared/lazy.js";
import { table } from "../shared/table.js";
import { count, escape, printable, shorten } from "../shared/text.js";
import { Html, stack } from "../shared/view.js";

export interface ComparisonOptions extends ChartOptions {
  /** The names of the variants to draw. Each keeps its colour. Default: all. */
  readonly variants?: readonly string[];
}

export function isComparison(value: unknown): value is Comparison {
  const { variants, seeds, conclusion } = (value ?? {}) as Comparison;
  return Array.isArray(variants) && Array.isArray(seeds) && typeof conclusion === "string";
}

/** Each variant's best score so far: the mean over seeds, in its 95% confidence band. */
export function comparison(result: Comparison, options: ComparisonOptions = {}): Chart {
  if (!isComparison(result)) throw new Error("plot.comparison needs the result of compare. Is an await missing?");
  const names = result.variants.map(({ name }) => name);
  const { variants: chosen = names, ...style } = options;
  if (!Array.isArray(chosen) || chosen.length === 0 || chosen.some((name) => !names.includes(name))) {
    throw new Error(`plot.comparison: variants must be a list of some of these: ${names.join(", ")}.`);
  }
  const variants = result.variants.filter(({ name }) => chosen.includes(name));
  const rows = variants.flatMap(({ name, curve }) => curve.map((point) => ({ name, ...point })));
  // No run is ever below its initial program, so the bands are cut off there.
  const low = Math.min(...rows.map(({ mean }) => mean));
  const high = Math.max(...rows.map(({ mean, high }) => high ?? mean));

  const Plot = loadPlot();
  const seeds = result.seeds.length;
  const banded = seeds > 1;
  const chart: ChartOptions = {
    title: `Searches compared on ${shorten(result.task, 60)}`,
    subtitle: banded
      ? `Mean of ${seeds} seeds · bands are 95% Student's t intervals at each count`
      : "One seed, so no bands",
    x: { label: "Candidates", domain: [0, result.candidates], ticks: Math.min(result.candidates, 8), tickFormat: ",d" },
    y: { label: "Best training score", domain: [low, high > low ? high : low + 1], clamp: true, grid: true, ticks: 6 },
    color: { domain: names, range: PALETTE },
    marks: [
      banded
        ? Plot.areaY(rows, { x: "candidates", y1: "low", y2: "high", z: "name", fill: "name", fillOpacity: 0.14 })
        : null,
      Plot.line(rows, { x: "candidates", y: "mean", stroke: "name", strokeWidth: 2.2 }),
    ],
  };
  const ends = variants.map(({ name, score }) => `${shorten(name, 40)} ${formatInterval(score)}`).join(", ");
  const description = `After ${count(result.candidates, "candidate")}, over ${count(seeds, "seed")}: ${ends}.`;
  const keys = variants.map(({ name }) => ({ label: name, shape: "line" as const }));
  return new Chart(chart, keys, description).with(style);
}

/** The final scores and their differences from the first variant, then the conclusion. */
export function comparisonTable({ variants, conclusion }: Comparison): Html {
  const signed = (gap?: (Interval & { verdict: string }) | null): string | null =>
    gap ? `${gap.mean > 0 ? "+" : ""}${formatInterval(gap)}, ${gap.verdict}` : null;
  const rows = variants.map(({ name, score, heldOut, difference }) => ({
    variant: name,
    training: formatInterval(score),
    "training difference": signed(difference?.score),
    "held out": heldOut && formatInterval(heldOut),
    "held-out difference": signed(difference?.heldOut),
  }));
  const text = printable(conclusion);
  return stack(table(rows, { limit: rows.length }), new Html(`<p>${escape(text)}</p>`, text));
}

/** "1.23 ± 0.45": the margin to two digits, and the mean to the same place. */
function formatInterval({ mean, high }: Interval): string {
  const margin = high === null ? 0 : high - mean;
  const places = 1 - Math.floor(Math.log10(margin));
  const write = (value: number): string =>
    places <= 8 && Math.abs(mean) < 1e9 ? value.toFixed(Math.max(0, places)) : String(Number(value.toPrecision(5)));
  return high === null ? write(mean) : `${write(mean)} ± ${write(margin)}`;
}
