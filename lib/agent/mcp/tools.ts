import { z } from "zod";
import { sha256 } from "../../base/hash.js";
import { toRun } from "../permissions/access.js";
import { clip } from "../skills/json.js";
import { defineTool, type Tool, type ToolContext, type Toolset } from "../tools/tool.js";
import type { AccessOf } from "../permissions/profile.js";
import type { Connection, McpTool } from "./connection.js";
import type { McpServer } from "./servers.js";

/** Stored with the agent's events. How to reach the server is not, since that may hold a secret. */
interface Recipe {
  readonly format: 1;
  readonly server: string;
  readonly tools: readonly McpTool[];
}

/** `attach_mcp`, which takes only the name of a server that the user listed. Each agent has sessions of its own. */
export function mcpTools(allowed: Readonly<Record<string, McpServer>>, accessOf: AccessOf): Required<Toolset> {
  const servers = new Map(Object.entries(allowed));
  const connections = new Map<string, Connection>();

  async function connect(name: string, context: ToolContext): Promise<Connection> {
    const { Connection } = await import("./connection.js");
    const key = `${context.agentId} ${name}`;
    if (connections.get(key)?.closed !== false) {
      const connection = new Connection(name, servers.get(name)!, toRun(accessOf(context)));
      connections.set(key, connection);
      context.onEnd(() => connection.close());
    }
    return connections.get(key)!;
  }

  /** The user may have withdrawn a server, or some of its tools, since the recipe was stored. */
  function toolsOf({ server, tools }: Recipe): Tool[] {
    const permitted = tools.filter(
      ({ name }) => servers.has(server) && servers.get(server)!.tools?.includes(name) !== false,
    );
    return permitted.map(({ name, description, parameters, readOnly }) => ({
      writes: !readOnly && !isContained(servers.get(server)!),
      ...{ name: toolName(server, name), description, parameters },
      run: async (input, context) => (await connect(server, context)).call(name, input, context.signal),
    }));
  }

  const listing = [...servers].map(([name, { description }]) => (description ? `${name} (${description})` : name));
  const attach = defineTool({
    name: "attach_mcp",
    description: `Gives you the tools of an MCP server, from your next turn on. The user allows: ${listing.join(", ")}.`,
    parameters: z.strictObject({ server: z.enum([...servers.keys()]) }),
    repeatable: true,
    async run({ server }, context) {
      const { instructions, tools } = await (await connect(server, context)).list(context.signal);
      const recipe: Recipe = { format: 1, server, tools };
      const added = toolsOf(recipe);
      context.addTools(added, recipe);
      const notes = instructions ? `\n\nThe server says of itself:\n${clip(instructions, 2000)}` : "";
      const usable = added.filter(({ writes }) => context.rights.write || !writes);
      return `You now have: ${usable.map(({ name }) => name).join(", ") || "no more tools"}.${notes}`;
    },
  });

  return {
    tools: servers.size ? [attach] : [],
    restore: async (recipe) => toolsOf(recipe as Recipe),
    close: async () => void (await Promise.all([...connections.values()].map((connection) => connection.close()))),
  };
}

/** Whether the sandbox keeps a server from changing anything for a read-only agent. */
const isContained = (server: McpServer): boolean => !("url" in server || server.network || server.isolation);

/** Providers take fewer names than MCP does. A name that has to change gets a hash, to stay unique. */
function toolName(server: string, tool: string): string {
  const name = `${server}__${tool}`;
  return /^[\w-]{1,64}$/.test(name) ? name : `${name.replace(/[^\w-]/g, "_").slice(0, 55)}_${sha256(name).slice(0, 8)}`;
}
