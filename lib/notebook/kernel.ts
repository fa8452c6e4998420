// The program that Jupyter starts: tslab, mended where it loses output, hides errors or outlives its server.
import { Worker } from "node:worker_threads";
import { createCells, type Failure } from "./cells.js";
import { JupyterHandlerImpl, type Listening, type Message, type Socket, ZmqServer } from "./tslab.js";

const requests = new WeakMap<object, Message>();
const failures = new WeakMap<object, Failure>();
let running: Message;

const cells = createCells((failure) => {
  failures.set(running.content, failure);
  send(server.iopub, running, "error", failure);
});

class Handler extends JupyterHandlerImpl {
  override handleKernel(): object {
    return { status: "ok", ...super.handleKernel() };
  }

  override async handleExecute(request: object, ...writers: unknown[]): Promise<object> {
    return { ...(await super.handleExecute(request, ...writers)), ...failures.get(request) };
  }

  /** Called when a queued cell's turn comes. Without `execute_input`, executed notebooks have no cell numbers. */
  override handleExecuteImpl(request: { code: string }, ...writers: unknown[]): Promise<unknown> {
    running = requests.get(request)!;
    send(server.iopub, running, "execute_input", { code: request.code, execution_count: this.execCount + 1 });
    return super.handleExecuteImpl(request, ...writers);
  }
}

class Server extends ZmqServer {
  /** tslab listens before it binds, and a message that arrives during an asynchronous bind would end the process. */
  override async bindSocket(socket: Listening, port: number): Promise<void> {
    for (const name of ["iopub", "shell", "control"] as const) if (this[name] === socket) this[name] = queued(socket);
    socket.bindSync(`${this.connInfo.transport}://${this.connInfo.ip}:${port}`);
  }

  override handleExecute(socket: Socket, request: Message): Promise<void> {
    requests.set(request.content, request);
    return super.handleExecute(socket, request);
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

/** tslab never awaits a send, and ZeroMQ refuses one while another is pending, which loses output. */
function queued(socket: Socket): Socket {
  Object.assign(socket, { sendHighWaterMark: 0 });
  let queue: Promise<unknown> = Promise.resolve();
  return {
    // A failure cannot be reported, since reporting is sending.
    send: (frames) => (queue = queue.then(() => socket.send(frames)).catch(() => {})),
    close: () => socket.close(),
  };
}

/** Ends the kernel when its server has gone. It watches from a thread, because a cell may be spinning on this one. */
function endWithServer(): void {
  const watch = `setInterval(() => process.ppid === ${process.ppid} || process.kill(process.pid, "SIGKILL"), 500)`;
  new Worker(`const process = require("node:process"); ${watch}`, { eval: true }).unref();
}

const server = new Server(new Handler(cells, false), process.argv[2]);
endWithServer();
server.init().then(
  () => {
    process.on("uncaughtException", (error) => console.error("Uncaught exception:", error));
    process.on("unhandledRejection", (reason) => console.error("Unhandled rejection:", reason));
  },
  (error) => {
    console.error("The kernel could not start:", error);
    process.exit(1);
  },
);
