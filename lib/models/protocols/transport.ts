import type { Endpoint } from "../endpoint.js";
import { modelError, statusError } from "../errors.js";
import type { Exchange } from "./exchange.js";
import { wellFormedJson } from "../../base/text.js";

/** Options that both SDKs take. Each is stated, so that no SDK falls back on a variable or a credentials file. */
export interface ClientOptions {
  readonly apiKey: string;
  readonly baseURL: string;
  readonly maxRetries: 0;
  readonly timeout: number;
  readonly logLevel: "off";
  readonly fetch: typeof fetch;
}

/** Turns a whole reply into the events of a stream, for a server that answers a streamed request with plain JSON. */
export type AsEvents<Body> = (body: Body) => readonly (object & { readonly type?: string })[];

/** The options of an SDK client that serves one exchange. `asEvents` is given if the request asks for a stream. */
export function clientOptions<Body>(exchange: Exchange, asEvents?: AsEvents<Body>): ClientOptions {
  const { endpoint } = exchange;
  const refuse = (error: Error): never => {
    exchange.fail(error);
    throw error;
  };
  return {
    // The SDKs insist on a key. This one is never sent, because `ownHeaders` replaces all of theirs.
    apiKey: endpoint.apiKey ?? "none",
    baseURL: endpoint.baseURL,
    maxRetries: 0,
    timeout: Math.ceil(endpoint.timeoutSeconds + 1) * 1000,
    logLevel: "off",
    async fetch(url, init) {
      const headers = endpoint.official ? init?.headers : ownHeaders(endpoint);
      const sent = wellFormedJson({ ...JSON.parse(init?.body as string), ...endpoint.extraBody });
      // A redirect could carry the key and the prompt to an address that nobody named.
      const response = await fetch(url, {
        ...init,
        headers,
        body: sent,
        redirect: "manual",
        ...{ dispatcher: patient },
      });
      if (!response.ok) refuse(statusError(endpoint, response, await response.text().catch(() => "")));
      if (asEvents && response.headers.get("content-type")?.includes("event-stream")) return response;
      const text = (await response.text()).trimStart();
      if (asEvents && /^(data|event)?:/.test(text)) return respond(text, "text/event-stream");
      if (!text.startsWith("{")) refuse(modelError(endpoint, "garbled", `the reply is not a JSON object: ${text}`));
      const body = JSON.parse(text);
      if (body.error) throw Object.assign(new Error("The server reported an error."), { error: body.error });
      if (!asEvents) return respond(text, "application/json");
      const events = asEvents(body).map(
        (event) => `event: ${event.type ?? "message"}\ndata: ${JSON.stringify(event)}\n\n`,
      );
      return respond(events.join(""), "text/event-stream");
    },
  };
}

interface Dispatcher {
  dispatch(options: object, handler: unknown): boolean;
}

/** Node's own dispatcher, with any proxy that it has, but without its limit of 300 seconds on a server's silence. */
const patient: Dispatcher = {
  dispatch(options, handler) {
    const shared = globalThis as Record<symbol, Dispatcher | undefined>;
    const own = shared[Symbol.for("undici.globalDispatcher.2")] ?? shared[Symbol.for("undici.globalDispatcher.1")]!;
    return own.dispatch({ ...options, headersTimeout: 0, bodyTimeout: 0 }, handler);
  },
};

/** The SDKs add an organisation, a project and custom headers from the environment; other servers get none of them. */
function ownHeaders({ apiKey, protocol }: Endpoint): Record<string, string> {
  const anthropic = protocol === "anthropic";
  return {
    accept: "application/json",
    "content-type": "application/json",
    "user-agent": "evosage",
    ...(anthropic && { "anthropic-version": "2023-06-01" }),
    ...(apiKey && { authorization: `Bearer ${apiKey}` }),
    ...(apiKey && anthropic && { "x-api-key": apiKey }),
  };
}

function respond(body: string, type: string): Response {
  return new Response(body, { headers: { "content-type": type } });
}
