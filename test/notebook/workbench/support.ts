import { request } from "node:http";
import { which } from "../../../lib/sandbox/which.js";
import { workbench } from "../../../lib/notebook/workbench/workbench.js";
import { skip } from "../../support/skip.js";

export function skipWithoutChromium(test: Mocha.Context) {
  if (!which("chromium") && process.env.CI !== "true") skip(test, "it needs Chromium");
}

/** A run's workbench, without the link that it prints. */
export async function quietBench(run) {
  const { log } = console;
  try {
    const printed = new Promise<string>((resolve) => (console.log = resolve));
    return { bench: workbench(run), printed: await printed };
  } finally {
    console.log = log;
  }
}

/** One request to a workbench that a test has started. Unlike `fetch`, it can name any host in its header. */
export function send(origin, path, { body = {}, headers = {}, method = "POST" }: any = {}): Promise<any> {
  return new Promise((resolve, reject) => {
    const outgoing = request(origin + path, { method, headers, agent: false }, async (response) => {
      const text = Buffer.concat(await response.toArray()).toString();
      const json = response.headers["content-type"]?.includes("json") ? JSON.parse(text) : undefined;
      resolve({ status: response.statusCode, headers: response.headers, text, json });
    });
    outgoing.on("error", reject);
    outgoing.end(method === "GET" ? undefined : typeof body === "string" ? body : JSON.stringify(body));
  });
}

/** Uses a link as a page does. */
export async function enter(link: string) {
  const { origin, hash } = new URL(link);
  const ticket = hash.slice(1);
  const { token } = (await send(origin, "/api/enter", { body: { ticket } })).json;
  const call = (name, body = {}, headers = {}) =>
    send(origin, `/api/${name}`, { body, headers: { Authorization: `Bearer ${token}`, ...headers } });
  return { origin, ticket, token, call };
}
