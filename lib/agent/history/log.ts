import { wellFormedJson } from "../../base/text.js";
import type { AgentEvent, Happening } from "./events.js";
import type { Journal } from "./journal.js";
import { type AgentState, State } from "./state.js";

/** The one way to change a tree of agents: an event, which is applied, stored and announced. */
export class EventLog {
  readonly state = new State();
  readonly listeners = new Set<(event: AgentEvent) => void>();

  constructor(
    readonly journal: Journal,
    readonly masked: <T>(value: T) => T,
  ) {
    for (const event of journal.past) this.state.apply(event);
  }

  /** The event takes effect at once. It is safe from a kill, with all before it, when the promise resolves. */
  record(agent: AgentState | string, happening: Happening): Promise<void> {
    const id = typeof agent === "string" ? agent : agent.id;
    // A model's own words hold no secret that it was not shown, and a mask in them would spoil what it writes.
    const safe = "cost" in happening ? happening : this.masked(happening);
    // The live state is built from what a replay would read, so that the two cannot differ.
    const event: AgentEvent = JSON.parse(wellFormedJson({ agent: id, at: Date.now(), ...safe }));
    this.state.apply(event);
    const stored = this.journal.append(event);
    for (const listener of this.listeners) listener(event);
    return stored;
  }
}
