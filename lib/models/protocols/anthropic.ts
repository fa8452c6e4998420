import type Anthropic from "@anthropic-ai/sdk";
import type { Endpoint } from "../endpoint.js";
import type { Message, ModelReply } from "../model.js";
import { type Exchange, nativeTurn, toReply, type Turn } from "./exchange.js";
import { clientOptions } from "./transport.js";

const CACHE = { type: "ephemeral" } as const;

/** Any other stop reason, `schema_enforcement_failed` included, makes a turn malformed. */
const ENDINGS = new Map<string, Turn["ending"]>([
  ["end_turn", "complete"],
  ["stop_sequence", "complete"],
  ["tool_use", "complete"],
  ["max_tokens", "cut-off"],
  ["model_context_window_exceeded", "cut-off"],
  ["pause_turn", "cut-off"],
  ["refusal", "refused"],
]);

/** Anthropic's Messages, always streamed, since the SDK refuses a large cap otherwise. */
export async function send(exchange: Exchange): Promise<ModelReply> {
  const { endpoint, request, signal } = exchange;
  const options = clientOptions(exchange, asEvents);
  const sdk = await import("@anthropic-ai/sdk");
  const client = new sdk.Anthropic({
    ...options,
    openTelemetry: false,
    fetch: async (url, init) => withUsage(await options.fetch(url, init)),
  });
  const tools = request.tools?.map(({ name, description, parameters }) => ({
    name,
    description,
    input_schema: parameters as Anthropic.Tool.InputSchema,
  }));
  const stream = client.messages.stream(
    {
      model: endpoint.id,
      max_tokens: request.maxTokens ?? endpoint.maxTokens,
      system: request.system ? [{ type: "text", text: request.system, cache_control: CACHE }] : undefined,
      messages: toMessages(endpoint, request.messages),
      tools: tools?.length ? tools : undefined,
      // Writing to the cache costs extra, so messages are cached only where the conversation is likely to go on.
      cache_control: tools?.length ? CACHE : undefined,
      output_config: endpoint.effort ? { effort: endpoint.effort as Anthropic.OutputConfig["effort"] } : undefined,
      // Not in Anthropic's request type, but compatible servers take it.
      ...{ temperature: endpoint.temperature },
    },
    { signal },
  );
  // The SDK completes broken JSON by guessing, so a call's arguments are also kept as they were written.
  const written: string[] = [];
  stream.on("streamEvent", (event) => {
    if (event.type === "content_block_start") exchange.onOutput?.();
    if (event.type !== "content_block_delta") return;
    if (event.delta.type === "text_delta") exchange.onText?.(event.delta.text);
    if (event.delta.type === "input_json_delta") {
      written[event.index] = (written[event.index] ?? "") + event.delta.partial_json;
    }
  });
  return toReply(endpoint, readTurn(await stream.finalMessage(), written));
}

/** Neighbours of one role are joined, since the results of parallel calls must share a message. */
function toMessages(endpoint: Endpoint, messages: readonly Message[]): Anthropic.MessageParam[] {
  const turns: { role: "user" | "assistant"; content: Anthropic.ContentBlockParam[] }[] = [];
  for (const message of messages) {
    const role = message.role === "assistant" ? "assistant" : "user";
    // Anthropic sometimes writes a blank text block, and refuses one as input.
    const content = toBlocks(endpoint, message).filter((block) => block.type !== "text" || block.text.trim());
    const last = turns.at(-1);
    if (last?.role === role) last.content.push(...content);
    else if (content.length > 0) turns.push({ role, content });
  }
  return turns;
}

function toBlocks(endpoint: Endpoint, message: Message): Anthropic.ContentBlockParam[] {
  if (message.role === "tool") {
    return [{ type: "tool_result", tool_use_id: message.callId, content: message.text, is_error: message.isError }];
  }
  const text = { type: "text", text: message.text } as const;
  if (message.role === "user") return [text];
  const calls = (message.toolCalls ?? []).map((call) => ({ type: "tool_use", ...call }) as const);
  return nativeTurn(endpoint, message) ?? [text, ...calls];
}

function readTurn({ content, stop_reason, stop_details, usage }: Anthropic.Message, written: string[]): Turn {
  const reason = stop_reason ?? "end_turn";
  const { cache_read_input_tokens: cacheRead, cache_creation_input_tokens: cacheWrite } = usage;
  return {
    ending: ENDINGS.get(reason) ?? "malformed",
    detail: stop_details?.category ? `${reason}: ${stop_details.category}` : reason,
    text: content.map((block) => (block.type === "text" ? block.text : "")).join(""),
    calls: content.flatMap((block, index) =>
      block.type === "tool_use"
        ? [{ id: block.id, name: block.name, json: written[index] || JSON.stringify(block.input ?? {}) }]
        : [],
    ),
    native: JSON.parse(JSON.stringify(content)),
    usage: {
      // Anthropic counts cached tokens apart from the rest.
      input: usage.input_tokens + (cacheRead ?? 0) + (cacheWrite ?? 0),
      output: usage.output_tokens,
      cacheRead,
      cacheWrite,
    },
  };
}

function asEvents(message: Anthropic.Message): { type: string; message?: Anthropic.Message }[] {
  return [{ type: "message_start", message }, { type: "message_stop" }];
}

/** Adds an empty `usage` to the events that lack one, because the SDK fails on a stream without. */
function withUsage(response: Response): Response {
  let rest = "";
  const mend = (line: string): string => {
    if (!/^data:.*"message_(start|delta)"/.test(line)) return line;
    const event = JSON.parse(line.slice("data:".length));
    (event.message ?? event).usage ??= {};
    return `data: ${JSON.stringify(event)}`;
  };
  const mender = new TransformStream<string, string>({
    transform(text, output) {
      const lines = (rest + text).split("\n");
      rest = lines.pop() ?? "";
      for (const line of lines) output.enqueue(`${mend(line)}\n`);
    },
    flush: (output) => output.enqueue(rest),
  });
  const body = response.body?.pipeThrough(new TextDecoderStream()).pipeThrough(mender);
  return new Response(body?.pipeThrough(new TextEncoderStream()), { headers: response.headers });
}
