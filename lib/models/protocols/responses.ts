import type OpenAI from "openai";
import { sha256 } from "../../base/hash.js";
import type { Endpoint } from "../endpoint.js";
import type { Message, ModelReply } from "../model.js";
import { type Exchange, nativeTurn, toolResult, toReply, type Turn } from "./exchange.js";
import { clientOptions } from "./transport.js";

type Response = OpenAI.Responses.Response;
type InputItem = OpenAI.Responses.ResponseInputItem;
type OutputItem = OpenAI.Responses.ResponseOutputItem;
type Converter = (items: OutputItem[]) => InputItem[];

/** OpenAI's Responses, always streamed, and with nothing stored at the server. */
export async function send(exchange: Exchange): Promise<ModelReply> {
  const { endpoint, request, signal } = exchange;
  const cap = request.maxTokens ?? endpoint.maxTokens;
  const sdk = await import("openai");
  const { toResponseInputItems } = await import("openai/lib/responses/ResponseInputItems");
  const client = new sdk.OpenAI(
    clientOptions(exchange, (response: Response) => [{ type: "response.completed", response }]),
  );
  const stream = await client.responses.create(
    {
      model: endpoint.id,
      instructions: request.system || undefined,
      input: request.messages.flatMap((message) => toItems(endpoint, message, toResponseInputItems)),
      max_output_tokens: cap,
      tools: request.tools?.length
        ? request.tools.map((tool) => ({ type: "function", ...tool, strict: false }))
        : undefined,
      reasoning: endpoint.effort ? { effort: endpoint.effort as OpenAI.ReasoningEffort } : undefined,
      temperature: endpoint.temperature,
      prompt_cache_key: endpoint.provider === "openai" && request.system ? cacheKey(request.system) : undefined,
      include: endpoint.nonReasoning ? undefined : ["reasoning.encrypted_content"],
      store: false,
      stream: true,
    },
    { signal },
  );
  const items: OutputItem[] = [];
  let response: Response | undefined;
  for await (const event of stream) {
    if (/^response\.output_|\.delta$/.test(event.type)) exchange.onOutput?.();
    switch (event.type) {
      case "response.output_text.delta":
        exchange.onText?.(event.delta);
        break;
      case "response.output_item.done":
        items.push(event.item);
        break;
      case "response.completed":
      case "response.incomplete":
      case "response.failed":
        response = event.response;
        break;
      case "error":
        throw Object.assign(new Error(event.message), { error: event });
    }
  }
  if (!response) throw new Error("the stream ended early");
  if (response.usage?.output_tokens) exchange.onOutput?.();
  if (response.status === "failed") throw Object.assign(new Error("failed"), { error: response.error ?? "a failure" });
  const turn = readTurn(response, items.length > 0 ? items : response.output);
  // llama.cpp calls a reply completed even when the cap ended it.
  const capped = !endpoint.official && turn.ending === "complete" && (turn.usage.output ?? 0) >= cap;
  return toReply(endpoint, capped ? { ...turn, ending: "cut-off", detail: "max_output_tokens" } : turn);
}

function toItems(endpoint: Endpoint, message: Message, convert: Converter): InputItem[] {
  if (message.role === "user") return [{ role: "user", content: message.text }];
  if (message.role === "tool") {
    return [{ type: "function_call_output", call_id: message.callId, output: toolResult(message) }];
  }
  const native = nativeTurn<OutputItem[]>(endpoint, message);
  if (native) return native.flatMap((item) => replay(item, convert));
  const calls = (message.toolCalls ?? []).map(({ id, name, input }): InputItem => ({
    type: "function_call",
    call_id: id,
    name,
    arguments: JSON.stringify(input),
  }));
  return message.text ? [{ role: "assistant", content: message.text }, ...calls] : calls;
}

function replay(item: OutputItem, convert: Converter): InputItem[] {
  try {
    return convert([item]);
  } catch {
    // A kind of item that is newer than the SDK goes back as it came.
    return [item as InputItem];
  }
}

function readTurn({ status = "completed", incomplete_details, usage }: Response, items: OutputItem[]): Turn {
  const parts = items.flatMap((item) => (item.type === "message" ? item.content : []));
  const refusal = parts.find((part) => part.type === "refusal");
  const reason = incomplete_details?.reason ?? status;
  const ending = status === "completed" ? "complete" : status === "incomplete" ? "cut-off" : "malformed";
  return {
    ending: refusal || reason === "content_filter" ? "refused" : ending,
    detail: refusal?.refusal || reason,
    text: items
      .flatMap((item) => (item.type === "message" ? [item.content] : []))
      .map((content) => content.map((part) => (part.type === "output_text" ? part.text : "")).join(""))
      .join("\n"),
    calls: items
      .filter((item) => item.type === "function_call")
      .map((item) => ({ id: item.call_id, name: item.name, json: item.arguments })),
    native: items,
    usage: {
      input: usage?.input_tokens,
      output: usage?.output_tokens,
      cacheRead: usage?.input_tokens_details?.cached_tokens,
      cacheWrite: usage?.input_tokens_details?.cache_write_tokens,
    },
  };
}

/** Requests with the same key are routed to the same cache. */
function cacheKey(system: string): string {
  return sha256(system).slice(0, 32);
}
