// The parts of tslab that the kernel is built from. They are not its public interface, so its version is pinned.
import { createRequire } from "node:module";
import type TypeScript from "typescript";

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

export interface Diagnostic {
  readonly start: { line: number; character: number };
  readonly end: { line: number; character: number };
  readonly messageText: string;
  readonly code: number;
  /** Left out for the cell itself. */
  readonly fileName?: string;
}

export interface Converted {
  readonly output?: string;
  /** The declarations of this cell and all before it. */
  readonly declOutput?: string;
  readonly hasToplevelAwait?: boolean;
  readonly diagnostics: Diagnostic[];
}

export interface Completion {
  readonly start: number;
  readonly end: number;
  readonly candidates: readonly string[];
}

export interface Converter {
  convert(declarations: string, source: string): Converted;
  inspect(declarations: string, source: string, position: number): object | undefined;
  complete(declarations: string, source: string, position: number): Completion;
  /** Takes in a cell that is marked as a module. */
  addModule(...module: unknown[]): unknown;
  close(): void;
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

export interface Connection {
  readonly key: string;
  readonly transport: string;
  readonly ip: string;
  readonly iopub_port: number;
  readonly control_port: number;
}

export interface Server extends Record<"iopub" | "shell" | "control", Socket> {
  connInfo: Connection;
  init(): Promise<void>;
  close(): void;
  bindSocket(socket: Listening, port: number): Promise<void>;
  publishStatus(state: "busy" | "idle", request: Message): void;
  handleShellMessage(socket: Socket, ...frames: Buffer[]): Promise<void>;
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

/** The compiler that tslab brings. */
export const ts = createRequire(require.resolve("tslab"))("@tslab/typescript-for-tslab") as typeof TypeScript;

/** Reads a message and checks its signature. tslab exports no reader, so its handler is stopped at its first step. */
export function readMessage(connInfo: Connection, frames: Buffer[]): Message {
  let request: Message | undefined;
  const publishStatus = (_: string, message: Message): never => {
    throw (request = message);
  };
  ZmqServer.prototype.handleShellMessage.call({ connInfo, publishStatus }, undefined, ...frames).catch(() => {});
  if (!request) throw new Error("A message to the kernel had a wrong signature.");
  return request;
}
