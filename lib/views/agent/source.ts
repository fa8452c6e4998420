import type { Agent } from "../../agent/agent.js";
import type { AgentRecord } from "../../agent/records.js";
import { count, joined } from "../shared/text.js";

export const MAX_AGENTS = 64;

/** What the views read of an agent. */
export type AgentSource = Pick<Agent, "agents" | "calls" | "events" | "pending" | "spent" | "status">;

export function isAgent(value: unknown): value is AgentSource {
  const { agents, calls, events } = (value ?? {}) as AgentSource;
  return [agents, calls, events].every((method) => typeof method === "function");
}

export function checkAgent(value: unknown, view: string): void {
  if (!isAgent(value)) throw new Error(`plot.${view} needs an agent from createAgent. Is an await missing?`);
}

/** What some agents did and spent. Every view counts with this, so that they agree. */
export function describeWork(...agents: readonly AgentRecord[]): string {
  const sum = (part: (agent: AgentRecord) => number): number => agents.reduce((sum, agent) => sum + part(agent), 0);
  const usd = sum(({ spent }) => spent.usd);
  return joined(
    count(
      sum(({ spent }) => spent.calls),
      "model call",
    ),
    count(
      sum(({ toolCalls }) => toolCalls),
      "tool call",
    ),
    count(Math.round(sum(({ spent }) => spent.tokens)), "token"),
    usd > 0 && `$${usd.toPrecision(3)}`,
  );
}

/** The whole tree's work. Its budget also counts the calls that got no reply, and those of whoever shares it. */
export function describeTree(source: AgentSource): string {
  const all = source.agents();
  const more = source.spent.calls - all.reduce((sum, { spent }) => sum + spent.calls, 0);
  return joined(
    `${count(all.length, "agent")}${all.length > MAX_AGENTS ? ` (the first ${MAX_AGENTS} are drawn)` : ""}`,
    describeWork(...all),
    more > 0 && `${count(more, "other call")} on its budget`,
  );
}
