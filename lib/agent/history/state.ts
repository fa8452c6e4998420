import type { Message, ModelReply, ToolCall } from "../../models/model.js";
import { withoutReasoning } from "../../models/reply-text.js";
import { type AgentDefinition, type AgentEvent, type Cost, type Ending, MAIN, type Pause, USER } from "./events.js";
import { unwrap } from "../tools/deferred.js";
import { clip } from "../../base/text.js";

/** The most characters of another agent's message that enter a context. */
const MAX_MESSAGE = 20_000;

export interface Call {
  readonly id: string;
  readonly agent: string;
  readonly request: ToolCall;
  readonly kept: Map<string, unknown>;
  decision?: { readonly approved: boolean; readonly text?: string };
  startedAt?: number;
  result?: { readonly text: string; readonly isError?: boolean; readonly at: number };
}

export interface TaskState {
  readonly text: string;
  readonly at: number;
  /** The call that gave it. */
  readonly call?: string;
  readonly notify?: boolean;
  turns: number;
  ending?: { readonly status: Ending; readonly text: string };
}

export interface AgentState {
  readonly id: string;
  readonly parent?: AgentState;
  readonly depth: number;
  /** The call that created it. The user's agents have none. */
  readonly call?: string;
  readonly ensemble?: string;
  definition: AgentDefinition;
  /** The model that it has switched to. */
  model?: string;
  readonly tasks: TaskState[];
  /** What the model is sent. */
  messages: Message[];
  /** What it will read at its next turn. `ended` names the child whose answer this is. */
  readonly inbox: { readonly text: string; readonly quiet?: boolean; readonly ended?: string }[];
  /** The calls of the last reply that have no result yet. */
  pending: Call[];
  /** Finished calls since the last task, change of model or message from a person. */
  recent: Call[];
  /** Unusable replies in a row. */
  unusable: number;
  /** The last reply, until the next turn. */
  reply?: ModelReply;
  /** The model whose turns the context holds. */
  author?: string;
  /** The hash of the system prompt and the tools at its last turn. */
  frame?: string;
  turns: number;
  readonly spent: { usd: number; tokens: number; calls: number };
  readonly added: { readonly call: string; readonly names: readonly string[]; readonly recipe: unknown }[];
}

/** Whether something waits that the agent must read before it may end. */
export const hasNews = ({ inbox }: AgentState): boolean => inbox.some(({ quiet }) => !quiet);

export const isWorking = ({ tasks }: AgentState): boolean => tasks.length > 0 && !tasks.at(-1)!.ending;

/** A tree of agents, as its events leave it. */
export class State {
  readonly events: AgentEvent[] = [];
  readonly agents = new Map<string, AgentState>();
  readonly calls = new Map<string, Call>();
  pause?: { readonly status: Pause; readonly text: string };

  get main(): AgentState {
    return this.agents.get(MAIN)!;
  }

  childrenOf(agent: AgentState): AgentState[] {
    return [...this.agents.values()].filter(({ parent }) => parent === agent);
  }

  /** An agent and everything below it, each parent before its children. */
  family(agent: AgentState): AgentState[] {
    return [agent, ...this.childrenOf(agent).flatMap((child) => this.family(child))];
  }

  apply(event: AgentEvent): void {
    this.events.push(event);
    if (event.kind === "created") return this.#create(event);
    const agent = this.agents.get(event.agent)!;
    if ("cost" in event && event.cost) charge(agent, event.cost);
    switch (event.kind) {
      case "task":
        agent.tasks.push({ text: event.text, at: event.at, call: event.call, notify: event.notify, turns: 0 });
        agent.inbox.push({ text: event.text });
        return freshStart(agent);
      case "message": {
        const isPerson = event.from === USER;
        const text = isPerson ? event.text : `[From ${event.from}] ${clip(event.text, MAX_MESSAGE)}`;
        agent.inbox.push({ text, quiet: event.quiet });
        return isPerson ? freshStart(agent) : undefined;
      }
      case "turn":
        agent.frame = event.frame;
        agent.messages.push(...agent.inbox.splice(0).map(({ text }) => ({ role: "user", text }) as const));
        return void (agent.reply = undefined);
      case "reply":
        agent.author = event.model;
        return this.#reply(agent, event.reply);
      case "decision":
        return void (this.calls.get(event.call)!.decision = event);
      case "call":
        return void (this.calls.get(event.call)!.startedAt = event.at);
      case "kept":
        return void this.calls.get(event.call)!.kept.set(event.key, event.value);
      case "result":
        return this.#result(agent, event);
      case "tools":
        return void agent.added.push(event);
      case "summary":
        agent.messages = [{ role: "user", text: event.text }];
        return void (agent.author = undefined);
      case "switch":
        agent.model = event.model;
        agent.inbox.push({ text: event.text });
        return freshStart(agent);
      case "ended":
        return this.#end(agent, event);
      case "paused":
        return void (this.pause = event);
      case "resumed":
        return void (this.pause = undefined);
    }
  }

  #create({ agent: id, definition, parent: parentId, call, ensemble }: AgentEvent & { kind: "created" }): void {
    const known = this.agents.get(id);
    if (known) return void (known.definition = definition);
    const parent = parentId === undefined ? undefined : this.agents.get(parentId);
    this.agents.set(id, {
      ...{ id, parent, call, ensemble, definition, depth: parent ? parent.depth + 1 : 0 },
      ...{ tasks: [], messages: [], inbox: [], pending: [], recent: [], added: [] },
      ...{ unusable: 0, turns: 0, spent: { usd: 0, tokens: 0, calls: 0 } },
    });
  }

  #reply(agent: AgentState, reply: ModelReply): void {
    const { outcome, message, detail } = reply;
    agent.turns++;
    agent.tasks.at(-1)!.turns++;
    agent.reply = reply;
    if (outcome === "refused") return;
    // An unusable turn stays out of the context: its native form may hold a call that would never get a result.
    if (!isUsable(reply)) {
      agent.unusable++;
      const fault = outcome === "complete" ? "empty" : `${outcome}${detail ? ` (${detail})` : ""}`;
      return void agent.inbox.push({ text: `Your last reply was ${fault}, so it was dropped. Take a smaller step.` });
    }
    agent.unusable = 0;
    agent.messages.push(message);
    agent.pending = (message.toolCalls ?? []).map((request, index) => {
      const id = `${agent.id}.${agent.turns}.${index + 1}`;
      return this.calls.set(id, { id, agent: agent.id, request: unwrap(request), kept: new Map() }).get(id)!;
    });
  }

  #result(agent: AgentState, { call: id, text, shown, isError, at }: AgentEvent & { kind: "result" }): void {
    const call = this.calls.get(id)!;
    call.result = { text, isError, at };
    agent.pending = agent.pending.filter((other) => other !== call);
    agent.recent.push(call);
    agent.messages.push({ role: "tool", callId: call.request.id, text: shown ?? text, ...(isError && { isError }) });
  }

  #end(agent: AgentState, { status, text }: AgentEvent & { kind: "ended" }): void {
    const task = agent.tasks.at(-1)!;
    for (const open of agent.tasks) open.ending ??= { status, text };
    agent.reply = undefined;
    if (!agent.parent) this.pause = undefined;
    if (task.notify) {
      agent.parent!.inbox.push({
        text: `[${agent.id} has ended: ${status}] ${clip(text, MAX_MESSAGE)}`,
        ended: agent.id,
      });
    }
  }
}

export function isUsable({ outcome, message }: ModelReply): boolean {
  if (outcome !== "complete" && outcome !== "tool-calls") return false;
  return Boolean(message.toolCalls?.length || withoutReasoning(message.text).trim());
}

function freshStart(agent: AgentState): void {
  agent.recent = [];
  agent.unusable = 0;
}

function charge({ spent }: AgentState, { usd, tokens }: Cost): void {
  spent.usd += usd;
  spent.tokens += tokens;
  spent.calls++;
}
