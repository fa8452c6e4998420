import type { RuleAblation } from "../../tasks/cfr-research/ablate.js";
import type { RuleComparison, Standing } from "../../tasks/cfr-research/compare.js";
import { Chart, type ChartOptions, PALETTE } from "../shared/chart.js";
import { paragraph } from "../shared/html.js";
import { loadPlot } from "../shared/lazy.js";
import { table } from "../shared/table.js";
import { count, shorten } from "../shared/text.js";
import { type Html, stack } from "../shared/view.js";

export function isRuleComparison(value: unknown): value is RuleComparison {
  const { standings, results } = (value ?? {}) as RuleComparison;
  return Array.isArray(standings) && Array.isArray(results);
}

export function isRuleAblation(value: unknown): value is RuleAblation {
  const { whole, parts } = (value ?? {}) as RuleAblation;
  return typeof whole?.median === "number" && Array.isArray(parts);
}

const bestFirst = ({ standings }: RuleComparison): Standing[] => standings.toSorted((a, b) => a.median - b.median);
const short = (value: number): string => value.toExponential(1);

/** A row for each rule of `compareRules`: its exploitability on each game, and the geometric mean with its spread. */
export function standings(comparison: RuleComparison, options: ChartOptions = {}): Chart {
  if (!isRuleComparison(comparison)) throw new Error("plot.standings needs the result of await compareRules(…).");
  const { results, iterations, floor } = comparison;
  const rows = bestFirst(comparison);
  const values = results.map(({ median }) => Math.log10(median));
  const [first, last] = [Math.floor(Math.min(...values)), Math.floor(Math.max(...values)) + 1];
  const ticks = Array.from({ length: last - first + 1 }, (_, k) => Number(`1e${first + k}`));
  const [game, mean] = ["one game", "geometric mean, with rounding's spread"];
  const Plot = loadPlot();
  const chart: ChartOptions = {
    title: `Exploitability after ${count(iterations, "iteration")} (lower is better)`,
    subtitle: `${count(results.length / rows.length, "game")}, with a floor of ${floor}`,
    height: 130 + 24 * rows.length,
    marginLeft: 24 + 7 * Math.max(...rows.map(({ rule }) => shorten(rule, 24).length)),
    x: {
      ...{ type: "log", label: "Exploitability", domain: [ticks[0], ticks.at(-1)], grid: true, inset: 10 },
      ticks: ticks.filter((_, k) => k % Math.ceil(ticks.length / 12) === 0),
      tickFormat: (tick: number) => tick.toExponential(),
    },
    y: { label: null, domain: rows.map(({ rule }) => rule), tickFormat: (rule: string) => shorten(rule, 24) },
    color: { domain: [mean, game], range: [PALETTE[0], PALETTE[4]] },
    marks: [
      Plot.dot(results, { x: "median", y: "rule", fill: () => game, r: 2.5, fillOpacity: 0.7 }),
      Plot.ruleY(rows, { x1: "low", x2: "high", y: "rule", stroke: () => mean, strokeWidth: 3 }),
      Plot.dot(rows, { x: "median", y: "rule", fill: () => mean, symbol: "diamond", r: 5 }),
    ],
  };
  const keys = [
    { label: game, shape: "dot" },
    { label: mean, shape: "diamond" },
  ] as const;
  return new Chart(
    chart,
    keys,
    rows.map(({ rule, median }) => `${shorten(rule, 40)}: ${short(median)}`).join("\n"),
  ).with(options);
}

export function standingsTable(comparison: RuleComparison): Html {
  const first = shorten(comparison.standings[0].rule, 24);
  const rows = bestFirst(comparison).map(({ rule, median, low, high, ratio, verdict, rank, wins }) => ({
    rule,
    exploitability: short(median),
    "spread by rounding": comparison.roundings > 1 ? `${short(low)} to ${short(high)}` : null,
    [`times ${first}`]: Number(ratio.toPrecision(2)).toLocaleString("en-US", { maximumSignificantDigits: 2 }),
    [`against ${first}`]: verdict,
    "mean rank": rank.toFixed(1),
    wins,
  }));
  return table(rows, { limit: rows.length });
}

export function ablationTable({ whole, parts }: RuleAblation): Html {
  const rows = parts.map(({ worth, clear, kind, text, line, without }) => ({
    worth: worth?.toFixed(2),
    kind,
    part: text,
    line,
    "without it": without !== "ok" ? without : clear ? null : "within the spread",
  }));
  return stack(
    paragraph(
      `The whole rule's exploitability is ${short(whole.median)}, and from ${short(whole.low)} to ${short(whole.high)} ` +
        "by rounding. A part's worth is the digits that are lost without it.",
    ),
    table(rows, { limit: 40 }),
  );
}
