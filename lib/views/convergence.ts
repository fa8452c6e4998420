import type { AsOf, Point, RunRecord } from "../evolution/records.js";
import { CHARACTER_WIDTH, Chart, type ChartOptions, type Key, PALETTE } from "./chart.js";
import { marginLabels, scoreRange, thin } from "./layout.js";
import { loadPlot } from "./lazy.js";
import { count, formatNumber, shorten } from "./text.js";

export interface ConvergenceOptions extends ChartOptions, AsOf {
  /** What the horizontal axis counts. Default `evaluations`. */
  readonly by?: "evaluations" | "generation";
}

type Scored = Point & { readonly score: number };

const AXES = { evaluations: "Programs evaluated", generation: "Generation" };
const MAX_DOTS = 2000;
const [BEST, CANDIDATE, BASELINE, EDIT] = ["best so far", "candidate", "baseline", "hand edit"];

/** The best score so far, over every candidate's score, with the task's baselines and the hand edits. */
export function convergence(run: RunRecord, options: ConvergenceOptions = {}): Chart {
  const { by = "evaluations", generation, ...style } = options;
  if (typeof run?.points !== "function") throw new Error("plot.convergence needs a run. Is an await missing?");
  if (!Object.hasOwn(AXES, by)) throw new Error(`plot.convergence: by is "${by}"; use evaluations or generation.`);
  const points = run.points({ generation });
  const scored = points.filter((point): point is Scored => point.score !== null);
  const records = recordsOf(scored.filter((point) => !point.banned));
  const baselines = run.baselines().flatMap(({ name, score }) => (score === null ? [] : [{ name, score }]));
  const edits = points.filter((point) => point.origin === "human");
  const [low, high] =
    (style.y?.domain as [number, number] | undefined) ?? scoreRange(scores([...records, ...baselines]), scores(scored));
  const inRange = ({ score }: { score: number | null }): boolean => score !== null && score >= low && score <= high;
  const visible = scored.filter(inRange);
  const end = points.reduce((most, point) => Math.max(most, point[by]), 0);
  const steps = [...thin(records, MAX_DOTS), ...records.slice(-1).map((best) => ({ ...best, [by]: end }))];
  const labels = baselines.map(({ name, score }) => ({
    text: `${shorten(name, 20)} ${formatNumber(score)}${score < low ? " ↓" : score > high ? " ↑" : ""}`,
    value: score,
  }));

  const facts = [
    `Generation ${generation ?? run.generation}`,
    records.length > 0 ? `best ${formatNumber(records[records.length - 1].score)}` : "no score yet",
    count(points.length, "candidate"),
    points.length > scored.length && `${(points.length - scored.length).toLocaleString("en-US")} failed`,
  ].filter(Boolean);
  const remarks = [
    scored.length > visible.length && `${(scored.length - visible.length).toLocaleString("en-US")} off the scale`,
    visible.length > MAX_DOTS && "dots thinned",
  ].filter(Boolean);
  const keys: Key[] = [
    { label: BEST, shape: "line" },
    { label: CANDIDATE, shape: "dot" },
  ];
  if (baselines.length > 0) keys.push({ label: BASELINE, shape: "dashes" });
  if (edits.length > 0) keys.push({ label: EDIT, shape: "diamond" });

  const Plot = loadPlot();
  const at = { x: by, y: "score" };
  const chart: ChartOptions = {
    title: `Evolution of ${shorten(run.summary().task, 60)}`,
    subtitle: [...facts, ...remarks].join(" · "),
    marginRight: 24 + Math.round(CHARACTER_WIDTH * Math.max(0, ...labels.map(({ text }) => text.length))),
    x: {
      label: AXES[by],
      domain: [0, Math.max(end, 1)],
      ticks: Math.min(Math.max(end, 1), 8),
      tickFormat: ",d",
      insetRight: 8,
    },
    y: { label: "Score", domain: [low, high], clamp: true, grid: true, ticks: 6 },
    color: { domain: [BEST, CANDIDATE, BASELINE, EDIT], range: [PALETTE[0], PALETTE[4], PALETTE[2], PALETTE[1]] },
    marks: [
      Plot.dot(thin(visible, MAX_DOTS), { ...at, r: 2, fill: () => CANDIDATE, fillOpacity: 0.45 }),
      Plot.ruleY(baselines.filter(inRange), { y: "score", stroke: () => BASELINE, strokeDasharray: "5,3" }),
      Plot.ruleX(edits, { x: by, stroke: () => EDIT, strokeOpacity: 0.4 }),
      Plot.line(steps, { ...at, z: null, curve: "step-after", stroke: () => BEST, strokeWidth: 2.2 }),
      Plot.dot(edits.filter(inRange), { ...at, r: 5.5, symbol: "diamond2", fill: () => EDIT }),
      marginLabels(labels),
    ],
  };
  const against = baselines.map(({ name, score }) => `${shorten(name, 20)} ${formatNumber(score)}`).join(", ");
  return new Chart(chart, keys, `${facts.join(", ")}.${against && ` Baselines: ${against}.`}`).with(style);
}

function scores(items: readonly { score: number }[]): number[] {
  return items.map(({ score }) => score);
}

/** The candidates that beat all before them. */
function recordsOf(points: readonly Scored[]): Scored[] {
  const records: Scored[] = [];
  for (const point of points) if (point.score > (records.at(-1)?.score ?? -Infinity)) records.push(point);
  return records;
}
