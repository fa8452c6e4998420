import { Chart, type ChartOptions, PALETTE } from "./chart.js";
import { loadPlot } from "./lazy.js";
import { identified } from "./marks.js";
import { shorten } from "./text.js";

export interface Bar {
  /** Written above the bar, where there is room for a sentence. */
  readonly label: string;
  readonly value: number;
  /** The value in words, written after the bar. */
  readonly amount: string;
  /** Bars of one group share a colour. */
  readonly group: string;
  /** A candidate that is an example, and what to say of it. */
  readonly id?: string;
  readonly title: string;
}

const ROW_HEIGHT = 38;
const TOP = 52;

/** Labelled horizontal bars, in the order given. */
export function barChart(title: string, subtitle: string, bars: readonly Bar[], style: ChartOptions): Chart {
  const Plot = loadPlot();
  const y = (_: Bar, i: number): number => i;
  const characters = Math.floor(((style.width ?? 720) - 28) / 6.2);
  const chart: ChartOptions = {
    title,
    subtitle,
    height: TOP + ROW_HEIGHT * bars.length + 8,
    ...{ marginTop: TOP, marginLeft: 14, marginRight: 90, marginBottom: 8 },
    x: { axis: null, domain: [0, Math.max(...bars.map(({ value }) => value)) || 1], clamp: true },
    y: { axis: null, type: "linear", domain: [bars.length, 0] },
    color: { domain: [...new Set(bars.map(({ group }) => group))], range: PALETTE },
    marks: [
      Plot.text(bars, {
        x: 0,
        y: (bar, i) => y(bar, i) + 0.25,
        text: ({ label }) => shorten(label, characters),
        textAnchor: "start",
      }),
      Plot.rect(bars, {
        ...{ x1: 0, x2: "value", y1: (bar, i) => y(bar, i) + 0.5, y2: (bar, i) => y(bar, i) + 0.85, insetRight: -2 },
        fill: "group",
        ...identified(bars, (bar) => bar.title),
      }),
      Plot.text(bars, {
        x: "value",
        y: (bar, i) => y(bar, i) + 0.675,
        text: "amount",
        textAnchor: "start",
        dx: 8,
        fontWeight: 600,
      }),
    ],
  };
  const width = Math.max(...bars.map(({ amount }) => amount.length));
  const lines = bars.map(({ amount, label }) => `${amount.padStart(width)}  ${shorten(label, 140)}`);
  return new Chart(chart, [], [subtitle, ...lines].join("\n")).with(style);
}

/** The items by key, in the order first seen. */
export function groupBy<T>(items: readonly T[], keyOf: (item: T) => string): T[][] {
  const groups = new Map<string, T[]>();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return [...groups.values()];
}
