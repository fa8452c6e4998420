import type { AgentEvent } from "../../agent/history/events.js";
import { CHARACTER_WIDTH, Chart, type ChartOptions, PALETTE } from "../shared/chart.js";
import { loadPlot } from "../shared/lazy.js";
import { emptyChart } from "../shared/marks.js";
import { count, joined, shorten } from "../shared/text.js";
import { type AgentSource, checkAgent } from "./source.js";
import { MAX_ROWS } from "./tree.js";

export interface TimelineOptions extends ChartOptions {
  /** `time`: seconds at work, without pauses. `order`: every event gets the same room. Default `time`. */
  readonly by?: "time" | "order";
}

const MAX_SPANS = 3000;
const WAITING = ["call_agent", "wait_agents", "run_ensemble"];
const COLOURS = { model: PALETTE[0], tool: PALETTE[2], "failed tool": PALETTE[5], "waiting for agents": PALETTE[4] };

interface Span {
  readonly agent: string;
  readonly name: string;
  readonly from: number;
  to: number;
  kind: keyof typeof COLOURS;
}

/** A lane for each agent, with its model's turns, its tool calls and the messages that it was sent. */
export function timeline(source: AgentSource, { by = "time", ...style }: TimelineOptions = {}): Chart {
  checkAgent(source, "timeline");
  if (by !== "time" && by !== "order") throw new Error(`plot.timeline: by is "time" or "order", not ${by}.`);
  const Plot = loadPlot();
  const lanes = source
    .agents()
    .slice(0, MAX_ROWS)
    .map(({ id }) => id);
  const laidOut = layOut(
    source.events().filter(({ agent }) => lanes.includes(agent)),
    by,
  );
  const spans = laidOut.spans.slice(-MAX_SPANS);
  if (spans.length === 0) return emptyChart("Timeline", "no agent has had a turn").with(style);
  const [start, end] = [spans[0].from, Math.max(laidOut.end, spans[0].from + 1e-3)];
  const messages = laidOut.messages.filter(({ at }) => at >= start).slice(-MAX_SPANS);
  const marginLeft = Math.round(24 + CHARACTER_WIDTH * Math.max(...lanes.map(({ length }) => length)));
  const pixels = ((style.width ?? 720) - marginLeft - 24) / (end - start);
  const labelled = spans.filter(({ name, from, to }) => name && (to - from) * pixels > name.length * 5.6 + 4);
  const kinds = [...new Set(spans.map(({ kind }) => kind))];
  const subtitle = joined(
    count(laidOut.spans.filter(({ kind }) => kind === "model").length, "turn"),
    count(laidOut.spans.filter(({ kind }) => kind !== "model").length, "tool call"),
    laidOut.spans.length > spans.length && `the last ${MAX_SPANS} are drawn`,
  );
  const title = ({ agent, name, kind }: Span): string => `${agent}: ${name || kind}`;
  const chart: ChartOptions = {
    ...{ title: "Timeline", subtitle, height: 128 + 28 * lanes.length, marginLeft },
    x: { label: by === "time" ? "Seconds at work" : "Events, in order", domain: [start, end], grid: true },
    y: { label: null, type: "band", domain: lanes, tickSize: 0, padding: 0.25 },
    color: { domain: [...Object.keys(COLOURS), "message"], range: [...Object.values(COLOURS), PALETTE[1]] },
    marks: [
      Plot.barX(spans, { x1: "from", x2: "to", y: "agent", fill: "kind", insetRight: -1.5, title }),
      Plot.text(labelled, {
        x: ({ from, to }) => (from + to) / 2,
        y: "agent",
        text: "name",
        fill: "#000",
        fontSize: 10,
      }),
      Plot.dot(messages, { x: "at", y: "agent", fill: () => "message", symbol: "diamond", r: 3.5, title: "title" }),
    ],
  };
  const keys = kinds.map((label) => ({ label, shape: "square" }) as const);
  const steps = (lane: string): string[] => spans.flatMap(({ agent, name }) => (agent === lane && name ? [name] : []));
  const lines = lanes.map((lane) => shorten(`${lane}: ${steps(lane).join(", ") || "no tool call"}`, 200));
  const legend = [...keys, messages.length > 0 && ({ label: "message", shape: "diamond" } as const)];
  return new Chart(chart, legend, [subtitle, ...lines].join("\n")).with(style);
}

function layOut(events: readonly AgentEvent[], by: "time" | "order") {
  const spans: Span[] = [];
  const messages: { agent: string; at: number; title: string }[] = [];
  const open = new Map<string, Span>();
  let [now, isPaused] = [0, false];
  events.forEach((event, index) => {
    const { agent, kind } = event;
    const isBusy =
      !isPaused && kind !== "resumed" && [...open.values()].some((span) => span.kind !== "waiting for agents");
    now += by === "order" ? 1 : isBusy ? Math.max(0, event.at - events[index - 1].at) / 1000 : 0;
    isPaused = kind === "paused" || (isPaused && kind !== "resumed");
    for (const span of open.values()) span.to = now;
    if (kind === "result" && event.isError && open.has(agent)) open.get(agent)!.kind = "failed tool";
    if (["reply", "result", "ended"].includes(kind)) open.delete(agent);
    if (kind === "message") messages.push({ agent, at: now, title: shorten(`${event.from}: ${event.text}`, 200) });
    if (kind !== "turn" && kind !== "call") return;
    const name = kind === "call" ? event.name : "";
    const work = kind === "turn" ? "model" : WAITING.includes(name) ? "waiting for agents" : "tool";
    spans.push({ agent, name, from: now, to: now, kind: work });
    open.set(agent, spans.at(-1)!);
  });
  return { spans, messages, end: now };
}
