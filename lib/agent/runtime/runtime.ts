import { join } from "node:path";
import { wellFormed } from "../../memory/storage/input.js";
import type { Memory } from "../../memory/memory.js";
import type { Budget } from "../../models/budget/budget.js";
import type { Model } from "../../models/model.js";
import type { AgentEvent, Happening } from "../history/events.js";
import type { Journal } from "../history/journal.js";
import type { Settings } from "../options.js";
import { narrow } from "../permissions/rights.js";
import { type AgentState, State } from "../history/state.js";
import { messageOf } from "../../base/text.js";
import type { Rights, Tool } from "../tools/tool.js";
import type { StandardToolset } from "../toolkits/standard.js";

export interface Models {
  readonly main: Model;
  readonly fallback?: Model;
  /** Those that an agent may choose, the main one first. */
  readonly allowed: readonly Model[];
}

/** What a tree works with. */
export interface Equipment {
  readonly settings: Settings;
  readonly dir: string;
  readonly workspace: string;
  readonly models: Models;
  readonly budget: Budget;
  readonly journal: Journal;
  readonly memory: Memory | undefined;
  readonly toolset: StandardToolset;
}

/** Something in progress, which can be stopped and awaited. */
export interface Work {
  readonly controller: AbortController;
  readonly finished: Promise<void>;
}

/** A tree of agents in this process: its state, and what each agent may use. */
export class Tree {
  readonly state = new State();
  /** The main agent's tools, before any is added. */
  readonly tools = new Map<string, Tool>();
  /** The tools that calls have added, by agent. An agent is missing until they have been made again after a resume. */
  readonly added = new Map<AgentState, Map<string, Tool>>();
  readonly listeners = new Set<(event: AgentEvent) => void>();
  /** Each agent does one thing at a time. */
  readonly busy = new Map<AgentState, Work>();
  /** Agents that are being ended, and must start nothing. */
  readonly ending = new Set<AgentState>();
  /** What a call that waits for other agents is waiting for, by the call's id. */
  readonly waits = new Map<string, () => boolean>();
  /** Tells the loop to look again for agents that can move. */
  wake = (): void => {};
  /** Stops every agent's move at once, and has the loop throw `reason`. */
  halt: (reason: Error) => void = () => {};
  /** Whether a call that cannot be run again was stopped in the middle. */
  hasCutShort = false;
  readonly #cleanUps = new Map<string, (() => void | Promise<void>)[]>();

  constructor(readonly equipment: Equipment) {
    for (const event of equipment.journal.past) this.state.apply(event);
  }

  /** The event takes effect at once. It is safe from a kill, with all before it, when the promise resolves. */
  record(agent: AgentState | string, happening: Happening): Promise<void> {
    const id = typeof agent === "string" ? agent : agent.id;
    // A model's own words hold no secret that it was not shown, and a mask in them would spoil what it writes.
    const safe = "cost" in happening ? happening : this.masked(happening);
    // The live state is built from what a replay would read, so that the two cannot differ.
    const event: AgentEvent = JSON.parse(JSON.stringify({ agent: id, at: Date.now(), ...safe }, mended));
    this.state.apply(event);
    const stored = this.equipment.journal.append(event);
    for (const listener of this.listeners) listener(event);
    this.wake();
    return stored;
  }

  masked<T>(value: T): T {
    return this.equipment.toolset.secrets.mask(value);
  }

  findSecrets(): void {
    const { workspace, settings, toolset } = this.equipment;
    toolset.secrets.scan([workspace, ...settings.mounts.map(({ path }) => path)]);
  }

  modelOf(agent: AgentState): Model {
    const { main, fallback, allowed } = this.equipment.models;
    const name = agent.model ?? agent.definition.model;
    const named = [...allowed, fallback].find((model) => model && model.name === name);
    return named ?? (agent.parent ? this.modelOf(agent.parent) : main);
  }

  workspaceOf(agent: AgentState): string {
    if (agent.ensemble) return this.copyFor(agent.id);
    return agent.parent ? this.workspaceOf(agent.parent) : this.equipment.workspace;
  }

  copyFor(name: string): string {
    return join(this.equipment.dir, "copies", name);
  }

  rightsOf(agent: AgentState): Rights {
    const { write, network, mounts } = this.equipment.settings;
    const given = agent.parent
      ? narrow(this.rightsOf(agent.parent), agent.definition, this.workspaceOf(agent))
      : { write, network, mounts, tools: [...this.tools.keys()] };
    return { ...given, tools: [...new Set([...given.tools, ...(this.added.get(agent)?.keys() ?? [])])] };
  }

  toolsOf(agent: AgentState): Tool[] {
    const find = (owner: AgentState | undefined, name: string): Tool =>
      owner ? (this.added.get(owner)?.get(name) ?? find(owner.parent, name)) : this.tools.get(name)!;
    const { tools, write } = this.rightsOf(agent);
    return tools
      .filter((name) => name !== "post_to_board" || agent.ensemble)
      .map((name) => find(agent, name))
      .filter((tool) => write || !tool.writes);
  }

  onEnd({ id }: AgentState, cleanUp: () => void | Promise<void>): void {
    this.#cleanUps.set(id, [...(this.#cleanUps.get(id) ?? []), cleanUp]);
  }

  /** Ends what the tools of these agents have left running. One failure does not keep the rest from running. */
  async cleanUp(agents: Iterable<AgentState> = this.state.agents.values()): Promise<void> {
    for (const { id } of [...agents]) {
      const steps = this.#cleanUps.get(id) ?? [];
      this.#cleanUps.delete(id);
      for (const step of steps.reverse()) {
        try {
          await step();
        } catch (error) {
          console.warn(`evosage: a clean-up of the agent ${id} failed: ${messageOf(error)}`);
        }
      }
    }
    // No command is running now, so none can put a link in the way.
    if (this.#cleanUps.size === 0) await this.equipment.toolset.backups.mendRepositories();
  }
}

/** Neither the memory nor a provider takes half of a surrogate pair. */
function mended(_key: string, value: unknown): unknown {
  return typeof value === "string" ? wellFormed(value) : value;
}
