import type { Readable, Writable } from "node:stream";
import { deserialize, serialize } from "node:v8";
import type { Packed } from "./copy.js";
import type { Limits, Source } from "./program.js";

export interface Call extends Packed {
  readonly name: string;
}

/** To the worker. A harness is `"same"` when it is the last one that this worker was sent. `end` gets no reply. */
export type Request =
  | { readonly type: "load"; readonly source: Source; readonly harness?: Source | "same"; readonly limits: Limits }
  | { readonly type: "calls"; readonly calls: readonly Call[] }
  | { readonly type: "end" };

/** How loading or one call went: the packed result, or the reason as `text`. */
export interface Result extends Packed {
  readonly status: "ok" | "syntax" | "error" | "invalid" | "memory" | "harness";
}

/** From the worker: once when it is ready, then once per request. */
export interface Reply {
  readonly results: readonly Result[];
  /** Processor time since the worker started. */
  readonly cpuSeconds: number;
}

/** The exit codes with which a worker ends itself when its program passes a limit. */
export const EXIT_CODES = { output: 71, memory: 72 } as const;

const HEADER_BYTES = 4;

export function send(stream: Writable, message: Request | Reply): void {
  stream.write(frame(serialize(message)));
}

/** Puts a message's length before it. */
export function frame(body: Uint8Array): Uint8Array {
  const framed = Buffer.allocUnsafe(HEADER_BYTES + body.length);
  framed.writeUInt32LE(body.length);
  framed.set(body, HEADER_BYTES);
  return framed;
}

/** Hands over each message of a stream. One that cannot be read destroys the stream with the error. */
export function receive<T>(stream: Readable, onMessage: (message: T) => void): void {
  receiveFrames(stream, (body) => onMessage(deserialize(body)));
}

export function receiveFrames(stream: Readable, onFrame: (body: Buffer) => void, maxBytes = Infinity): void {
  let chunks: Buffer[] = [];
  let length = 0;
  let needed = HEADER_BYTES;
  stream.on("data", (chunk: Buffer) => {
    chunks.push(chunk);
    length += chunk.length;
    while (length >= needed) {
      const data = chunks.length === 1 ? chunks[0] : Buffer.concat(chunks);
      chunks = [data];
      needed = HEADER_BYTES + data.readUInt32LE();
      if (needed > maxBytes) return void stream.destroy(new Error("A message is too long."));
      if (length < needed) return;
      const body = data.subarray(HEADER_BYTES, needed);
      chunks = length > needed ? [data.subarray(needed)] : [];
      length -= needed;
      needed = HEADER_BYTES;
      try {
        onFrame(body);
      } catch (error) {
        stream.destroy(error as Error);
        return;
      }
    }
  });
}
