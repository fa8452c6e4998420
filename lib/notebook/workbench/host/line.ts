// A line from the browser to a kernel, through the WebSocket that the Jupyter server offers to whoever is logged in.
import { REPLY, type Reply, REQUEST } from "../../switchboard.js";

/** A line that nothing has used for this long is closed, and opens again when it is needed. */
const IDLE_MS = 15_000;

/** The address of a kernel's WebSocket, if this page is Jupyter's. */
export function kernelAddress(kernel: string): string | undefined {
  const settings = document.getElementById("jupyter-config-data")?.textContent;
  if (!settings) return undefined;
  const { baseUrl, wsUrl, token } = JSON.parse(settings);
  const base = new URL(wsUrl || baseUrl, location.href).href.replace(/^http/, "ws").replace(/\/?$/, "/");
  const address = new URL(`api/kernels/${encodeURIComponent(kernel)}/channels`, base);
  // As JupyterLab does: the login's cookie serves, unless the kernels are on another host.
  if (token && address.host !== location.host) address.searchParams.set("token", token);
  return address.href;
}

export function openLine(address: string, panel: string): (name: string, input: object) => Promise<Reply> {
  const waiting = new Map<string, (reply: Reply) => void>();
  let line: { socket: WebSocket; opened: Promise<unknown>; session: string } | undefined;
  let idle: number | undefined;

  function settle(id: string, reply: Reply): void {
    // The calls that a kernel had before its restart will never be answered.
    for (const each of reply.isGone ? [...waiting.keys()] : [id]) {
      waiting.get(each)?.(reply);
      waiting.delete(each);
    }
    clearTimeout(idle);
    idle = window.setTimeout(() => waiting.size === 0 && hangUp(), IDLE_MS);
  }

  function hangUp(): void {
    line?.socket.close();
    line = undefined;
  }

  function connect(): NonNullable<typeof line> {
    const [session, url] = [newId(), new URL(address)];
    url.searchParams.set("session_id", session);
    const socket = new WebSocket(url);
    socket.onmessage = ({ data }) => {
      // Every cell's output comes this way too.
      if (typeof data !== "string" || !data.includes(REPLY)) return;
      const { header, parent_header, content } = JSON.parse(data);
      if (header.msg_type === REPLY) settle(parent_header.msg_id, content);
    };
    socket.onclose = () => {
      if (line?.socket !== socket) return;
      line = undefined;
      // A page asks again at once, and the server logs each attempt.
      const lost = [...waiting.values()];
      waiting.clear();
      const error = "The workbench cannot reach its kernel: that has stopped, or the connection to Jupyter is lost.";
      setTimeout(() => lost.forEach((resolve) => resolve({ isGone: true, error })), 2000);
    };
    return { socket, session, opened: new Promise((resolve) => (socket.onopen = resolve)) };
  }

  return (name, input) => {
    const { socket, opened, session } = (line ??= connect());
    const date = new Date().toISOString();
    const header = { msg_id: newId(), msg_type: REQUEST, session, username: "", date, version: "5.3" };
    const message = { channel: "shell", header, parent_header: {}, metadata: {}, content: { panel, name, input } };
    void opened.then(() => socket.send(JSON.stringify(message)));
    return new Promise((resolve) => waiting.set(header.msg_id, resolve));
  };
}

/** `randomUUID` is missing on a hub without TLS. */
const newId = (): string => crypto.getRandomValues(new Uint32Array(4)).join("-");
