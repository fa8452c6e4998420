import type { Point } from "../../evolution/history/records.js";
import type { RunRecord } from "../../evolution/reader.js";
import { type Bar, barChart, groupBy } from "../shared/bars.js";
import type { Chart } from "../shared/chart.js";
import { emptyChart } from "../shared/marks.js";
import { checkRun, describePoint, makerOf, momentOf, recordsOf, type RunChartOptions } from "./points.js";
import { count, formatGain, joined, shorten } from "../shared/text.js";

const MAX_BARS = 24;

/**
 * How much each proposer's each operator raised the best score, so the bars add up to the run's progress. Gains over
 * parents are only counted: summed, they would reward the repair of terrible programs.
 */
export function proposers(run: RunRecord, options: RunChartOptions = {}): Chart {
  checkRun(run, "proposers");
  const { generation, ...style } = options;
  const points = run.points({ generation });
  const title = `Gain per proposer in ${shorten(run.taskName, 60)}`;
  const proposed = points.filter(({ origin }) => origin !== "initial");
  if (proposed.length === 0)
    return emptyChart(title, joined(momentOf(run, generation), "nothing has been proposed")).with(style);
  const rises = new Map<Point, number>(
    recordsOf(points).map((record, i, all) => [record, record.score - (all[i - 1] ?? record).score]),
  );
  const bars = groupBy(proposed, ({ proposer, operator }) => `${proposer}\n${operator}`).map((group): Bar => {
    const records = group.filter((point) => rises.has(point)).sort((a, b) => rises.get(b)! - rises.get(a)!);
    const value = records.reduce((sum, record) => sum + rises.get(record)!, 0);
    const share = (test: (point: Point) => boolean): string => percent(group.filter(test).length / group.length);
    const facts = [
      `${group.length.toLocaleString("en-US")} tried`,
      `${share(({ gain }) => gain !== null && gain > 0)} beat the parent`,
      `${share(({ score }) => score === null)} failed`,
      count(records.length, "record"),
    ];
    return {
      label: `${makerOf(group[0])}: ${facts.join(", ")}`,
      value,
      amount: formatGain(value),
      group: group[0].proposer,
      id: records[0]?.id,
      title: records.length > 0 ? `largest gain: ${describePoint(records[0])}` : "no record",
    };
  });
  bars.sort((a, b) => b.value - a.value);
  const subtitle = joined(
    momentOf(run, generation),
    "how far each raised the best score",
    bars.length > MAX_BARS && `the first ${MAX_BARS} of ${bars.length}`,
  );
  return barChart(title, subtitle, bars.slice(0, MAX_BARS), style);
}

function percent(share: number): string {
  return share > 0 && share < 0.01 ? "under 1%" : `${Math.round(100 * share)}%`;
}
