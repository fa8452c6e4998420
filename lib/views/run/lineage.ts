import type { Point } from "../../evolution/history/records.js";
import type { RunRecord } from "../../evolution/reader.js";
import { Chart, type ChartOptions, type Key, PALETTE } from "../shared/chart.js";
import { marginLabels, scoreRange, thin } from "../shared/layout.js";
import { loadPlot } from "../shared/lazy.js";
import { countAxis, marginFor, verticalAxis } from "../shared/marks.js";
import { dots } from "./dots.js";
import { checkRun, isScored, type RunChartOptions, scoresOf, subjectOf } from "./points.js";
import { count, formatScore, joined, shorten } from "../shared/text.js";

export interface LineageOptions extends RunChartOptions {
  /** The candidate whose ancestors are drawn. Default: the best. */
  readonly id?: string;
}

/** The most that are drawn of the line, of its donors, and of the other ancestors. */
const MAX_NODES = 500;
const [LINE, EDIT, DONOR, OTHER, FAILED] = ["line of descent", "hand edit", "donor", "donor's ancestor", "failed"];

/** A candidate's ancestry by generation and score: its line of first parents, and the programs that gave it material. */
export function lineage(run: RunRecord, options: LineageOptions = {}): Chart {
  checkRun(run, "lineage");
  const { generation, id, ...style } = options;
  const points = run.points({ generation });
  const subject = subjectOf(run, id ?? (run.isNoisy ? undefined : bestOf(points)?.id), { generation });
  const byId = new Map(points.map((point) => [point.id, point]));
  const parentsOf = (point: Point): Point[] => point.parents.map((parent) => byId.get(parent)!);

  const whole = [byId.get(subject.id)!];
  while (whole.at(-1)!.parents.length > 0) whole.push(parentsOf(whole.at(-1)!)[0]);
  const onLine = new Set(whole.reverse());
  const gifts = whole.flatMap((to) =>
    parentsOf(to)
      .slice(1)
      .map((from) => ({ from, to })),
  );
  const donors = new Set(gifts.map(({ from }) => from).filter((point) => !onLine.has(point)));
  // A set's loop also visits what is added during it, so this goes back breadth first.
  const beyond = new Set(donors);
  for (const point of beyond) for (const parent of parentsOf(point)) if (!onLine.has(parent)) beyond.add(parent);

  const line = thin(whole, MAX_NODES);
  const drawnGifts = thin(gifts, MAX_NODES);
  const drawnDonors = [...new Set(drawnGifts.map(({ from }) => from))].filter((point) => donors.has(point));
  const others = [...beyond].slice(donors.size, donors.size + MAX_NODES);
  const drawn = new Set([...line, ...drawnDonors, ...others]);
  const descents = [...drawnDonors, ...others].flatMap((to) =>
    parentsOf(to)
      .filter((from) => drawn.has(from))
      .slice(0, 2)
      .map((from) => ({ from, to })),
  );
  const edits = thin(
    whole.filter(({ origin }) => origin === "human"),
    MAX_NODES,
  );
  const failed = line.filter((point) => !isScored(point));
  const range =
    (style.y?.domain as [number, number] | undefined) ??
    scoreRange(scoresOf([...whole, ...donors].filter(isScored)), scoresOf(others.filter(isScored)));
  const y = ({ score }: Point): number => score ?? range[0];
  const result = subject.score === null ? subject.status : formatScore(subject);
  const labels = [{ text: `${subject.id} ${shorten(result, 20)}`, value: y(whole.at(-1)!) }];
  const facts = joined(
    count(whole.length - 1, "step"),
    edits.length > 0 && count(edits.length, "hand edit"),
    donors.size > 0 && count(donors.size, "donor"),
    `${count(whole.length - 1 + beyond.size, "ancestor")} in all`,
    drawn.size < whole.length + beyond.size && `${(drawn.size - 1).toLocaleString("en-US")} drawn`,
  );

  const Plot = loadPlot();
  const at = { x: "generation", y };
  type Edge = { from: Point; to: Point };
  const ends = {
    x1: ({ from }: Edge) => from.generation,
    y1: ({ from }: Edge) => y(from),
    x2: ({ to }: Edge) => to.generation,
    y2: ({ to }: Edge) => y(to),
  };
  const r = whole.length > 60 ? 2.5 : 4;
  const chart: ChartOptions = {
    title: `Ancestry of ${subject.id}`,
    subtitle: facts,
    marginRight: marginFor(labels),
    x: countAxis("Generation", subject.generation),
    ...verticalAxis("Score", range),
    color: { domain: [LINE, EDIT, DONOR, OTHER, FAILED], range: [0, 1, 2, 4, 5].map((i) => PALETTE[i]) },
    marks: [
      Plot.link(descents, { ...ends, stroke: () => OTHER, strokeOpacity: 0.35, strokeWidth: 0.8 }),
      dots(others, { ...at, r: 2, fill: () => OTHER }),
      Plot.link(drawnGifts, { ...ends, stroke: () => DONOR, strokeDasharray: "4,3", strokeWidth: 1.2 }),
      dots(drawnDonors, { ...at, r, stroke: () => DONOR, fill: () => DONOR, fillOpacity: 0 }),
      Plot.line(line, { ...at, z: null, stroke: () => LINE, strokeWidth: 2 }),
      dots(line.filter(isScored), { ...at, r, fill: () => LINE }),
      dots(edits, { ...at, r: 6.5, symbol: "diamond2", fill: () => EDIT }),
      dots(failed, { ...at, r: 5, symbol: "times", stroke: () => FAILED, strokeWidth: 2 }),
      marginLabels(labels),
    ],
  };
  const keys: (Key | false)[] = [
    { label: LINE, shape: "line" },
    edits.length > 0 && { label: EDIT, shape: "diamond" },
    gifts.length > 0 && { label: DONOR, shape: "ring" },
    others.length > 0 && { label: OTHER, shape: "dot" },
    failed.length > 0 && { label: FAILED, shape: "cross" },
  ];
  return new Chart(chart, keys, joined(result, facts)).with(style);
}

/** As `run.best`, which would read a long history a second time. */
function bestOf(points: readonly Point[]): Point | undefined {
  const eligible = points.filter(isScored).filter(({ banned, duplicateOf }) => !banned && !duplicateOf);
  return eligible.reduce(
    (best, point) => ((point.score - best.score || best.size - point.size) > 0 ? point : best),
    eligible[0],
  );
}
