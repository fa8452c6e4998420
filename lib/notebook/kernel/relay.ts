// A thread that holds the kernel's output and control sockets, so that both work while a cell spins on the main thread.
import { createHmac } from "node:crypto";
import { createRequire } from "node:module";
import { parentPort, workerData } from "node:worker_threads";
import type { Connection } from "./tslab.js";

export interface RelayData {
  readonly connection: Connection;
  /** The number of interrupts that were asked for, and the number that the main thread has acted on. */
  readonly interrupts: Int32Array;
  /** Becomes 1 when the sockets are closed. */
  readonly closed: Int32Array;
}

/** `stuck` is the output to send if the cell that now begins does not heed an interrupt. */
export type Order = readonly [channel: "iopub" | "control" | "stuck" | "close", frames: unknown[]];

const [SIGNAL_MS, STUCK_MS] = [200, 3000];

const { connection, interrupts, closed } = workerData as RelayData;
const zeromq = createRequire(createRequire(import.meta.url).resolve("tslab"))("zeromq");
const sockets = { iopub: new zeromq.Publisher({ sendHighWaterMark: 0 }), control: new zeromq.Router() };
sockets.iopub.bindSync(`${connection.transport}://${connection.ip}:${connection.iopub_port}`);
sockets.control.bindSync(`${connection.transport}://${connection.ip}:${connection.control_port}`);

let queue: Promise<unknown> = Promise.resolve();
let stuck: unknown[] | undefined;

function obey([channel, frames]: Order): void {
  if (channel === "stuck") stuck = frames;
  else if (channel === "close") void queue.then(() => Object.values(sockets).forEach((socket) => socket.close()));
  // ZeroMQ refuses a send while another is pending. A failure cannot be reported, since reporting is sending.
  else queue = queue.then(() => sockets[channel].send(frames)).catch(() => {});
}

function isInterrupt(frames: Buffer[]): boolean {
  const [signature, ...parts] = frames.slice(frames.findIndex((frame) => String(frame) === "<IDS|MSG>") + 1);
  const expected = createHmac("sha256", connection.key).update(Buffer.concat(parts)).digest("hex");
  return String(signature) === expected && JSON.parse(String(parts[0])).msg_type === "interrupt_request";
}

/** A cell's own loops watch the count. Other code needs a signal, which Node heeds only before a cell's first await. */
function interrupt(): void {
  const number = Atomics.add(interrupts, 0, 1) + 1;
  const isUnheard = (): boolean => Atomics.load(interrupts, 1) < number;
  setTimeout(() => isUnheard() && signal(), SIGNAL_MS);
  setTimeout(() => {
    if (!isUnheard() || !stuck) return;
    obey(["iopub", stuck]);
    stuck = undefined;
  }, STUCK_MS);
}

/** To the kernel's whole group if it leads one, as under Jupyter: the cell may be waiting for a program. */
function signal(): void {
  try {
    process.kill(-process.pid, "SIGINT");
  } catch {
    process.kill(process.pid, "SIGINT");
  }
}

// The kernel ends when its server has gone.
const server = process.ppid;
setInterval(() => process.ppid === server || process.kill(process.pid, "SIGKILL"), 500);

parentPort!.on("message", obey);
for await (const frames of sockets.control) {
  if (isInterrupt(frames)) interrupt();
  parentPort!.postMessage(frames);
}
Atomics.store(closed, 0, 1);
Atomics.notify(closed, 0);
