import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { type CallToolResult, McpError } from "@modelcontextprotocol/sdk/types.js";
import { unlessAborted } from "../../base/interrupt.js";
import type { ToolSpec } from "../../models/model.js";
import type { Access } from "../permissions/access.js";
import type { McpServer, StdioServer } from "./servers.js";
import { SandboxTransport } from "./stdio.js";

const MAX_TOOLS = 1000;

/** `readOnly` is the server's own word. */
export type McpTool = ToolSpec & { readonly readOnly?: boolean };

/** One agent's session with one server. It offers the server nothing: no model, no files, no questions to the user. */
export class Connection {
  closed = false;
  private readonly client = new Client({ name: "evosage", version: "1" });
  private readonly transport: SandboxTransport | StreamableHTTPClientTransport;
  private opened: Promise<void> | undefined;

  constructor(
    private readonly name: string,
    private readonly server: McpServer,
    access: Access,
  ) {
    // A redirect would lead to a server that the user has not allowed.
    this.transport =
      "url" in server && server.url
        ? new StreamableHTTPClientTransport(new URL(server.url), {
            requestInit: { headers: { ...server.headers } },
            fetch: (url, init) => fetch(url, { ...init, redirect: "error" }),
          })
        : new SandboxTransport(server as StdioServer, access);
    this.client.onclose = () => (this.closed = true);
  }

  async list(signal: AbortSignal): Promise<{ instructions?: string; tools: McpTool[] }> {
    const tools: McpTool[] = [];
    let [cursor, pages]: [string | undefined, number] = [undefined, 0];
    do {
      const page = await this.request((options) => this.client.listTools({ cursor }, options), signal);
      // A tool that runs only as a task needs a part of the protocol that this client lacks.
      const usable = page.tools.filter(({ execution }) => execution?.taskSupport !== "required");
      tools.push(
        ...usable.map(({ name, description = "", inputSchema, annotations }) => ({
          name,
          description,
          parameters: inputSchema,
          readOnly: annotations?.readOnlyHint,
        })),
      );
      if (Math.max(tools.length, ++pages) > MAX_TOOLS)
        throw new Error(`${this.name} has more than ${MAX_TOOLS} tools.`);
      cursor = page.nextCursor;
    } while (cursor);
    return { instructions: this.client.getInstructions(), tools };
  }

  async call(name: string, input: unknown, signal: AbortSignal): Promise<string> {
    const params = { name, arguments: input as Record<string, unknown> };
    const result = await this.request((options) => this.client.callTool(params, undefined, options), signal);
    const text = textOf(result as CallToolResult);
    if (result.isError) throw new Error(text);
    return text;
  }

  async close(): Promise<void> {
    const { transport } = this;
    this.closed = true;
    if (transport instanceof StreamableHTTPClientTransport) {
      await unlessAborted(transport.terminateSession(), AbortSignal.timeout(2000)).catch(() => {});
    }
    await transport.close();
  }

  private async request<T>(
    send: (options: { signal: AbortSignal; timeout: number }) => Promise<T>,
    signal: AbortSignal,
  ): Promise<T> {
    // The SDK never takes its listener off a signal, and would cancel requests that have long been answered.
    const own = new AbortController();
    const abort = (): void => own.abort(signal.reason);
    signal.throwIfAborted();
    signal.addEventListener("abort", abort);
    const options = { signal: own.signal, timeout: (this.server.seconds ?? 120) * 1000 };
    let started = false;
    try {
      await (this.opened ??= this.client.connect(this.transport, {
        ...options,
        timeout: Math.max(options.timeout, 60_000),
      }));
      started = true;
      return await send(options);
    } catch (error) {
      // An error that is not the protocol's own means that the session is lost. The next call makes a new one.
      if (!started || !(error instanceof McpError)) await this.close();
      signal.throwIfAborted();
      const { message, cause } = error as Error & { cause?: Error };
      const log = this.closed && this.transport instanceof SandboxTransport ? `\n${this.transport.log}` : "";
      throw new Error(`The MCP server ${this.name} failed: ${cause?.message ?? message}${log}`.trim(), {
        cause: error,
      });
    } finally {
      signal.removeEventListener("abort", abort);
    }
  }
}

/** Models get text only, so anything else is named and left out. */
function textOf({ content, structuredContent }: CallToolResult): string {
  const parts = content.map((part) => {
    if (part.type === "text") return part.text;
    if (part.type === "resource_link") return `[link: ${part.uri}]`;
    if (part.type !== "resource") return `[${part.mimeType}, not shown]`;
    return "text" in part.resource ? part.resource.text : `[${part.resource.uri}, not shown]`;
  });
  return parts.join("\n") || JSON.stringify(structuredContent) || "Done.";
}
