import type { Reply } from "../../switchboard.js";
import type { Calls } from "../calls.js";
import { isHosted, onHost, tellHost } from "./outside.js";
import { recall, remember } from "./storage.js";

export type CallName = keyof Calls;
export type Input<Name extends CallName> = Parameters<Calls[Name]>[0];
export type Result<Name extends CallName> = Awaited<ReturnType<Calls[Name]>>;

/** The workbench is gone, or does not know this page. */
export class Disconnected extends Error {}

/** Exchanges the ticket in the address for the token. A page that is loaded again has the token already. */
export async function enter(): Promise<void> {
  const ticket = location.hash.slice(1);
  if (!ticket) return;
  history.replaceState(null, "", "/");
  const reply = await askServer("enter", { ticket }).catch(() => undefined);
  if (reply?.value) remember("token", (reply.value as { token: string }).token);
}

export async function call<Name extends CallName>(name: Name, input: Input<Name>): Promise<Result<Name>> {
  const { value, error, isGone } = await (isHosted ? askHost : askServer)(name, input);
  if (isGone) throw new Disconnected(error ?? "The workbench has ended: its run was closed, or its kernel stopped.");
  if (error !== undefined) throw new Error(error);
  return value as Result<Name>;
}

async function askServer(name: string, input: object): Promise<Reply> {
  const headers = { Authorization: `Bearer ${recall("token") ?? ""}`, "Content-Type": "application/json" };
  const response = await fetch(`/api/${name}`, { method: "POST", headers, body: JSON.stringify(input) }).catch(
    () => {},
  );
  if (!response) return { isGone: true };
  if (response.status === 401) return { isGone: true, error: "This link has been used, or has expired." };
  const value = await response.json();
  return response.ok ? { value } : { error: value.error };
}

const waiting = new Map<number, (reply: Reply) => void>();
onHost("reply", ({ id, reply }) => (waiting.get(id)?.(reply), waiting.delete(id)));

function askHost(name: string, input: object): Promise<Reply> {
  // Not counted from 1, since a frame that is loaded again may still get the replies to its former self.
  const id = Math.random();
  tellHost({ type: "call", id, name, input });
  return new Promise((resolve) => waiting.set(id, resolve));
}
