// Most built-in tools are only named in the prompt, and are called through `call_tool`. The list of tools in a request
// then never changes, as it would if they were loaded on demand, at the cost of the provider's whole cache.
import type { ToolCall } from "../../models/model.js";
import { specOf, type Tool } from "./tool.js";
import { unquoteLike } from "./unquote.js";

/** The deferred tools, under what the prompt says of them. OpenSage's authors found that models forget to reuse. */
const GROUPS: Record<string, readonly string[]> = {
  "Background jobs": ["list_jobs", "read_job", "kill_job"],
  "Sub-agents keep a separable part out of your context, and calls in one reply run side by side. Do small things yourself":
    ["create_agent", "call_agent", "list_agents", "wait_agents", "terminate_agent", "send_message"],
  "Several approaches at once, when you cannot tell which will work": ["run_ensemble"],
  "Make a tool for work that repeats or must be exact, and repair one that is wrong": [
    ...["create_tool", "report_tool", "repair_tool", "snapshot_tool", "restore_tool"],
  ],
  "Memory, for what earlier tasks found and what later ones would want to know": [
    ...["search_memory", "update_memory", "compress_memory", "validate_memory", "search_events"],
  ],
  "Going back": ["search_history", "snapshot_workspace", "restore_workspace"],
};

export const DEFERRED: readonly string[] = Object.values(GROUPS).flat();

/** The call that a `call_tool` stands for, so that rights, approval and records see it. No skill's name has a `_`. */
export function unwrap(call: ToolCall): ToolCall {
  const { name, input = {}, ...beside } = Object(call.input) as { name?: unknown; input?: unknown };
  if (call.name !== "call_tool" || typeof name !== "string" || !name.includes("_") || name === call.name) return call;
  const given = unquoteLike([{}], input);
  return { id: call.id, name, input: Object.keys(beside).length > 0 ? { ...beside, ...Object(given) } : given };
}

/** What the prompt says of these tools: their names and the arguments that they need. */
export function catalogue(tools: readonly Tool[]): string | undefined {
  const signature = (tool: Tool): string => {
    const { required = [], properties } = specOf(tool).parameters as { required?: string[]; properties: object };
    const all = Object.keys(properties);
    const named = required.length > 0 ? required : all.slice(0, 1);
    return `${tool.name}(${[...named, ...(all.length > named.length ? ["..."] : [])].join(", ")})`;
  };
  const lines = Object.entries(GROUPS).flatMap(([heading, names]) => {
    const own = names.flatMap((name) => tools.filter((tool) => tool.name === name));
    return own.length > 0 ? `- ${heading}: ${own.map(signature).join(", ")}` : [];
  });
  if (lines.length === 0) return undefined;
  return ["More tools, which call_tool calls and read_tool describes:", ...lines].join("\n");
}

/** All that a request would say of a tool. */
export function manualOf(tool: Tool): string {
  const { description, parameters } = specOf(tool);
  return `${description}\n\nInput: ${JSON.stringify(parameters)}`;
}
