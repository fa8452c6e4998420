import type { Point } from "../../evolution/history/records.js";
import type { RunRecord } from "../../evolution/reader.js";
import { Chart, type ChartOptions, type Key, PALETTE } from "../shared/chart.js";
import { marginLabels, scoreRange, thin } from "../shared/layout.js";
import { loadPlot } from "../shared/lazy.js";
import { countAxis, marginFor, verticalAxis } from "../shared/marks.js";
import { dots } from "./dots.js";
import { checkRun, momentOf, recordsOf, type RunChartOptions, scoresOf, topOf } from "./points.js";
import { count, formatNumber, joined, shorten } from "../shared/text.js";

const MAX_ISLANDS = PALETTE.length;
const MAX_MARKED = 200;
const MAX_LIVES = 100;

/** The best program born on each island since it last started, by generation. Migrants count where they were born. */
export function islands(run: RunRecord, options: RunChartOptions = {}): Chart {
  checkRun(run, "islands");
  const { generation, ...style } = options;
  const now = generation ?? run.generation;
  const grids = run.islands({ generation });
  const points = run.points({ generation }).filter(({ duplicateOf }) => !duplicateOf);
  const all = grids.map((island, index) => {
    const own = points.filter((point) => point.island === index || point.origin === "initial");
    const lives = livesOf(own, island.restarts, now);
    const score = lives.flatMap(({ records }) => records).at(-1)?.score ?? -Infinity;
    return { ...island, index, label: `island ${index}`, lives: lives.slice(-MAX_LIVES), score };
  });
  const shown = [...all]
    .sort((a, b) => b.score - a.score)
    .slice(0, MAX_ISLANDS)
    .sort((a, b) => a.index - b.index);
  const range =
    (style.y?.domain as [number, number] | undefined) ??
    scoreRange(scoresOf(recordsOf(points)), shown.map(({ score }) => score).filter(Number.isFinite));
  const labels = shown.map(({ label, elites, score }) => ({
    text: `${label}, ${count(elites.length, "cell")}`,
    value: Math.max(score, range[0]),
  }));
  const restarts = all.reduce((sum, island) => sum + island.restarts.length, 0);

  const Plot = loadPlot();
  const at = { x: "generation", y: "score" };
  const chart: ChartOptions = {
    title: `Islands of ${shorten(run.taskName, 60)}`,
    subtitle: joined(
      momentOf(run, generation),
      "the best born on each island",
      restarts > 0 && count(restarts, "restart"),
      all.length > shown.length && `the ${shown.length} best of ${all.length}`,
    ),
    marginRight: marginFor(labels),
    x: countAxis("Generation", now),
    ...verticalAxis("Score", range),
    color: { domain: shown.map(({ label }) => label), range: PALETTE },
    marks: [
      shown.map(({ label, lives }) => {
        const ends = lives.map(({ records, end }) =>
          records.slice(-1).map(({ score }) => ({ score, generation: end })),
        );
        const steps = lives.flatMap(({ records }, life) =>
          [...thin(records, Math.ceil(2000 / lives.length)), ...ends[life]].map(({ score, generation }) => ({
            score,
            generation,
            life,
          })),
        );
        const marked = lives.flatMap(({ records }) => records).filter(({ score }) => score >= range[0]);
        return [
          Plot.line(steps, {
            ...at,
            z: "life",
            curve: "step-after",
            stroke: () => label,
            strokeWidth: lives.length > 5 ? 1 : 1.8,
          }),
          dots(thin(marked, MAX_MARKED), { ...at, r: marked.length > 30 ? 1.5 : 3, fill: () => label }),
          Plot.dot(ends.slice(0, -1).flat(), { ...at, r: 4, symbol: "times", stroke: () => label }),
        ];
      }),
      marginLabels(labels),
    ],
  };
  const keys: (Key | false)[] = [
    ...shown.map(({ label }) => ({ label, shape: "line" as const })),
    restarts > 0 && { label: "restart", shape: "cross" },
  ];
  const lines = shown.map(({ label, elites, stall }) =>
    joined(
      label,
      elites.length > 0 && `${topOf(run)} ${formatNumber(elites[0].score)}`,
      count(elites.length, "cell"),
      `${count(stall, "candidate")} since a gain`,
    ),
  );
  return new Chart(chart, keys, lines.join("\n")).with(style);
}

/** An island's records from each start to the next. */
function livesOf(
  points: readonly Point[],
  restarts: readonly number[],
  now: number,
): { records: ReturnType<typeof recordsOf>; end: number }[] {
  const lives = [...restarts, now].map((end) => ({ end, born: [] as Point[] }));
  let life = 0;
  for (const point of points) {
    // A restart ends a generation, so it comes before the edits that carry that generation's number.
    const isBetween = point.origin === "human" || point.operator === "edit";
    while (life < restarts.length && point.generation + Number(isBetween) > restarts[life]) life++;
    lives[life].born.push(point);
  }
  return lives.map(({ born, end }) => ({ records: recordsOf(born), end }));
}
