import type { Calls } from "../calls.js";
import { recall, remember } from "./storage.js";

export type CallName = keyof Calls;
export type Input<Name extends CallName> = Parameters<Calls[Name]>[0];
export type Result<Name extends CallName> = Awaited<ReturnType<Calls[Name]>>;

/** The server is gone, or does not know this page. */
export class Disconnected extends Error {}

let token = recall<string>("token") ?? "";

/** Exchanges the ticket in the address for the token. A page that is loaded again has the token already. */
export async function enter(): Promise<void> {
  const ticket = location.hash.slice(1);
  if (!ticket) return;
  history.replaceState(null, "", "/");
  const reply = await post("enter", { ticket }).catch(() => undefined);
  if (reply) remember("token", (token = (reply as { token: string }).token));
}

export function call<Name extends CallName>(name: Name, input: Input<Name>): Promise<Result<Name>> {
  return post(name, input) as Promise<Result<Name>>;
}

async function post(name: string, input: object): Promise<unknown> {
  const headers = { Authorization: `Bearer ${token}`, "Content-Type": "application/json" };
  const response = await fetch(`/api/${name}`, { method: "POST", headers, body: JSON.stringify(input) }).catch(() => {
    throw new Disconnected("The workbench has ended: its run was closed, or its kernel stopped.");
  });
  if (response.status === 401) throw new Disconnected("This link has been used, or has expired.");
  const reply = await response.json();
  if (!response.ok) throw new Error(reply.error);
  return reply;
}
