import type { Link } from "../../memory/storage/store.js";
import type { Traces } from "../../memory/graph/traces.js";
import { type AgentEvent, MAIN, textOf } from "./events.js";

/** Of the events' form. A released form never changes: it gets a new version, and the old one is still read. */
const VERSION = 1;

/** `n` orders the events of all the agents of a tree. An event's `text` is stored once, where it can be searched. */
interface Stored {
  readonly version: number;
  readonly n: number;
  readonly event: AgentEvent;
}

/** A tree's events in short-term memory, with a run for each agent. */
export class Journal {
  /** What had happened when it was opened. */
  readonly past: AgentEvent[] = [];
  #count = 0;
  /** Once a write fails, so does every later one, which keeps gaps out of the record. */
  #written: Promise<void> = Promise.resolve();
  /** The stored event of each call. */
  readonly #calls = new Map<string, string>();
  /** By agent, the stored events that a summary would replace. */
  readonly #context = new Map<string, string[]>();

  private constructor(
    private readonly traces: Traces,
    private readonly tree: string,
  ) {}

  static async open(traces: Traces, tree: string): Promise<Journal> {
    const journal = new Journal(traces, tree);
    const runs = (await traces.run(journal.runOf(MAIN))) ? [journal.runOf(MAIN)] : [];
    for (const run of runs) runs.push(...(await traces.children(run)).map(({ id }) => id));
    const stored = (await Promise.all(runs.map((run) => traces.events(run))))
      .flat()
      .flatMap(({ id, text, data }) => ((data as Stored)?.event ? [{ id, text, ...(data as Stored) }] : []))
      .sort((a, b) => a.n - b.n);
    for (const { id, text, version, n, event } of stored) {
      if (version > VERSION) throw new Error(`The agent's events have format version ${version}, so upgrade evosage.`);
      if (n !== journal.#count++) throw new Error("Some of this agent's events were erased, so it cannot be reopened.");
      journal.past.push("text" in event ? { ...event, text } : event);
      journal.#note(event, id);
    }
    return journal;
  }

  /** The id of an agent's run in the memory. */
  runOf(agent: string): string {
    return `agent-${this.tree}-${agent}`;
  }

  append(event: AgentEvent): Promise<void> {
    const n = this.#count++;
    this.#written = this.#written.then(() => this.#write(event, n));
    // A caller that does not wait is told by its next write.
    this.#written.catch(() => {});
    return this.#written;
  }

  settled(): Promise<void> {
    return this.#written;
  }

  async #write(event: AgentEvent, n: number): Promise<void> {
    const id = this.runOf(event.agent);
    if (event.kind === "created") {
      const [parent, parentEvent] = [
        event.parent && this.runOf(event.parent),
        event.call && this.#calls.get(event.call),
      ];
      await this.traces.start({ id, name: event.agent, parent, parentEvent });
    }
    const data: Stored = { version: VERSION, n, event: "text" in event ? { ...event, text: "" } : event };
    const stored = await this.traces.append(id, {
      kind: event.kind,
      text: textOf(event),
      data,
      links: this.#links(event),
    });
    this.#note(event, stored.id);
  }

  #links(event: AgentEvent): Link[] {
    if (event.kind === "summary") return (this.#context.get(event.agent) ?? []).map((to) => ({ type: "replaces", to }));
    const to = "call" in event && event.kind !== "created" && event.call && this.#calls.get(event.call);
    return to ? [{ type: event.kind === "result" ? "answers" : "from", to }] : [];
  }

  #note(event: AgentEvent, id: string): void {
    if (event.kind === "call") this.#calls.set(event.call, id);
    if (event.kind === "summary" || !this.#context.has(event.agent)) this.#context.set(event.agent, []);
    if (["task", "message", "reply", "result", "summary"].includes(event.kind))
      this.#context.get(event.agent)!.push(id);
  }
}
