import { once } from "node:events";
import { createServer, type IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";
import type { Access } from "./access.js";
import { bundled, documentWith, policy } from "./bundle.js";

/** The largest request bodies, in bytes: one that may hold a whole program, and one from a stranger. */
export const MAX_BODY = 4_000_000;
const MAX_TICKET_BODY = 1000;

const SHELL = documentWith(`<link rel="icon" href="data:,">
<link rel="stylesheet" href="/page.css">
<script type="module" src="/page.js"></script>`);

const HEADERS = {
  "Content-Security-Policy": `${policy("'self'", "'self'")}; frame-ancestors 'none'`,
  "Referrer-Policy": "no-referrer",
  "X-Content-Type-Options": "nosniff",
  "Cache-Control": "no-store",
};

/** What a page may ask for, by name. Each takes the request's JSON, and checks it. */
export type Handlers = Readonly<Record<string, (input: unknown) => unknown>>;

export interface Server {
  /** As in `http://127.0.0.1:41234`. */
  readonly origin: string;
  close(): void;
}

interface Reply {
  readonly type: string;
  readonly body: string;
}

class Refusal extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

/** Serves the page and its calls on a free loopback port. Neither it nor a browser keeps the process alive. */
export async function serve(access: Access, handlers: Handlers): Promise<Server> {
  const server = createServer().listen(0, "127.0.0.1").unref();
  await once(server, "listening");
  const host = `127.0.0.1:${(server.address() as AddressInfo).port}`;
  const origin = `http://${host}`;

  async function route(request: IncomingMessage): Promise<Reply> {
    const { method, url = "", headers } = request;
    // Another site's name can be made to point at this machine, but its requests still carry that name.
    if (headers.host !== host) throw new Refusal(403, `The workbench answers only to the host ${host}.`);
    if ((headers.origin ?? origin) !== origin) throw new Refusal(403, "The workbench answers only its own page.");
    if (!url.startsWith("/api/")) return asset(method, url);
    const name = url.slice("/api/".length);
    if (name !== "enter" && !access.admits(headers.authorization?.replace(/^Bearer /, "") ?? "")) {
      throw new Refusal(401, "The token is missing or wrong.");
    }
    if (method !== "POST") throw new Refusal(405, "Calls are made with POST.");
    if (name === "enter") {
      const { ticket } = Object(await readJson(request, MAX_TICKET_BODY));
      const token = typeof ticket === "string" && access.redeem(ticket);
      if (!token) throw new Refusal(401, "The ticket has been used, or has expired.");
      return json({ token });
    }
    if (!Object.hasOwn(handlers, name)) throw new Refusal(404, "There is no such call.");
    return json(await handlers[name](await readJson(request, MAX_BODY)));
  }

  server.on("connection", (socket) => socket.unref());
  server.on("request", (request, response) => {
    const send = (status: number, { type, body }: Reply): void =>
      void response.writeHead(status, { ...HEADERS, "Content-Type": `${type}; charset=utf-8` }).end(body);
    route(request).then(
      (reply) => send(200, reply),
      (error) => send(error instanceof Refusal ? error.status : 400, json({ error: String(error?.message ?? error) })),
    );
  });
  return { origin, close: () => server.close().closeAllConnections() };
}

/** The page itself is the same for every run, and holds nothing of any. */
function asset(method: string | undefined, url: string): Reply {
  if (method === "GET" && url === "/") return { type: "text/html", body: SHELL };
  if (method === "GET" && url === "/page.js") return { type: "text/javascript", body: bundled("page.js") };
  if (method === "GET" && url === "/page.css") return { type: "text/css", body: bundled("page.css") };
  throw new Refusal(404, "There is no such page.");
}

function json(value: unknown): Reply {
  return { type: "application/json", body: JSON.stringify(value ?? null) };
}

async function readJson(request: IncomingMessage, limit: number): Promise<unknown> {
  // Node holds a body to its declared length, so checking that is enough.
  const length = request.headers["content-length"];
  if (length === undefined) throw new Refusal(411, "The request must state its length.");
  if (Number(length) > limit) throw new Refusal(413, `The request has ${length} bytes; the limit is ${limit}.`);
  const text = Buffer.concat(await request.toArray()).toString();
  try {
    return JSON.parse(text);
  } catch {
    throw new Refusal(400, "The request is not JSON.");
  }
}
