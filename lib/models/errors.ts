import { redactMessage } from "../base/secrets.js";
import type { Endpoint } from "./endpoint.js";
import { ModelError } from "./model.js";

type Kind = ModelError["kind"];

const NO_ACCESS =
  /authentication_error|permission_error|invalid_api_key|API_KEY_INVALID|(pass a|in)valid API key|API key not valid/i;
/** Most of these come as a 429, yet no wait of minutes ends them. Gemini names a short delay even for a day's quota. */
const NO_CREDIT =
  /insufficient_quota|credit.balance|credits are depleted|billing_(error|hard_limit)|spend_limit|spending cap|"quotaId": ?"\w*PerDay/i;
/** Failures that come before any of the request has left. */
const UNSENT = /^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|ENETUNREACH|EHOSTUNREACH|UND_ERR_CONNECT_TIMEOUT)$/;
const TOO_LONG =
  /context[_ ](length|size|window)|prompt is too long|request_too_large|exceeds the maximum number of tokens/i;
const RATE_LIMIT = /rate.limit|too.many.requests|RESOURCE_EXHAUSTED|"code": ?"?429/i;
const SECONDS: Record<string, number> = { ms: 0.001, s: 1, m: 60, h: 3600 };

/** An error that names the model and holds no key. It has no `cause`, since the SDKs' errors hold headers. */
export function modelError(endpoint: Endpoint, kind: Kind, text: string, retryAfterSeconds?: number): ModelError {
  const safe = redactMessage(text, endpoint.apiKey).replace(/\s+/g, " ").trim().slice(0, 600);
  const advice = endpoint.apiKey ? `the key came from ${endpoint.keySource}` : "no key was sent; pass apiKey";
  return new ModelError(kind, `${endpoint.name}: ${safe}${kind === "auth" ? ` (${advice})` : ""}`, retryAfterSeconds);
}

/** The error for a response whose status is not a success. */
export function statusError(endpoint: Endpoint, { status, headers, url }: Response, body: string): ModelError {
  const said = status >= 300 && status < 400 ? "a redirect, which is not followed" : messageIn(body);
  const text = `HTTP ${status}${status === 404 ? ` at ${url}` : ""}${said && `: ${said}`}`;
  return modelError(endpoint, kindOf(status, body), text, retryAfter(headers) ?? delayIn(body));
}

/**
 * The error for anything that an SDK throws: a broken connection, an error event, or a reply that it cannot read.
 * `began` says that the model had started its output, which is billed whatever the server reports next.
 */
export function thrownError(endpoint: Endpoint, error: unknown, began = false): ModelError {
  const chain: (Error & { code?: unknown; error?: unknown })[] = [];
  for (let link = error; link instanceof Error && chain.length < 8; link = link.cause) chain.push(link);
  const event = chain.find((link) => link.error)?.error;
  if (event) {
    const body = JSON.stringify(event);
    const kind = began ? "garbled" : kindOf(undefined, body);
    return modelError(endpoint, kind, `the server reported: ${messageIn(body)}`, delayIn(body));
  }
  // The parser's message quotes a few characters of the reply, which could be part of a key.
  if (chain.some((link) => link instanceof SyntaxError))
    return modelError(endpoint, "garbled", "the reply is not JSON");
  const root = chain.at(-1);
  const text = root?.message || String(root?.code ?? error);
  if (root instanceof TypeError && root.message !== "terminated") {
    return modelError(endpoint, "garbled", `the reply does not follow the ${endpoint.protocol} protocol (${text})`);
  }
  const unsent = chain.some(({ code }) => UNSENT.test(String(code)));
  const kind = unsent ? "unreachable" : /timed? ?out/i.test(text) ? "timeout" : "connection";
  return modelError(endpoint, kind, `no complete reply from ${endpoint.baseURL}: ${text}`);
}

/** `status` is undefined for an error that arrives within a successful response. */
function kindOf(status: number | undefined, body: string): Kind {
  if (status === 401 || status === 402 || status === 403) return "auth";
  if (status !== undefined && status >= 500) return "server";
  if (NO_ACCESS.test(body) || NO_CREDIT.test(body)) return "auth";
  // OpenAI's answer to one request that is larger than a whole minute's allowance.
  if (/Request too large for/.test(body)) return "too-long";
  if (status === 429 || (status === undefined && RATE_LIMIT.test(body))) return "rate-limited";
  if (status === 413 || TOO_LONG.test(body)) return "too-long";
  if (status === undefined) return /invalid_request_error|not_found|"code":40[04]/.test(body) ? "rejected" : "server";
  return status === 408 || status === 409 ? "server" : "rejected";
}

/** The message in an error's body, in any of the shapes that servers use. Gemini wraps it in an array. */
function messageIn(body: string): string {
  try {
    const [parsed] = [JSON.parse(body)].flat();
    const message = parsed.error?.message ?? parsed.error ?? parsed.message ?? parsed.detail ?? parsed;
    return typeof message === "string" ? message : JSON.stringify(message);
  } catch {
    return body;
  }
}

function retryAfter(headers: Headers): number | undefined {
  const header = headers.get("retry-after") ?? "";
  const seconds = [
    parseFloat(headers.get("retry-after-ms") ?? "") / 1000,
    /^[\d.]+$/.test(header) ? Number(header) : (Date.parse(header) - Date.now()) / 1000,
  ].find(Number.isFinite);
  return seconds === undefined ? undefined : Math.max(0, seconds);
}

/** The longest wait that a body names: Gemini's `retryDelay`, or words such as "try again in 1m2.5s". */
function delayIn(body: string): number | undefined {
  const waits = [...body.matchAll(/(?:retryDelay\W+|(?:try again|retry) (?:in|after) )((?:[\d.]+ ?(?:ms|[smh]))+)/gi)];
  const seconds = waits.map(([, wait]) =>
    [...wait.toLowerCase().matchAll(/([\d.]+) ?(ms|[smh])/g)].reduce((sum, [, n, unit]) => sum + +n * SECONDS[unit], 0),
  );
  return seconds.filter(Number.isFinite).sort((a, b) => b - a)[0];
}
