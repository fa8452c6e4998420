import type { NamedPolicy } from "../../solver/exploitability.js";
import { CHARACTER_WIDTH, Chart, type ChartOptions, PALETTE } from "../shared/chart.js";
import { loadPlot } from "../shared/lazy.js";
import { count, joined, shorten } from "../shared/text.js";

export interface PolicyOptions extends ChartOptions {
  /** Only the information sets whose names contain this text or match this pattern. Default: all. */
  readonly match?: string | RegExp;
  /** The most information sets to draw. Default 40. */
  readonly limit?: number;
}

const ROW_HEIGHT = 22;
const NAME_LENGTH = 44;

/** A bar for each information set, in order of name, divided by the probabilities of its actions. */
export function policy(
  solution: { readonly game: string; readonly policy: NamedPolicy },
  { match = "", limit = 40, ...style }: PolicyOptions = {},
): Chart {
  if (typeof solution?.policy !== "object" || solution.policy === null) {
    throw new Error("plot.policy needs a solution, as from await solve(game).");
  }
  if (!(limit >= 1)) throw new Error(`plot.policy: limit must be at least 1 (got ${limit}).`);
  const all = Object.keys(solution.policy);
  const matching = all.filter((name) => (match instanceof RegExp ? name.search(match) >= 0 : name.includes(match)));
  if (matching.length === 0) {
    const hint = all.length > 0 ? `One is named ${JSON.stringify(all[0])}.` : "The game has none.";
    throw new Error(`plot.policy: no information set matches "${String(match)}". ${hint}`);
  }
  const names = matching.sort().slice(0, limit);
  const parts = names.flatMap((name) => {
    let end = 0;
    return Object.entries(solution.policy[name]).map(([action, p]) => ({ name, action, p, x1: end, x2: (end += p) }));
  });
  const actions = [...new Set(parts.map(({ action }) => action))];
  const longest = Math.min(NAME_LENGTH, Math.max(...names.map((name) => name.length)));
  const marginLeft = Math.round(24 + longest * CHARACTER_WIDTH);
  const barWidth = (style.width ?? 720) - marginLeft - 24;
  // Colours repeat past the palette's end, so a legend could mislead; the parts name their actions themselves.
  const keys = actions.length <= PALETTE.length ? actions.map((label) => ({ label, shape: "square" as const })) : [];
  const label = ({ action, p }: { action: string; p: number }): string =>
    [`${action} ${p.toFixed(2)}`, p.toFixed(2)].find((text) => text.length * CHARACTER_WIDTH < p * barWidth) ?? "";
  const shown = `${names.length < all.length ? `${names.length} of ` : ""}${count(all.length, "information set")}`;

  const Plot = loadPlot();
  const chart: ChartOptions = {
    title: "Policy",
    subtitle: joined(shorten(solution.game, 80), shown),
    height: 130 + ROW_HEIGHT * names.length,
    marginLeft,
    x: { label: "Probability", domain: [0, 1] },
    y: { type: "band", label: null, domain: names, tickSize: 0, tickFormat: (name) => shorten(name, NAME_LENGTH) },
    color: { type: "ordinal", domain: actions, range: PALETTE },
    marks: [
      Plot.barX(parts, { x1: "x1", x2: "x2", y: "name", fill: "action" }),
      Plot.text(parts, { x: ({ x1, x2 }) => (x1 + x2) / 2, y: "name", text: label, fill: "#000000" }),
    ],
  };
  const lines = names.map((name) => {
    const choices = Object.entries(solution.policy[name]).map(([action, p]) => `${action} ${p.toFixed(3)}`);
    return `${shorten(name, 100)}: ${shorten(choices.join(", "), 200)}`;
  });
  return new Chart(chart, keys, [shown, ...lines].join("\n")).with(style);
}
