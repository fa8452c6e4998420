import type { RunRecord } from "../../evolution/reader.js";
import { Chart, type ChartOptions, type Key, PALETTE } from "../shared/chart.js";
import { marginLabels, scoreRange, thin } from "../shared/layout.js";
import { loadPlot } from "../shared/lazy.js";
import { emptyChart, identified, marginFor, valueAxis, verticalAxis } from "../shared/marks.js";
import {
  checkRun,
  describePoint,
  isScored,
  measuredBest,
  momentOf,
  recordsOf,
  type RunChartOptions,
  type Scored,
} from "./points.js";
import { count, formatNumber, formatScore, joined, shorten } from "../shared/text.js";

type Measured = Scored & { readonly heldOut: number };

const MAX_MARKED = 800;
const [RECORD, OTHER, BASELINE, EDIT] = ["best in training, in turn", "other program", "baseline", "hand edit"];

/** Held-out scores against training scores. A line that turns down on its way right shows overfitting. */
export function heldOut(run: RunRecord, options: RunChartOptions = {}): Chart {
  checkRun(run, "heldOut");
  const { generation, ...style } = options;
  const title = `Training against held-out in ${shorten(run.taskName, 60)}`;
  const points = run
    .points({ generation })
    .filter(isScored)
    .filter(({ banned, duplicateOf }) => !banned && !duplicateOf);
  const isMeasured = (point: Scored): point is Measured => point.heldOut !== null;
  const measured = points.filter(isMeasured);
  const baselines = run
    .baselines()
    .flatMap(({ name, score, heldOut }) =>
      score === null || typeof heldOut?.score !== "number" ? [] : [{ name, score, heldOut: heldOut.score }],
    );
  if (measured.length + baselines.length === 0)
    return emptyChart(title, joined(momentOf(run, generation), "no program has a held-out score")).with(style);
  const allRecords = recordsOf(points);
  const records = allRecords.filter(isMeasured);
  const isRecord = new Set(records);
  const edits = measured.filter(({ origin }) => origin === "human");
  const others = measured.filter((point) => !isRecord.has(point) && point.origin !== "human");
  const [xRange, yRange] = (["score", "heldOut"] as const).map(
    (field, k) =>
      ([style.x, style.y][k]?.domain ??
        scoreRange(
          [...measured, ...baselines].map((item) => item[field]),
          [],
        )) as [number, number],
  );
  const outside = [...measured, ...baselines].filter(
    ({ score, heldOut }) => score < xRange[0] || heldOut < yRange[0],
  ).length;
  const labels = baselines.map(({ name, heldOut }) => ({
    text: `${shorten(name, 20)} ${formatNumber(heldOut)}`,
    value: heldOut,
  }));
  const fresh = measuredBest(run, generation);
  const best = fresh ? { ...fresh, heldOut: fresh.heldOut?.score ?? null } : allRecords.at(-1);
  const facts = joined(
    momentOf(run, generation),
    `${count(measured.length, "program")} measured`,
    best &&
      `the best has ${formatScore(best)} and ${best.heldOut === null ? "no held-out score" : `${formatNumber(best.heldOut)} held out`}`,
  );

  const Plot = loadPlot();
  const at = { x: "score", y: "heldOut" };
  const marked = (all: readonly Measured[], look: object): ReturnType<typeof Plot.dot> => {
    const some = thin(all, MAX_MARKED);
    return Plot.dot(some, {
      ...at,
      ...look,
      ...identified(some, (point) => `${describePoint(point)} · held out ${formatNumber(point.heldOut)}`),
    });
  };
  const chart: ChartOptions = {
    title,
    subtitle: joined(facts, outside > 0 && `${outside} beyond the edge`),
    marginRight: marginFor(labels),
    x: valueAxis("Training score", xRange),
    ...verticalAxis("Held-out score", yRange),
    color: { domain: [RECORD, OTHER, BASELINE, EDIT], range: [0, 4, 2, 1].map((i) => PALETTE[i]) },
    marks: [
      Plot.ruleY(baselines, {
        y: "heldOut",
        x1: "score",
        x2: xRange[1],
        stroke: () => BASELINE,
        strokeDasharray: "5,3",
      }),
      Plot.dot(baselines, {
        ...at,
        r: 4.5,
        symbol: "square",
        fill: () => BASELINE,
        title: ({ name }) => shorten(name, 80),
      }),
      marked(others, { r: 3, fill: () => OTHER }),
      Plot.line(thin(records, MAX_MARKED), { ...at, z: null, stroke: () => RECORD }),
      marked(records, { r: records.length > 50 ? 2 : 3.5, fill: () => RECORD }),
      marked(edits, { r: 5.5, symbol: "diamond2", fill: () => EDIT }),
      marginLabels(labels),
    ],
  };
  const keys: (Key | false)[] = [
    { label: RECORD, shape: "line" },
    others.length > 0 && { label: OTHER, shape: "dot" },
    baselines.length > 0 && { label: BASELINE, shape: "square" },
    edits.length > 0 && { label: EDIT, shape: "diamond" },
  ];
  return new Chart(chart, keys, facts).with(style);
}
