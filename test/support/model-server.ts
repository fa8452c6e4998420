// A loopback server with scripted replies. It proves the plumbing, never a model's quality.
import { once } from "node:events";
import { createServer, type IncomingHttpHeaders, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text as readText } from "node:stream/consumers";
import type { Protocol } from "../../lib/models/settings.js";
import { anthropic, chat, responses, type Turn } from "./model-wire.js";

export interface Received {
  protocol: Protocol;
  path: string;
  headers: IncomingHttpHeaders;
  body: any;
  /** The system text and every message's text, whatever the protocol. */
  text: string;
}

export interface Reply extends Turn {
  /** An HTTP error, with `text` as its message. */
  status?: number;
  headers?: Record<string, string>;
  /** Sent in place of the protocol's body: a string as it stands, anything else as JSON. */
  body?: unknown;
  /** Sent in place of the protocol's stream. */
  events?: unknown[];
  /** Answers with plain JSON although a stream was asked for. */
  plain?: boolean;
  delayMs?: number;
  /** Halfway through the reply: broken JSON, a reset connection, a clean but early end, or silence. */
  fault?: "malformed" | "drop" | "truncate" | "hang";
}

/** Replies in order, of which the last repeats; or a function of the request and its number, from 0. */
export type Script =
  (string | Reply)[] | ((request: Received, index: number) => string | Reply | Promise<string | Reply>);

export type ModelServer = Awaited<ReturnType<typeof startModelServer>>;

const ROUTES: Record<string, Protocol> = {
  "/v1/chat/completions": "chat",
  "/v1/responses": "responses",
  "/v1/messages": "anthropic",
};

/** `url` ends in /v1 and serves as `baseURL` for all three protocols. `script` may be replaced at any time. */
export async function startModelServer(script: Script = ["ok"]) {
  const requests: Received[] = [];
  const http = createServer(async (incoming, response) => {
    try {
      const path = incoming.url ?? "";
      const body = JSON.parse(await readText(incoming));
      const text = textIn([body.system, body.instructions, body.input, body.messages]);
      const request = { protocol: ROUTES[path.split("?")[0]], path, headers: incoming.headers, body, text };
      const index = requests.push(request) - 1;
      if (!request.protocol) return answer(request, { status: 404, text: "no such path" }, response);
      const { script } = server;
      const next = Array.isArray(script) ? script[Math.min(index, script.length - 1)] : await script(request, index);
      const reply = typeof next === "string" ? { text: next } : next;
      const timer = setTimeout(() => answer(request, reply, response), reply.delayMs ?? 0);
      response.on("close", () => clearTimeout(timer));
    } catch (error) {
      response.writeHead(400).end(`The test's script failed: ${error}`);
    }
  });
  await once(http.listen(0, "127.0.0.1"), "listening");
  const server = {
    url: `http://127.0.0.1:${(http.address() as AddressInfo).port}/v1`,
    requests,
    script,
    async close() {
      http.close();
      http.closeAllConnections();
      await once(http, "close");
    },
  };
  return server;
}

/** Sets environment variables (undefined removes one), and returns the function that restores them. */
export function setVariables(values: Record<string, string | undefined>): () => void {
  const before = Object.fromEntries(Object.keys(values).map((name) => [name, process.env[name]]));
  for (const [name, value] of Object.entries(values)) {
    if (value === undefined) delete process.env[name];
    else process.env[name] = value;
  }
  return () => void setVariables(before);
}

/** The variables that aim every named provider at a server. */
export function providersAt({ url }: { url: string }) {
  return { OPENAI_BASE_URL: url, ANTHROPIC_BASE_URL: url, GEMINI_BASE_URL: url, OLLAMA_HOST: url };
}

/** A SEARCH/REPLACE block. */
export const block = (search: string, replace: string) =>
  `<<<<<<< SEARCH\n${search}\n=======\n${replace}\n>>>>>>> REPLACE`;

function answer({ protocol, body }: Received, reply: Reply, response: ServerResponse) {
  const head = (type: string) => response.writeHead(reply.status ?? 200, { "content-type": type, ...reply.headers });
  if (reply.status || reply.body !== undefined) {
    const content = reply.body ?? { type: "error", error: { message: reply.text ?? "scripted failure" } };
    return void head("application/json").end(typeof content === "string" ? content : JSON.stringify(content));
  }
  const { whole, events } = { chat, responses, anthropic }[protocol](reply, body.model);
  const streamed = body.stream && !reply.plain;
  const frames = (reply.events ?? events).map((event: any) => {
    const data = typeof event === "string" ? event : JSON.stringify(event);
    return `${event.type ? `event: ${event.type}\n` : ""}data: ${data}\n\n`;
  });
  const content = streamed ? frames.join("") : JSON.stringify(whole);
  head(streamed ? "text/event-stream" : "application/json");
  if (!reply.fault) return void response.end(content);
  const half = streamed ? frames.slice(0, frames.length >> 1).join("") : content.slice(0, content.length >> 1);
  response.write(half, () => {
    if (reply.fault === "drop") response.destroy();
    if (reply.fault === "truncate") response.end();
    if (reply.fault === "malformed") response.end("event: content_block_delta\ndata: {not json\n\n");
  });
}

function textIn(value: any): string {
  if (typeof value === "string") return value;
  if (Array.isArray(value)) return value.map(textIn).filter(Boolean).join("\n");
  return value ? textIn(value.content ?? value.text ?? value.output) : "";
}
