import { sha256 } from "../base/hash.js";
import type { ModelRequest } from "./model.js";

/**
 * Identifies what a request asks. The cap, which a budget may add, a provider's own form of its turns and what is
 * incidental are left out. Recordings and the ids of manual questions store this hash, so it must not change.
 */
export function hashRequest({ system = "", messages, tools = [], incidental = [] }: ModelRequest): string {
  const essence = (text: string): string => incidental.reduce((rest, part) => rest.replace(part, ""), text);
  const turns = messages.map((message) => [
    message.role,
    essence(message.text),
    ...(message.role === "assistant" ? (message.toolCalls ?? []).map(({ name, input }) => [name, input]) : []),
  ]);
  const offered = tools.map(({ name, description, parameters }) => [name, description, parameters]);
  return sha256(JSON.stringify([essence(system), turns, offered]));
}
