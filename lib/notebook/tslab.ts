// The parts of tslab that the kernel is built from. They are not its public interface, so its version is pinned.
import { createRequire } from "node:module";

export interface Socket {
  send(frames: unknown[]): unknown;
  close(): void;
}

export interface Listening extends Socket {
  bindSync(address: string): void;
}

export interface Message {
  header: { msg_type: string };
  content: Record<string, unknown>;
  createReply(): Message;
  signAndSend(key: string, socket: Socket): void;
}

export interface Converter {
  convert(
    declarations: string,
    source: string,
  ): { output?: string; hasToplevelAwait?: boolean; diagnostics: unknown[] };
}

export interface Executor {
  execute(source: string): Promise<boolean>;
  interrupt(): void;
}

export interface Handler {
  execCount: number;
  handleKernel(): object;
  handleExecute(request: object, ...writers: unknown[]): Promise<object>;
  handleExecuteImpl(request: object, ...writers: unknown[]): Promise<unknown>;
}

export interface Server extends Record<"iopub" | "shell" | "control", Socket> {
  connInfo: { key: string; transport: string; ip: string };
  init(): Promise<void>;
  close(): void;
  bindSocket(socket: Listening, port: number): Promise<void>;
  handleExecute(socket: Socket, request: Message): Promise<void>;
  handleCommInfoRequest(socket: Socket, request: Message): void;
}

const require = createRequire(import.meta.url);

export const { createConverter } = require("tslab/dist/converter.js") as {
  createConverter(options: object): Converter;
};

export const { createExecutor } = require("tslab/dist/executor.js") as {
  createExecutor(folder: string, converters: object, console: Pick<Console, "log" | "error">): Executor;
};

export const { JupyterHandlerImpl, ZmqServer } = require("tslab/dist/jupyter.js") as {
  JupyterHandlerImpl: new (executor: Executor, isJavaScript: boolean) => Handler;
  ZmqServer: new (handler: Handler, connectionFile: string) => Server;
};
