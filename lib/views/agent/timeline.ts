import type { AgentEvent } from "../../agent/history/events.js";
import { CHARACTER_WIDTH, Chart, type ChartOptions, PALETTE } from "../shared/chart.js";
import { loadPlot } from "../shared/lazy.js";
import { emptyChart } from "../shared/marks.js";
import { joined, shorten } from "../shared/text.js";
import { type AgentSource, checkAgent, describeTree, describeWork, MAX_AGENTS } from "./source.js";

export interface TimelineOptions extends ChartOptions {
  /** `time`: seconds at work, without pauses. `order`: every event gets the same room. Default `time`. */
  readonly by?: "time" | "order";
}

const MAX_SPANS = 3000;
const WAITING = ["call_agent", "wait_agents", "run_ensemble"];
const COLOURS = { model: PALETTE[0], tool: PALETTE[2], "failed tool": PALETTE[5], "waiting for agents": PALETTE[4] };

const [ROW, MAX_NAME] = [17, 32];

interface Span {
  readonly agent: string;
  /** The tool's, or empty for a call of the model. */
  readonly name: string;
  readonly from: number;
  to: number;
  kind: keyof typeof COLOURS;
}

/** For each agent, what it spent, and a row for its model and for each tool that it called. */
export function timeline(source: AgentSource, { by = "time", ...style }: TimelineOptions = {}): Chart {
  checkAgent(source, "timeline");
  if (by !== "time" && by !== "order") throw new Error(`plot.timeline: by is "time" or "order", not ${by}.`);
  const Plot = loadPlot();
  const [agents, calls] = [source.agents().slice(0, MAX_AGENTS), source.calls()];
  const events = source.events().filter(({ agent }) => agents.some(({ id }) => id === agent));
  const laidOut = layOut(events, new Map(calls.map(({ id, name }) => [id, name])), by);
  const spans = laidOut.spans.slice(-MAX_SPANS);
  if (spans.length === 0) return emptyChart("Timeline", "no agent has had a turn").with(style);
  const [start, end] = [spans[0].from, Math.max(laidOut.end, spans[0].from + 1e-3)];
  const messages = laidOut.messages.filter(({ at }) => at >= start).slice(-MAX_SPANS);

  const rowOf = ({ agent, name = "" }: { agent: string; name?: string }): string => `${agent}/${name}`;
  const groups = agents.map((record) => {
    const agent = record.id;
    const names = calls.flatMap((call) => (call.agent === agent ? [call.name] : []));
    const tools = [...new Set(names)].map((name) => ({
      y: rowOf({ agent, name }),
      text: `${shorten(name, MAX_NAME)} ×${names.filter((each) => each === name).length}`,
    }));
    const rows = [{ y: rowOf({ agent }), text: `model ×${record.spent.calls}` }, ...tools];
    return { y: agent, text: joined(agent, describeWork(record)), rows };
  });
  const rows = groups.flatMap(({ rows }) => rows);
  const domain = groups.flatMap(({ y, rows }, i) => [...(i > 0 ? [`${y} gap`] : []), y, ...rows.map(({ y }) => y)]);
  const marginLeft = Math.round(36 + CHARACTER_WIDTH * Math.max(...rows.map(({ text }) => text.length)));
  const label = { y: "y", text: "text", frameAnchor: "left", textAnchor: "start" } as const;
  const subtitle = joined(
    describeTree(source),
    laidOut.spans.length > spans.length && `the last ${MAX_SPANS} are drawn`,
  );
  const title = ({ agent, name, kind }: Span): string => `${agent}: ${name || kind}`;
  const chart: ChartOptions = {
    ...{ title: "Timeline", subtitle, height: 128 + ROW * domain.length, marginLeft },
    x: { label: by === "time" ? "Seconds at work" : "Events, in order", domain: [start, end], grid: false },
    y: { axis: null, type: "band", domain, padding: 0.25 },
    color: { domain: [...Object.keys(COLOURS), "message"], range: [...Object.values(COLOURS), PALETTE[1]] },
    marks: [
      Plot.barX(rows, { x1: start, x2: end, y: "y", fill: "currentColor", fillOpacity: 0.05 }),
      Plot.barX(spans, { x1: "from", x2: "to", y: rowOf, fill: "kind", insetRight: -1.5, title }),
      Plot.text(groups, { ...label, dx: 14 - marginLeft, fontWeight: 600 }),
      Plot.text(rows, { ...label, dx: 26 - marginLeft }),
      Plot.dot(messages, { x: "at", y: rowOf, fill: () => "message", symbol: "diamond", r: 3.5, title: "title" }),
    ],
  };
  const keys = [...new Set(spans.map(({ kind }) => kind))].map((label) => ({ label, shape: "square" }) as const);
  const lines = groups.map(({ text, rows }) => `${text}\n  ${rows.map(({ text }) => text).join(", ")}`);
  const legend = [...keys, messages.length > 0 && ({ label: "message", shape: "diamond" } as const)];
  return new Chart(chart, legend, [subtitle, ...lines].join("\n")).with(style);
}

/** `names` has the tool of each call. A request that got no reply, as one that the budget refused, has no span. */
function layOut(events: readonly AgentEvent[], names: ReadonlyMap<string, string>, by: "time" | "order") {
  const spans: Span[] = [];
  const messages: { agent: string; at: number; title: string }[] = [];
  /** A tool's span by its call, and a model's by its agent. */
  const open = new Map<string, Span>();
  const latest = new Map<string, number>();
  let [now, isPaused] = [0, false];
  events.forEach((event, index) => {
    const { agent, kind } = event;
    const isBusy =
      !isPaused && kind !== "resumed" && [...open.values()].some((span) => span.kind !== "waiting for agents");
    now += by === "order" ? 1 : isBusy ? Math.max(0, event.at - events[index - 1].at) / 1000 : 0;
    isPaused = kind === "paused" || (isPaused && kind !== "resumed");
    for (const span of open.values()) span.to = now;
    const begun = (name = "", from = now): Span => {
      const work = !name ? "model" : WAITING.includes(name) ? "waiting for agents" : "tool";
      return { agent, name, from, to: now, kind: work };
    };
    if (kind === "turn") open.set(agent, begun());
    if (kind === "call" || (kind === "result" && !open.has(event.call))) {
      spans.push(open.get(event.call) ?? begun(names.get(event.call)));
      open.set(event.call, spans.at(-1)!);
    }
    if (kind === "result" && event.isError) open.get(event.call)!.kind = "failed tool";
    if (kind === "result") open.delete(event.call);
    // Tools and summaries ask the model too.
    if (kind === "reply") spans.push(open.get(agent) ?? begun());
    else if ("cost" in event && event.cost) spans.push(begun("", latest.get(agent)));
    if (kind === "reply") open.delete(agent);
    if (kind === "ended") for (const [key, span] of open) if (span.agent === agent) open.delete(key);
    if (kind === "message") messages.push({ agent, at: now, title: shorten(`${event.from}: ${event.text}`, 200) });
    latest.set(agent, now);
  });
  return { spans: [...new Set(spans)].sort((a, b) => a.from - b.from), messages, end: now };
}
