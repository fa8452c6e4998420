import type { Agent } from "../../agent/agent.js";
import { count, joined } from "../shared/text.js";

/** What the views read of an agent. */
export type AgentSource = Pick<Agent, "agents" | "calls" | "events" | "pending" | "spent" | "status">;

export function isAgent(value: unknown): value is AgentSource {
  const { agents, calls, events } = (value ?? {}) as AgentSource;
  return [agents, calls, events].every((method) => typeof method === "function");
}

export function checkAgent(value: unknown, view: string): void {
  if (!isAgent(value)) throw new Error(`plot.${view} needs an agent from createAgent. Is an await missing?`);
}

export function describeSpend({ usd, tokens, calls }: { usd: number; tokens: number; calls: number }): string {
  return joined(count(calls, "model call"), count(Math.round(tokens), "token"), usd > 0 && `$${usd.toPrecision(3)}`);
}
