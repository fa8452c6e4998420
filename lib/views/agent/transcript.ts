import type { AgentEvent } from "../../agent/history/events.js";
import type { CallRecord } from "../../agent/records.js";
import { heading, paragraph, section, verbatim } from "../shared/html.js";
import { clip, count, joined, shorten } from "../shared/text.js";
import { type Html, stack, type View } from "../shared/view.js";
import { changeViews } from "./changes.js";
import { type AgentSource, checkAgent, describeWork } from "./source.js";
import { timeline } from "./timeline.js";
import { agents } from "./tree.js";

const MAX_PARTS = 200;
const MAX_RESULT = 4000;

/** What one agent was told, said and called, from its start. A click on a call shows its result. Default: `main`. */
export function transcript(source: AgentSource, id: string = "main"): Html {
  checkAgent(source, "transcript");
  const ids = source.agents().map((agent) => agent.id);
  if (!ids.includes(id)) throw new Error(`There is no agent ${id}, only: ${ids.join(", ")}.`);
  const calls = source.calls().filter(({ agent }) => agent === id);
  const parts = source.events().flatMap((event) => (event.agent === id ? partsOf(event, calls) : []));
  const earlier =
    parts.length > MAX_PARTS ? [paragraph(`${count(parts.length - MAX_PARTS, "earlier part")} left out.`)] : [];
  const work = paragraph(describeWork(source.agents()[ids.indexOf(id)]));
  return stack(heading(`The record of ${id}`), work, ...earlier, ...parts.slice(-MAX_PARTS));
}

/** Takes a reply's own calls from the front of `calls`. */
function partsOf(event: AgentEvent, calls: CallRecord[]): Html[] {
  switch (event.kind) {
    case "task":
    case "message":
      return [paragraph(`${event.kind === "task" ? "Task" : "Message"} from ${event.from}: ${event.text}`)];
    case "reply": {
      const { outcome, message } = event.reply;
      if (outcome !== "complete" && outcome !== "tool-calls") return [paragraph(`A reply was ${outcome}.`)];
      const said = message.text ? [paragraph(`${event.agent}: ${message.text}`)] : [];
      return [...said, ...calls.splice(0, message.toolCalls?.length ?? 0).map((call) => callView(call, false))];
    }
    case "decision":
      return [paragraph(joined(`The user ${event.approved ? "approved" : "refused"} ${event.call}`, event.text))];
    case "summary":
      return [section("The context started afresh", [verbatim(event.text)], { open: false, brief: true })];
    case "switch":
      return [paragraph(`${event.model} took over.`)];
    case "ended":
    case "paused":
      return event.status === "done" ? [] : [paragraph(`${event.status}: ${event.text}`)];
    default:
      return [];
  }
}

function callView({ id, name, input, result, isError }: CallRecord, open: boolean): Html {
  const title = joined(id, name, isError && "failed", !open && shorten(JSON.stringify(input) ?? "", 70));
  const fields = Object.entries(input ?? {}).map(
    ([key, value]) => `${key}: ${typeof value === "string" ? value : JSON.stringify(value)}`,
  );
  const parts = [fields.join("\n"), clip(result ?? "", MAX_RESULT)].filter(Boolean).map(verbatim);
  return section(title, parts, { open, brief: !open });
}

/** What `show` shows of an agent: its tree, its timeline, and the answer or what it waits for. */
export function agentViews(source: AgentSource): View[] {
  const held = new Set(source.pending.map(({ id }) => id));
  const pending = source.calls().filter(({ id }) => held.has(id));
  const [{ status, text }] = source.agents();
  const state = stack(
    heading(status),
    ...(text ? [paragraph(text)] : []),
    ...pending.map((call) => callView(call, true)),
  );
  return [agents(source), timeline(source), state, ...changeViews(source)];
}
