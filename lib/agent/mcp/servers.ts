import { z } from "zod";

interface Described {
  /** Tells the agent when to attach it. Default none. */
  readonly description?: string;
  /** The server's tools that agents get. Default: all. */
  readonly tools?: readonly string[];
  /** How long to wait for an answer, in seconds. Default 120. */
  readonly seconds?: number;
}

/** A server that is started as a command, and spoken to on its standard input and output. */
export interface StdioServer extends Described {
  readonly command: string;
  readonly args?: readonly string[];
  /** It inherits no variable. The values are masked in results. Default none. */
  readonly env?: Readonly<Record<string, string>>;
  /** The caller's workspace, as its working folder. Default `none`. */
  readonly workspace?: "none" | "read" | "write";
  /** Besides the files that `command` and `args` name by absolute path. Default none. */
  readonly mounts?: readonly { readonly path: string; readonly write?: boolean }[];
  /** Default false. */
  readonly network?: boolean;
  /** `none` runs it with all your own rights. Default: the agent's. */
  readonly isolation?: "none";
}

/** A server that is running already, and speaks streamable HTTP. */
export interface HttpServer extends Described {
  readonly url: string;
  /** Never stored, or shown to a model. Default none. */
  readonly headers?: Readonly<Record<string, string>>;
}

export type McpServer = StdioServer | HttpServer;

const texts = z.record(z.string(), z.string()).optional();
const FOR_COMMANDS = ["args", "env", "workspace", "mounts", "network", "isolation"];

// One object rather than a union, so that a mistake is reported by its field.
const server = z
  .strictObject({
    description: z.string().optional(),
    tools: z.array(z.string()).optional(),
    seconds: z.number().positive().max(86_400).optional(),
    command: z.string().min(1).optional(),
    args: z.array(z.string()).optional(),
    env: texts,
    workspace: z.enum(["none", "read", "write"]).optional(),
    mounts: z.array(z.strictObject({ path: z.string().min(1), write: z.boolean().optional() })).optional(),
    network: z.boolean().optional(),
    isolation: z.literal("none").optional(),
    url: z.url({ protocol: /^https?$/ }).optional(),
    headers: texts,
    // Other programs' lists of servers have this, and it follows from the rest.
    type: z.enum(["stdio", "http", "streamable-http"]).optional(),
  })
  .refine(({ command, url }) => !command !== !url, "give either a command or a url")
  .refine(
    (given) => !given.url || !FOR_COMMANDS.some((key) => key in given),
    `a url takes none of ${FOR_COMMANDS.join(", ")}`,
  )
  .transform((given) => given as McpServer);

export const mcpServers = z.record(z.string().regex(/^[\w-]{1,30}$/), server, {
  error: ({ code }) => (code === "invalid_key" ? "a server's name is up to 30 letters, digits, _ or -" : undefined),
});
