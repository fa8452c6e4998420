import type { AgentRecord } from "../../agent/records.js";
import { CHARACTER_WIDTH, Chart, type ChartOptions, PALETTE } from "../shared/chart.js";
import { loadPlot } from "../shared/lazy.js";
import { count, joined, shorten } from "../shared/text.js";
import { type AgentSource, checkAgent, describeTree, MAX_AGENTS } from "./source.js";

const [ROW, TOP, INDENT] = [38, 76, 22];
const COLOURS = { done: PALETTE[2], working: PALETTE[0], waiting: PALETTE[6], idle: PALETTE[4], stopped: PALETTE[5] };

function groupOf({ status }: AgentRecord): keyof typeof COLOURS {
  if (status === "done" || status === "working" || status === "idle") return status;
  return status === "needs-approval" ? "waiting" : "stopped";
}

/** The tree of agents: each one's status and model, the tools that it made, and its tokens as a bar. */
export function agents(source: AgentSource, options: ChartOptions = {}): Chart {
  checkAgent(source, "agents");
  const Plot = loadPlot();
  const all = source.agents();
  const width = (options.width ?? 720) - 28;
  const [barStart, barLength] = [width * 0.7, width * 0.3 - 90];
  const most = Math.max(1, ...all.map(({ spent }) => spent.tokens));
  const rows = all.slice(0, MAX_AGENTS).map((agent, index) => ({
    ...{ agent, x: 8 + INDENT * agent.depth, y: index + 0.3, group: groupOf(agent) },
    end: barStart + (barLength * agent.spent.tokens) / most,
    name: joined(agent.id, agent.status, agent.ensemble && (agent.won ? "won its ensemble" : "ensemble member")),
    facts: joined(
      ...[count(agent.spent.calls, "model call"), count(agent.toolCalls, "tool call")],
      agent.toolsMade.length > 0 && `made ${agent.toolsMade.join(", ")}`,
      agent.model,
    ),
  }));
  type Row = (typeof rows)[number];
  const elbows = rows.flatMap(({ agent, x, y }) => {
    const above = rows.find((row) => row.agent.id === agent.parent);
    return above ? [above, { x: above.x, y }, { x, y }].map(({ x, y }) => ({ x, y, z: agent.id })) : [];
  });
  const label = (field: "name" | "facts") => ({
    ...({ x: "x", y: "y", dx: 12, textAnchor: "start" } as const),
    text: (row: Row) => shorten(row[field], Math.floor((barStart - row.x - 16) / CHARACTER_WIDTH)),
    title: ({ agent, facts }: Row) => [agent.description, facts, shorten(agent.text, 300)].filter(Boolean).join("\n"),
  });
  const amount = ({ agent: { spent } }: Row): string =>
    `${count(spent.tokens, "token")}${spent.usd > 0 ? `\n$${spent.usd.toPrecision(3)}` : ""}`;
  const subtitle = describeTree(source);
  const chart: ChartOptions = {
    ...{ title: "Agents", subtitle, height: TOP + ROW * rows.length + 8 },
    ...{ marginTop: TOP, marginLeft: 14, marginRight: 14, marginBottom: 8 },
    x: { axis: null, domain: [0, width] },
    y: { axis: null, type: "linear", domain: [rows.length, 0] },
    color: { domain: Object.keys(COLOURS), range: Object.values(COLOURS) },
    marks: [
      Plot.line(elbows, { x: "x", y: "y", z: "z", stroke: PALETTE[4], strokeWidth: 1 }),
      Plot.dot(rows, { x: "x", y: "y", r: 5.5, fill: "group" }),
      Plot.text(rows, { ...label("name"), fontWeight: 600 }),
      Plot.text(rows, { ...label("facts"), dy: 15, fillOpacity: 0.75 }),
      Plot.rect(rows, { x1: barStart, x2: "end", y1: ({ y }) => y - 0.16, y2: ({ y }) => y + 0.16, fill: PALETTE[4] }),
      Plot.text(rows, { x: "end", y: "y", dx: 6, text: amount, textAnchor: "start" }),
    ],
  };
  const keys = [...new Set(rows.map(({ group }) => group))].map((label) => ({ label, shape: "dot" }) as const);
  const lines = rows.map(
    (row) => "  ".repeat(row.agent.depth) + shorten(joined(row.name, row.facts, amount(row)), 200),
  );
  return new Chart(chart, keys, [subtitle, ...lines].join("\n")).with(options);
}
