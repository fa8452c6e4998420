import { redact, redactStream } from "../base/secrets.js";
import pLimit, { type LimitFunction } from "p-limit";
import { unlessAborted } from "../base/interrupt.js";
import type { Endpoint } from "./endpoint.js";
import { modelError, thrownError } from "./errors.js";
import { type CallOptions, ModelError, type ModelReply, type ModelRequest } from "./model.js";
import { send as anthropic } from "./protocols/anthropic.js";
import { send as chat } from "./protocols/chat.js";
import { send as responses } from "./protocols/responses.js";
import { toolFor } from "./protocols/schema.js";
import { checkWholePrompt } from "./truncation.js";

const PROTOCOLS = { chat, responses, anthropic };

/** The calls to each server that takes only so many at once. */
const queues = new Map<string, LimitFunction>();

/** One attempt, when its turn comes. Throws a `ModelError`, or the reason of the caller's signal. */
export async function call(endpoint: Endpoint, asked: ModelRequest, options: CallOptions = {}): Promise<ModelReply> {
  const { baseURL, concurrency, apiKey } = endpoint;
  const request = redact({ ...asked, tools: asked.tools?.map((tool) => toolFor(endpoint, tool)) }, [apiKey]);
  if (concurrency === undefined) return attempt(endpoint, request, options);
  const key = `${concurrency} ${baseURL}`;
  if (!queues.has(key)) queues.set(key, pLimit(concurrency));
  const reply = queues.get(key)!(attempt, endpoint, request, options);
  return options.signal ? unlessAborted(reply, options.signal) : reply;
}

async function attempt(endpoint: Endpoint, request: ModelRequest, options: CallOptions): Promise<ModelReply> {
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
    const whole = endpoint.ollama ? checkWholePrompt(endpoint, request, reply) : reply;
    return redact(whole, [endpoint.apiKey]);
  } catch (error) {
    if (signal.aborted) throw signal.reason;
    throw error instanceof ModelError ? error : thrownError(endpoint, error, began);
  } finally {
    clearTimeout(timer);
    options.signal?.removeEventListener("abort", interrupt);
  }
}
