export { createAgent } from "../agent/create.js";
export { scriptedModel } from "../agent/scripted.js";
export { defineTool } from "../agent/tool.js";

export type { Agent, AgentResult } from "../agent/agent.js";
export type { AgentDefinition } from "../agent/events.js";
export type { AgentOptions } from "../agent/options.js";
export type { Tool, ToolContext } from "../agent/tool.js";
