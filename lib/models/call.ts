import { redact, redactStream } from "../base/secrets.js";
import type { Endpoint } from "./endpoint.js";
import { modelError, thrownError } from "./errors.js";
import type { CallOptions, ModelReply, ModelRequest } from "./model.js";
import { send as anthropic } from "./protocols/anthropic.js";
import { send as chat } from "./protocols/chat.js";
import { send as responses } from "./protocols/responses.js";

const PROTOCOLS = { chat, responses, anthropic };

/** One attempt, within the time limit. Throws a `ModelError`, or the reason of the caller's signal. */
export async function call(endpoint: Endpoint, request: ModelRequest, options: CallOptions = {}): Promise<ModelReply> {
  const send = PROTOCOLS[endpoint.protocol];
  options.signal?.throwIfAborted();

  // The SDKs wrap or swallow what is thrown through them, so every known cause travels as the reason of an abort.
  const controller = new AbortController();
  const { signal } = controller;
  const fail = (reason: unknown): void => controller.abort(reason);
  const interrupt = (): void => fail(options.signal?.reason);
  options.signal?.addEventListener("abort", interrupt);
  const timer = setTimeout(
    () => fail(modelError(endpoint, "timeout", `no complete reply within ${endpoint.timeoutSeconds} s`)),
    endpoint.timeoutSeconds * 1000,
  );

  let began = false;
  const onOutput = (): void => void (began = true);
  let streamed = false;
  const output = redactStream(endpoint.apiKey, (text) => {
    try {
      options.onText?.(text);
    } catch (error) {
      fail(error);
    }
  });
  const onText = (delta: string): void => {
    streamed ||= delta !== "";
    output.write(delta);
  };

  try {
    const reply = await send({ endpoint, request, signal, fail, onOutput, onText: options.onText && onText });
    if (!streamed) output.write(reply.message.text);
    output.end();
    signal.throwIfAborted();
    return redact(reply, [endpoint.apiKey]);
  } catch (error) {
    throw signal.aborted ? signal.reason : thrownError(endpoint, error, began);
  } finally {
    clearTimeout(timer);
    options.signal?.removeEventListener("abort", interrupt);
  }
}
