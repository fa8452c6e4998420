import type { Markish, ScaleOptions } from "@observablehq/plot";
import type { Point } from "../../evolution/history/records.js";
import type { RunRecord } from "../../evolution/reader.js";
import { Chart, type ChartOptions, type Key, PALETTE } from "../shared/chart.js";
import { marginLabels, scoreRange, thin } from "../shared/layout.js";
import { loadPlot } from "../shared/lazy.js";
import { countAxis, marginFor, valueAxis, verticalAxis } from "../shared/marks.js";
import { dots, MAX_DOTS } from "./dots.js";
import {
  checkRun,
  isRun,
  isScored,
  measuredBest,
  momentOf,
  recordsOf,
  type RunChartOptions,
  type Scored,
  scoresOf,
} from "./points.js";
import { count, formatNumber, formatScore, joined, shorten } from "../shared/text.js";

type Measure = "evaluations" | "generation" | "cost" | "time";

export interface ConvergenceOptions extends Omit<RunChartOptions, "x"> {
  /** What the horizontal axis measures, or Plot's options for it. Default `evaluations`. Cost is in dollars, or else in tokens. */
  readonly x?: Measure | ChartOptions["x"];
}

interface Axis {
  readonly of: (point: Point) => number;
  readonly scale: ScaleOptions;
  readonly remark?: string | false;
}

type Range = [number, number];

const MEASURES: readonly string[] = ["evaluations", "generation", "cost", "time"];
const MAX_MARKED = 300;
const [BEST, CANDIDATE, BASELINE, EDIT, BANNED] = ["best so far", "candidate", "baseline", "hand edit", "banned"];

/**
 * The best score so far, over every candidate's score, with the task's baselines and the hand edits. A record of label
 * to run gives a line for each.
 */
export function convergence(
  runs: RunRecord | Readonly<Record<string, RunRecord>>,
  options: ConvergenceOptions = {},
): Chart {
  const { x, generation, ...rest } = options;
  const [measure, style] = typeof x === "string" ? [x, rest] : ["evaluations" as const, { ...rest, x }];
  if (!MEASURES.includes(measure)) throw new Error(`plot.convergence: x is "${measure}"; use ${MEASURES.join(", ")}.`);
  const range = style.y?.domain as Range | undefined;
  if (isRun(runs)) return oneRun(runs, generation, measure, range).with(style);
  const labelled = Object.entries(runs ?? {});
  for (const run of labelled.length > 0 ? labelled.map(([, each]) => each) : [runs]) checkRun(run, "convergence");
  return sideBySide(labelled, generation, measure, range).with(style);
}

function oneRun(run: RunRecord, generation: number | undefined, measure: Measure, given?: Range): Chart {
  const points = run.points({ generation });
  const axis = axisOf(measure, [points]);
  const scored = points.filter(isScored);
  const records = recordsOf(scored);
  const baselines = baselinesOf(run);
  const range = given ?? scoreRange(scoresOf([...records, ...baselines]), scoresOf(scored));
  const visible = scored.filter(within(range));
  const edits = thin(
    points.filter((point) => point.origin === "human"),
    MAX_MARKED,
  );
  const banned = thin(
    visible.filter((point) => point.banned),
    MAX_MARKED,
  );
  const labels = baselineLabels(baselines, range);
  const facts = [
    momentOf(run, generation),
    records.length > 0 ? `best ${formatScore(measuredBest(run, generation) ?? records.at(-1)!)}` : "no score yet",
    run.isNoisy && "single scores are partly luck",
    count(points.length, "candidate"),
    points.length > scored.length && `${(points.length - scored.length).toLocaleString("en-US")} failed`,
  ].filter(Boolean);
  const keys: (Key | false)[] = [
    { label: BEST, shape: "line" },
    { label: CANDIDATE, shape: "dot" },
    baselines.length > 0 && { label: BASELINE, shape: "dashes" },
    edits.length > 0 && { label: EDIT, shape: "diamond" },
    banned.length > 0 && { label: BANNED, shape: "cross" },
  ];

  const Plot = loadPlot();
  const at = { x: axis.of, y: "score" };
  const chart: ChartOptions = {
    title: `Evolution of ${shorten(run.taskName, 60)}`,
    subtitle: joined(
      ...facts,
      scored.length > visible.length && `${(scored.length - visible.length).toLocaleString("en-US")} off the scale`,
      visible.length > MAX_DOTS && "dots thinned",
      axis.remark,
    ),
    marginRight: marginFor(labels),
    x: axis.scale,
    ...verticalAxis("Score", range),
    color: { domain: [BEST, CANDIDATE, BASELINE, EDIT, BANNED], range: [0, 4, 2, 1, 5].map((i) => PALETTE[i]) },
    marks: [
      dots(thin(visible, MAX_DOTS), {
        ...at,
        r: visible.length > 200 ? 2 : 3,
        fill: () => CANDIDATE,
        fillOpacity: 0.55,
      }),
      Plot.ruleY(baselines.filter(within(range)), { y: "score", stroke: () => BASELINE, strokeDasharray: "5,3" }),
      Plot.ruleX(edits, { x: axis.of, stroke: () => EDIT, strokeOpacity: 0.4 }),
      bestSoFar(points, axis, range, BEST),
      dots(edits.filter(within(range)), { ...at, r: 5.5, symbol: "diamond2", fill: () => EDIT }),
      dots(banned, { ...at, r: 4, symbol: "times", stroke: () => BANNED }),
      marginLabels(labels),
    ],
  };
  const against = baselines.map(({ name, score }) => `${shorten(name, 20)} ${formatNumber(score)}`).join(", ");
  return new Chart(chart, keys, `${facts.join(", ")}.${against && ` Baselines: ${against}.`}`);
}

function sideBySide(
  runs: [string, RunRecord][],
  generation: number | undefined,
  measure: Measure,
  given?: Range,
): Chart {
  const series = runs.map(([label, run]) => {
    // A run that has not come so far is shown whole.
    const upto = generation !== undefined && generation > run.generation ? undefined : generation;
    const points = run.points({ generation: upto });
    const edits = points.filter(({ origin }) => origin === "human");
    return { label, points, records: recordsOf(points), edits, best: measuredBest(run, upto) };
  });
  const axis = axisOf(
    measure,
    series.map(({ points }) => points),
  );
  const tasks = [...new Set(runs.map(([, run]) => run.taskName))];
  const [baselines, ...others] = runs.map(([, run]) => baselinesOf(run));
  const shared = baselines.filter(({ name, score }) =>
    others.every((list) => list.some((other) => other.name === name && other.score === score)),
  );
  const range = given ?? scoreRange(scoresOf([...series.flatMap(({ records }) => records), ...shared]), []);
  const results = series.flatMap(({ label, records, best }) =>
    records.slice(-1).map((top) => ({ text: `${shorten(label, 20)} ${formatScore(best ?? top)}`, value: top.score })),
  );
  const labels = [...results, ...baselineLabels(shared, range)];
  const most = Math.ceil(MAX_MARKED / Math.max(1, series.length / 4));
  const chart: ChartOptions = {
    title: `Evolution of ${shorten(tasks.join(", "), 60)}`,
    subtitle: joined(
      `The best so far in ${count(runs.length, "run")}`,
      generation !== undefined && `up to generation ${generation}`,
      axis.remark,
    ),
    height: Math.max(400, 160 + 18 * labels.length),
    marginRight: marginFor(labels),
    x: axis.scale,
    ...verticalAxis("Score", range),
    color: { domain: series.map(({ label }) => label), range: PALETTE },
    marks: [
      loadPlot().ruleY(shared.filter(within(range)), { y: "score", strokeOpacity: 0.5, strokeDasharray: "5,3" }),
      series.map(({ label, points, edits }) => [
        bestSoFar(points, axis, range, label, most),
        dots(thin(edits.filter(within(range)), most), {
          x: axis.of,
          y: "score",
          r: 5.5,
          symbol: "diamond2",
          fill: () => label,
        }),
      ]),
      marginLabels(labels),
    ],
  };
  const keys: (Key | false)[] = [
    ...series.map(({ label }) => ({ label, shape: "line" as const })),
    shared.length > 0 && { label: BASELINE, shape: "dashes" },
    series.some(({ edits }) => edits.length > 0) && { label: EDIT, shape: "diamond" },
  ];
  return new Chart(chart, keys, `Best: ${results.map(({ text }) => text).join(", ")}.`);
}

/** A line that steps through the records to the run's end, with a dot on each. */
function bestSoFar(points: readonly Point[], axis: Axis, range: Range, label: string, most = MAX_MARKED): Markish {
  const records = recordsOf(points);
  const steps = [
    ...thin(records, 4 * most),
    ...records.slice(-1).map(({ score }): Scored => ({ ...points.at(-1)!, score })),
  ];
  const at = { x: axis.of, y: "score" };
  return [
    loadPlot().line(steps, { ...at, z: null, curve: "step-after", stroke: () => label, strokeWidth: 2.2 }),
    dots(thin(records.filter(within(range)), most), { ...at, r: records.length > 50 ? 2 : 3.2, fill: () => label }),
  ];
}

function axisOf(measure: Measure, runs: readonly (readonly Point[])[]): Axis {
  const ends = runs.flatMap((points) => points.slice(-1));
  const end = (field: "evaluations" | "generation" | "usd" | "tokens" | "seconds"): number =>
    Math.max(0, ...ends.map((point) => point[field]));
  const counted = (field: "evaluations" | "generation" | "tokens", label: string): Axis => ({
    of: (point) => point[field],
    scale: countAxis(label, end(field)),
  });
  const measured = (field: "usd" | "seconds", label: string, unit = 1): Axis => ({
    of: (point) => point[field] / unit,
    scale: { ...valueAxis(label, [0, end(field) / unit || 1]), grid: false, insetLeft: 6, insetRight: 8 },
  });
  if (measure === "evaluations") return counted(measure, "Programs evaluated");
  if (measure === "generation") return counted(measure, "Generation");
  if (measure === "time") {
    const [name, unit] =
      end("seconds") > 7200 ? ["Hours", 3600] : end("seconds") > 180 ? ["Minutes", 60] : ["Seconds", 1];
    return measured("seconds", `${name} at work`, unit);
  }
  // A model of unknown price costs no dollars, and must not look free.
  if (ends.some(({ usd, tokens }) => usd === 0 && tokens > 0))
    return { ...counted("tokens", "Tokens"), remark: "no price known" };
  return { ...measured("usd", "Cost in US dollars"), remark: end("usd") === 0 && "nothing spent" };
}

function within([low, high]: Range): (item: { score: number | null }) => boolean {
  return ({ score }) => score !== null && score >= low && score <= high;
}

function baselinesOf(run: RunRecord): { name: string; score: number }[] {
  return run.baselines().flatMap(({ name, score }) => (score === null ? [] : [{ name, score }]));
}

function baselineLabels(
  baselines: readonly { name: string; score: number }[],
  [low, high]: Range,
): { text: string; value: number }[] {
  return baselines.map(({ name, score }) => ({
    text: `${shorten(name, 20)} ${formatNumber(score)}${score < low ? " ↓" : score > high ? " ↑" : ""}`,
    value: score,
  }));
}
