import type { RenderFunction, ScaleOptions } from "@observablehq/plot";
import type { Feature } from "../../evolution/program/features.js";
import type { RunRecord } from "../../evolution/reader.js";
import { Chart, type ChartOptions } from "../shared/chart.js";
import { loadPlot } from "../shared/lazy.js";
import { identified } from "../shared/marks.js";
import { checkRun, momentOf, type RunChartOptions, scoresOf, topOf } from "./points.js";
import { count, formatNumber, joined, shorten } from "../shared/text.js";

export interface GridOptions extends RunChartOptions {
  /** One island's grid. Default: each cell's best over all islands. */
  readonly island?: number;
  /** The one or two features to draw, across and up. Default: the run's first two. */
  readonly features?: readonly string[];
}

interface Cell {
  readonly id: string;
  readonly score: number;
  readonly island: number;
  readonly x: number;
  readonly y: number;
}

const CLASSES = 6;
/** A finer grid is drawn with neighbouring bins joined. */
const MAX_BINS = 50;

/** The MAP-Elites grid: each cell's best program, coloured by its score. */
export function grid(run: RunRecord, options: GridOptions = {}): Chart {
  checkRun(run, "grid");
  const { features } = run.settings;
  const all = features.map(({ name }) => name);
  const { generation, island, features: names = all.slice(0, 2), ...style } = options;
  const islands = run.islands({ generation });
  if (island !== undefined && !islands[island])
    throw new Error(`plot.grid: island must be 0 to ${islands.length - 1}, not ${island}.`);
  if (!Array.isArray(names) || names.length > 2 || names.some((name) => !all.includes(name))) {
    throw new Error(`plot.grid: features must list one or two of ${all.join(", ")}.`);
  }
  const [across, up] = [0, 1].map((k) => sideOf(features, all.indexOf(names[k])));
  const elites = islands
    .flatMap((each, i) =>
      island === undefined || island === i ? each.elites.map((elite) => ({ ...elite, island: i })) : [],
    )
    .sort((a, b) => b.score - a.score);
  const occupied = new Map<string, Cell>();
  for (const { cell, ...elite } of elites) {
    const [x, y] = [across.place(cell), up.place(cell)];
    if (!occupied.has(`${x},${y}`)) occupied.set(`${x},${y}`, { ...elite, x, y });
  }
  const cells = [...occupied.values()];
  const classes = classesOf(scoresOf(cells));
  const classOf = ({ score }: Cell): string => classes.findLast(({ least }) => score >= least)!.label;
  const title = ({ id, score, island, x, y }: Cell): string =>
    joined(id, formatNumber(score), `island ${island}`, across.describe(x), up.describe(y));
  const hidden = all.filter((name) => !names.includes(name));
  const facts = joined(
    momentOf(run, generation),
    `${cells.length} of ${count(across.bins * up.bins, "cell")}`,
    cells.length > 0 && `${topOf(run)} ${formatNumber(cells[0].score)}, outlined`,
    island === undefined ? islands.length > 1 && `the best of ${islands.length} islands` : `island ${island}`,
    hidden.length > 0 && `any ${hidden.join(", ")}`,
  );

  const Plot = loadPlot();
  const height = style.height ?? 130 + Math.min(320, 60 * up.bins);
  const roomy = ((style.width ?? 720) - 90) / across.bins >= 52 && (height - 130) / up.bins >= 16;
  const box = { x1: "x", x2: ({ x }: Cell) => x + 1, y1: "y", y2: ({ y }: Cell) => y + 1 };
  const centre = { x: ({ x }: Cell) => x + 0.5, y: ({ y }: Cell) => y + 0.5 };
  const edges = (bins: number): number[] => Array.from({ length: bins + 1 }, (_, i) => i);
  const chart: ChartOptions = {
    title: `Elites of ${shorten(run.taskName, 60)}`,
    subtitle: facts,
    height,
    x: across.scale,
    y: up.scale,
    color: { type: "ordinal", domain: classes.map(({ label }) => label), scheme: "viridis" },
    marks: [
      Plot.ruleX(edges(across.bins), { strokeOpacity: 0.15 }),
      Plot.ruleY(edges(up.bins), { strokeOpacity: 0.15 }),
      Plot.rect(cells, { ...box, inset: 1, fill: classOf, ...identified(cells, title) }),
      Plot.rect(cells.slice(0, 1), {
        ...box,
        fill: "none",
        stroke: "currentColor",
        strokeWidth: 2.5,
        pointerEvents: "none",
      }),
      Plot.text(roomy ? cells : [], {
        ...centre,
        text: ({ score }) => brief(score),
        fill: classOf,
        fontSize: 11,
        pointerEvents: "none",
        render: contrasting,
      }),
    ],
  };
  return new Chart(
    chart,
    classes.map(({ label }) => ({ label, shape: "square" })),
    facts,
  ).with(style);
}

/** One axis. It counts bins, and its ticks name the feature's values at their edges. Without a feature it has one bin. */
function sideOf(
  features: readonly Feature[],
  index: number,
): { bins: number; scale: ScaleOptions; place(cell: readonly number[]): number; describe(bin: number): string } {
  if (index < 0) return { bins: 1, scale: { domain: [0, 1], axis: null }, place: () => 0, describe: () => "" };
  const { name, min, max, bins: own = 8, log } = features[index];
  const merged = Math.ceil(own / MAX_BINS);
  const bins = Math.ceil(own / merged);
  const digits = 3 + Math.max(0, Math.floor(Math.log10(Math.max(Math.abs(min), Math.abs(max)) / (max - min))));
  const edge = (bin: number): string => {
    const share = Math.min(1, (bin * merged) / own);
    return brief(log ? min * (max / min) ** share : min * (1 - share) + max * share, digits);
  };
  const ticks = Array.from({ length: bins + 1 }, (_, i) => i).filter((i) => i % Math.ceil(bins / 12) === 0);
  return {
    bins,
    scale: { type: "linear", label: shorten(name, 40), domain: [0, bins], ticks, tickFormat: edge },
    place: (cell) => Math.floor(cell[index] / merged),
    describe(bin) {
      const [from, to] = [bin > 0 && `from ${edge(bin)}`, bin < bins - 1 && `under ${edge(bin + 1)}`];
      return `${shorten(name, 20)} ${[from, to].filter(Boolean).join(", ") || "of any value"}`;
    },
  };
}

/** Classes with about as many cells each, so that one terrible score does not give all others the same colour. */
function classesOf(scores: readonly number[]): { least: number; label: string }[] {
  const distinct = [...new Set(scores)].sort((a, b) => a - b);
  const size = Math.min(CLASSES, distinct.length);
  const bounds = Array.from({ length: size }, (_, i) => distinct[Math.floor((i * distinct.length) / size)]);
  let digits = 4;
  while (new Set(bounds.map((least) => brief(least, digits))).size < size) digits++;
  return bounds.map((least) => ({ least, label: `${size < distinct.length ? "≥ " : ""}${brief(least, digits)}` }));
}

function brief(value: number, digits = 4): string {
  const rounded = Number(value.toPrecision(Math.min(digits, 17)));
  const size = Math.abs(rounded);
  return size !== 0 && (size < 1e-3 || size >= 1e6) ? rounded.toExponential().replace("+", "") : String(rounded);
}

/** Turns each text's colour, which is that of its cell, into black or white, whichever shows on it. */
const contrasting: RenderFunction = (index, scales, values, dimensions, context, next) => {
  const group = next!(index, scales, values, dimensions, context);
  for (const text of Array.from(group?.children ?? [])) {
    const colour = text.getAttribute("fill") ?? "";
    const channels = /^#\w{6}$/.test(colour)
      ? colour.match(/\w\w/g)!.map((pair) => parseInt(pair, 16))
      : colour.match(/\d+/g);
    const [red, green, blue] = (channels ?? []).map((channel) => (Number(channel) / 255) ** 2.2);
    text.setAttribute("fill", 0.2126 * red + 0.7152 * green + 0.0722 * blue < 0.18 ? "#ffffff" : "#000000");
  }
  return group;
};
