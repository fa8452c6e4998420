import type { Failure } from "../../evolution/history/records.js";
import type { RunRecord } from "../../evolution/reader.js";
import { type Bar, barChart, groupBy } from "../shared/bars.js";
import type { Chart } from "../shared/chart.js";
import { emptyChart } from "../shared/marks.js";
import { checkRun, momentOf, type RunChartOptions } from "./points.js";
import { count, joined, shorten } from "../shared/text.js";

export interface FailuresOptions extends RunChartOptions {
  /** The most reasons to draw. The rest share one bar. Default 10. */
  readonly limit?: number;
}

/** The candidates without a score, by status and reason. Reasons that differ only in names and numbers count as one. */
export function failures(run: RunRecord, options: FailuresOptions = {}): Chart {
  checkRun(run, "failures");
  const { generation, limit = 10, ...style } = options;
  if (!(limit >= 1)) throw new Error(`plot.failures: limit must be at least 1 (got ${limit}).`);
  const failed = run.failures({ generation });
  const title = `Failures in ${shorten(run.taskName, 60)}`;
  if (failed.length === 0)
    return emptyChart(title, joined(momentOf(run, generation), "no candidate has failed")).with(style);
  const largestFirst = (keyOf: (failure: Failure) => string): Failure[][] =>
    groupBy(failed, keyOf).sort((a, b) => b.length - a.length);
  const groups = largestFirst(({ status, reason }) => `${status} ${patternOf(reason)}`);
  const bars = groups.slice(0, limit).map((group): Bar => {
    const { id, status, reason } = group.at(-1)!;
    const text = group.every((failure) => failure.reason === reason) ? (reason ?? "") : patternOf(reason);
    return {
      ...sized(group.length),
      label: text ? `${status}: ${text}` : status,
      group: status,
      id,
      title: joined(`latest: ${id}`, shorten(reason ?? "", 400)),
    };
  });
  if (groups.length > limit) {
    const label = count(groups.length - limit, "other reason");
    bars.push({ ...sized(groups.slice(limit).flat().length), label, group: "", title: label });
  }
  const statuses = largestFirst(({ status }) => status).map(
    (group) => `${group.length.toLocaleString("en-US")} ${shorten(group[0].status, 20)}`,
  );
  return barChart(title, joined(momentOf(run, generation), statuses.join(", ")), bars, style);
}

function sized(value: number): Pick<Bar, "value" | "amount"> {
  return { value, amount: value.toLocaleString("en-US") };
}

/** A reason's first line, without the quotations, names and numbers that differ from one candidate to the next. */
function patternOf(reason: string | null): string {
  return (reason ?? "")
    .trimStart()
    .slice(0, 200)
    .split("\n", 1)[0]
    .replace(/(?<!\w)(["'`]).*?\1/g, "$1…$1")
    .replace(/[\w$.[\]()]+(?= is not (?:defined|a function|iterable|a constructor))/, "…")
    .replace(/(?<![a-z\d])-?\d+(?:[.,]\d+)*(?:e[+-]?\d+)?|(?<=\b[a-z])\d+/gi, "#");
}
