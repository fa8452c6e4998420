export { openSkills } from "../agent/skills/open.js";

export type { McpServer } from "../agent/mcp/servers.js";
export type { Skills } from "../agent/skills/open.js";
export type { Skill, ToolDraft, ToolExample, ToolFailure } from "../agent/skills/skill.js";
