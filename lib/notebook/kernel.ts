// The program that Jupyter starts: tslab, mended where it loses output, hides errors or outlives its server.
import { readFileSync } from "node:fs";
import { basename } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Worker } from "node:worker_threads";
import { packagePath } from "../base/package.js";
import { openSwitchboard, REPLY, REQUEST } from "./switchboard.js";
import { createCells } from "./kernel/cells.js";
import { deliver, interrupts } from "./kernel/interrupts.js";
import type { Order, RelayData } from "./kernel/relay.js";
import {
  JupyterHandlerImpl,
  type Listening,
  type Message,
  readMessage,
  type Socket,
  ZmqServer,
} from "./kernel/tslab.js";

/** How long a failed cell waits for the cells that were sent with it, which are then not run. */
const DRAIN_MS = 50;

const STUCK =
  "This cell is busy outside its own loops, where an interrupt cannot reach it. Wait, or restart the kernel " +
  "(Kernel → Restart Kernel) and run the cells above: a run keeps its finished work on disk.\n";

const connectionFile = process.argv[2];
const closed = new Int32Array(new SharedArrayBuffer(4));
const workerData: RelayData = { connection: JSON.parse(readFileSync(connectionFile, "utf8")), interrupts, closed };
const relay = new Worker(packagePath("dist/notebook/kernel/relay.js"), { workerData });
const relayed = (channel: Order[0]): Socket => ({ send: (frames) => relay.postMessage([channel, frames]), close() {} });

const cells = createCells();
const answer = openSwitchboard(/^kernel-(.*)\.json$/.exec(basename(connectionFile))?.[1]);
let running: Message | undefined;
/** Cells are numbered as they arrive. Those up to `dropped` were waiting behind one that failed. */
const turns = { arrived: 0, current: 0, dropped: 0, queue: Promise.resolve() };

class Handler extends JupyterHandlerImpl {
  override handleKernel(): object {
    return { status: "ok", ...super.handleKernel() };
  }

  /** In place of tslab's own queue, which also drops the cells that a person runs just after a failure. */
  override async handleExecute(request: { code: string; stop_on_error?: boolean }, ...writers: unknown[]) {
    if (turns.current <= turns.dropped) return { status: "aborted" };
    const execution_count = this.execCount + 1;
    // Without this, executed notebooks have no cell numbers.
    send(server.iopub, running!, "execute_input", { code: request.code, execution_count });
    send(relayed("stuck"), running!, "stream", { name: "stderr", text: STUCK });
    const failure = await this.handleExecuteImpl(request, ...writers).then(
      () => undefined,
      (reason: unknown) => cells.failure() ?? { ename: "Error", evalue: `${reason}`, traceback: [`${reason}`] },
    );
    if (!failure) return { status: "ok", execution_count };
    send(server.iopub, running!, "error", failure);
    await sleep(DRAIN_MS);
    if (request.stop_on_error !== false) turns.dropped = turns.arrived;
    return { status: "error", execution_count, ...failure };
  }
}

class Server extends ZmqServer {
  /** tslab listens before it binds, and a message that arrives during an asynchronous bind would end the process. */
  override async bindSocket(socket: Listening, port: number): Promise<void> {
    if (socket === this.iopub) this.iopub = relayed("iopub");
    else if (socket === this.control) this.control = relayed("control");
    else socket.bindSync(`${this.connInfo.transport}://${this.connInfo.ip}:${port}`);
    if (socket === this.shell) this.shell = queued(socket);
  }

  /** Cells take turns, and everything else is answered at once. */
  override async handleShellMessage(socket: Socket, ...frames: Buffer[]): Promise<void> {
    const request = readMessage(this.connInfo, frames);
    const type = request.header.msg_type;
    if (type === REQUEST) return send(socket, request, REPLY, await answer(request.content));
    if (type === "interrupt_request") return (deliver(), send(socket, request, "interrupt_reply", { status: "ok" }));
    if (type !== "execute_request") {
      // Front ends ask for earlier cells and open comms, and tslab would complain of each in some cell's output.
      if (type === "history_request") this.#tellHistory(socket, request);
      else if (!/^comm_(open|msg|close)$/.test(type)) await super.handleShellMessage(socket, ...frames);
      // Its answer ended with "idle", which a front end takes for the state of the whole kernel.
      return running && this.publishStatus("busy", running);
    }
    const turn = ++turns.arrived;
    turns.queue = turns.queue.then(async () => {
      [running, turns.current] = [request, turn];
      await super.handleShellMessage(socket, ...frames);
      running = undefined;
    });
  }

  #tellHistory(socket: Socket, request: Message): void {
    this.publishStatus("busy", request);
    send(socket, request, "history_reply", { status: "ok", history: [] });
    this.publishStatus("idle", request);
  }

  /** tslab answers with the wrong type of message. */
  override handleCommInfoRequest(socket: Socket, request: Message): void {
    send(socket, request, "comm_info_reply", { status: "ok", comms: {} });
  }

  /** A timer or a background run would keep the process alive. The pause lets the reply leave. */
  override close(): void {
    setTimeout(() => process.exit(0), 100);
  }
}

function send(socket: Socket, request: Message, type: string, content: object): void {
  const message = request.createReply();
  message.header.msg_type = type;
  message.content = { ...content };
  message.signAndSend(server.connInfo.key, socket);
}

/** tslab never awaits a send, and ZeroMQ refuses one while another is pending. */
function queued(socket: Socket): Socket {
  Object.assign(socket, { sendHighWaterMark: 0 });
  let queue: Promise<unknown> = Promise.resolve();
  return {
    // A failure cannot be reported, since reporting is sending.
    send: (frames) => (queue = queue.then(() => socket.send(frames)).catch(() => {})),
    close: () => socket.close(),
  };
}

function giveUp(error: Error): void {
  console.error("The kernel could not start:", error);
  process.exit(1);
}

function complain(error: unknown): void {
  if (Object(error).name !== "Interrupted") console.error(`In the background: ${cells.describe(error)}`);
}

const server = new Server(new Handler(cells, false), connectionFile);
relay.on("error", giveUp);
// ZeroMQ aborts the process if a thread is ended while it waits for a message.
process.on("exit", () => {
  relay.postMessage(["close", []]);
  Atomics.wait(closed, 0, 0, 2000);
});
server.init().then(() => {
  relay.on("message", (frames: Uint8Array[]) => {
    void server.handleShellMessage(server.control, ...frames.map((frame) => Buffer.from(frame)));
  });
  process.on("uncaughtException", complain).on("unhandledRejection", complain);
}, giveUp);
