import type OpenAI from "openai";
import type { Endpoint } from "../endpoint.js";
import type { Message, ModelReply } from "../model.js";
import { type Exchange, nativeTurn, toolResult, toReply, type Turn } from "./exchange.js";
import { clientOptions } from "./transport.js";

type Completion = Pick<OpenAI.ChatCompletion, "choices" | "usage">;
type Call = OpenAI.ChatCompletionMessageFunctionToolCall;

const ENDINGS = new Map<string, Turn["ending"]>([
  ...["stop", "tool_calls", "function_call", "eos", "eos_token", "end_turn", "stop_sequence"].map(
    (reason) => [reason, "complete"] as const,
  ),
  ...["length", "max_tokens", "model_length"].map((reason) => [reason, "cut-off"] as const),
  ["content_filter", "refused"],
]);

/** Chat Completions, as compatible servers speak it. It streams from Ollama, and for a caller who wants the text as it comes. */
export async function send(exchange: Exchange): Promise<ModelReply> {
  const { endpoint, request, signal, onText } = exchange;
  const body: OpenAI.ChatCompletionCreateParamsNonStreaming = {
    model: endpoint.id,
    messages: [
      ...(request.system ? [{ role: "system", content: request.system } as const] : []),
      ...request.messages.map((message) => toMessage(endpoint, message)),
    ],
    [endpoint.maxTokensField]: request.maxTokens ?? endpoint.maxTokens,
    tools: request.tools?.length ? request.tools.map((tool) => ({ type: "function", function: tool })) : undefined,
    reasoning_effort: endpoint.effort as OpenAI.ReasoningEffort | undefined,
    temperature: endpoint.temperature,
  };
  const sdk = await import("openai");
  const streamed = onText !== undefined || endpoint.ollama;
  const { completions } = new sdk.OpenAI(clientOptions(exchange, streamed ? asChunks : undefined)).chat;
  const streaming = { stream: true, stream_options: { include_usage: true } } as const;
  const completion = streamed
    ? await gather(await completions.create({ ...body, ...streaming }, { signal }), exchange)
    : await completions.create(body, { signal });
  return toReply(endpoint, readTurn(completion, request.messages.length));
}

function toMessage(endpoint: Endpoint, message: Message): OpenAI.ChatCompletionMessageParam {
  if (message.role === "user") return { role: "user", content: message.text };
  if (message.role === "tool") return { role: "tool", tool_call_id: message.callId, content: toolResult(message) };
  const calls = message.toolCalls?.map(({ id, name, input }): Call => ({
    id,
    type: "function",
    function: { name, arguments: JSON.stringify(input) },
  }));
  const neutral = { role: "assistant", content: message.text, tool_calls: calls?.length ? calls : undefined } as const;
  return nativeTurn(endpoint, message) ?? neutral;
}

function readTurn({ choices, usage }: Completion, position: number): Turn {
  const message = choices?.[0]?.message;
  const reason = choices?.[0]?.finish_reason || "stop";
  const calls = (message?.tool_calls ?? []) as Call[];
  // Some servers give no ids, yet each result must name its call.
  calls.forEach((call, index) => (call.id ||= `call_${position}_${index}`));
  const content = message?.content as string | { text?: string }[] | null | undefined;
  const rest = usage ? usage.total_tokens - usage.prompt_tokens : 0;
  return {
    ending: !message ? "malformed" : message.refusal ? "refused" : (ENDINGS.get(reason.toLowerCase()) ?? "malformed"),
    detail: message ? message.refusal || reason : "the reply holds no message",
    text: Array.isArray(content) ? content.map((part) => part.text ?? "").join("") : String(content ?? ""),
    calls: calls.map(({ id, function: { name, arguments: json } }) => ({ id, name, json: asText(json) })),
    native: { ...message, role: "assistant", content: content ?? (calls.length > 0 ? null : "") },
    usage: {
      input: usage?.prompt_tokens,
      // Gemini's thinking is billed as output, yet stands only in the total.
      output: rest > (usage?.completion_tokens ?? 0) ? rest : usage?.completion_tokens,
      cacheRead: usage?.prompt_tokens_details?.cached_tokens,
      cacheWrite: usage?.prompt_tokens_details?.cache_write_tokens,
    },
  };
}

/** Joins a stream's deltas. The SDK's own helper loses tool calls that have no index, as Gemini's do not. */
async function gather(
  stream: AsyncIterable<OpenAI.ChatCompletionChunk>,
  { onText, onOutput }: Exchange,
): Promise<Completion> {
  const message: Record<string, unknown> = {};
  const calls: Call[] = [];
  const byIndex = new Map<number, Call>();
  let reason: string | null = null;
  let usage: Completion["usage"];
  for await (const chunk of stream) {
    usage = chunk.usage ?? usage;
    reason = chunk.choices?.[0]?.finish_reason || reason;
    const { tool_calls: parts, role: _role, ...fields } = chunk.choices?.[0]?.delta ?? {};
    // Content, refusal, and reasoning under either of its names, all arrive in pieces.
    for (const [field, value] of Object.entries(fields)) {
      if (typeof value === "string") message[field] = `${message[field] ?? ""}${value}`;
      else if (Array.isArray(value)) message[field] = [message[field] ?? [], value].flat();
      else if (value !== null) message[field] = value;
    }
    if (parts?.length || Object.values(fields).some(Boolean)) onOutput?.();
    if (typeof fields.content === "string") onText?.(fields.content);
    for (const { index, id, type: _type, function: piece, ...extras } of parts ?? []) {
      let call = index === undefined ? calls.at(-1) : byIndex.get(index);
      if (!call || (id ? call.id && id !== call.id : index === undefined && piece?.name)) {
        calls.push((call = { id: "", type: "function", function: { name: "", arguments: "" } }));
        byIndex.set(index, call);
      }
      Object.assign(call, extras);
      call.id ||= id ?? "";
      call.function.name ||= piece?.name ?? "";
      call.function.arguments += asText(piece?.arguments);
    }
  }
  if (!reason) throw new Error("the stream ended early");
  if (calls.length > 0) message.tool_calls = calls;
  return { choices: [{ message, finish_reason: reason }], usage } as unknown as Completion;
}

function asChunks({ choices, usage }: Completion): object[] {
  const { message, finish_reason } = choices[0];
  const delta = { ...message, tool_calls: message.tool_calls?.map((call, index) => ({ ...call, index })) };
  return [{ choices: [{ delta, finish_reason: finish_reason || "stop" }], usage }];
}

/** Some servers send a call's arguments already parsed. */
function asText(json: unknown): string {
  return typeof json === "string" ? json : json ? JSON.stringify(json) : "";
}
