import { sha256 } from "../base/hash.js";
import type { ModelRequest } from "./model.js";

/**
 * Identifies what a request asks. The cap, which a budget may add, and a provider's own form of its turns are left
 * out. Recordings and the ids of manual questions store this hash, so it must not change.
 */
export function hashRequest({ system = "", messages, tools = [] }: ModelRequest): string {
  const turns = messages.map((message) => [
    message.role,
    message.text,
    ...(message.role === "assistant" ? (message.toolCalls ?? []).map(({ name, input }) => [name, input]) : []),
  ]);
  const offered = tools.map(({ name, description, parameters }) => [name, description, parameters]);
  return sha256(JSON.stringify([system, turns, offered]));
}
