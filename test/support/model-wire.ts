// The three protocols' forms of one scripted reply, whole and as a stream.

export interface Turn {
  text?: string;
  /** A string as `input` is sent as it stands, so it can be broken JSON. */
  toolCalls?: { id?: string; name: string; input: unknown }[];
  /** Reasoning, which comes with the protocol's signature or encrypted content. */
  thinking?: string;
  ending?: "cut-off" | "refused";
  /** The protocol's own stop reason, in place of the usual one. */
  stopReason?: string;
  /** `input` includes the cached tokens. Default 100 in and 20 out; null leaves usage out. */
  usage?: { input: number; output: number; cacheRead?: number; cacheWrite?: number } | null;
}

export interface Wire {
  whole: any;
  events: any[];
}

const chunks = (text = "") => text.match(/[^]{1,7}/gu) ?? [];
const usageOf = ({ usage = { input: 100, output: 20 } }: Turn) => usage ?? undefined;
const callsOf = ({ toolCalls = [] }: Turn) =>
  toolCalls.map(({ id, name, input }, index) => ({
    id: id ?? `call_${index}`,
    name,
    json: typeof input === "string" ? input : JSON.stringify(input),
  }));

export function chat(turn: Turn, model: string): Wire {
  const counts = usageOf(turn);
  const usage = counts && {
    prompt_tokens: counts.input,
    completion_tokens: counts.output,
    prompt_tokens_details: { cached_tokens: counts.cacheRead, cache_write_tokens: counts.cacheWrite },
  };
  const calls = callsOf(turn).map(({ id, name, json }) => ({
    id,
    type: "function",
    function: { name, arguments: json },
    ...(turn.thinking && { extra_content: { google: { thought_signature: "signed" } } }),
  }));
  const usual = turn.ending === "cut-off" ? "length" : calls.length > 0 ? "tool_calls" : "stop";
  const finish_reason = turn.stopReason ?? usual;
  const refusal = turn.ending === "refused" ? "I cannot help with that." : undefined;
  const message = {
    role: "assistant",
    content: turn.text ?? null,
    refusal,
    reasoning_content: turn.thinking,
    tool_calls: calls.length > 0 ? calls : undefined,
  };
  const deltas = [
    { role: "assistant", refusal },
    ...chunks(turn.thinking).map((reasoning_content) => ({ reasoning_content })),
    ...chunks(turn.text).map((content) => ({ content })),
    ...calls.flatMap((call, index) => [
      { tool_calls: [{ ...call, index, function: { name: call.function.name, arguments: "" } }] },
      ...chunks(call.function.arguments).map((part) => ({ tool_calls: [{ index, function: { arguments: part } }] })),
    ]),
  ];
  const chunk = (choices: object[]) => ({ id: "chat_1", object: "chat.completion.chunk", model, choices });
  return {
    whole: { id: "chat_1", object: "chat.completion", model, choices: [{ index: 0, message, finish_reason }], usage },
    events: [
      ...deltas.map((delta) => chunk([{ index: 0, delta, finish_reason: null }])),
      chunk([{ index: 0, delta: {}, finish_reason }]),
      ...(usage ? [{ ...chunk([]), usage }] : []),
      "[DONE]",
    ],
  };
}

export function responses(turn: Turn, model: string): Wire {
  const counts = usageOf(turn);
  const refusal = turn.ending === "refused" && { type: "refusal", refusal: "I cannot help with that." };
  const part = refusal || (turn.text && { type: "output_text", text: turn.text, annotations: [] });
  const output = [
    turn.thinking && { type: "reasoning", id: "rs_1", summary: [], encrypted_content: btoa(turn.thinking) },
    part && { type: "message", id: "msg_1", role: "assistant", phase: "final_answer", content: [part] },
    ...callsOf(turn).map(({ id, name, json }) => ({ type: "function_call", call_id: id, name, arguments: json })),
  ].filter(Boolean);
  const reason = turn.stopReason ?? (turn.ending === "cut-off" ? "max_output_tokens" : undefined);
  const whole = {
    id: "resp_1",
    object: "response",
    model,
    status: reason ? "incomplete" : "completed",
    incomplete_details: reason ? { reason } : null,
    output,
    usage: counts && {
      input_tokens: counts.input,
      output_tokens: counts.output,
      input_tokens_details: { cached_tokens: counts.cacheRead, cache_write_tokens: counts.cacheWrite },
    },
  };
  const events = [
    { type: "response.created", response: { ...whole, status: "in_progress", output: [], usage: null } },
    ...chunks(turn.text).map((delta) => ({ type: "response.output_text.delta", item_id: "msg_1", delta })),
    ...output.map((item, output_index) => ({ type: "response.output_item.done", output_index, item })),
    { type: `response.${whole.status}`, response: whole },
  ];
  return { whole, events };
}

export function anthropic(turn: Turn, model: string): Wire {
  const counts = usageOf(turn);
  const usage = counts && {
    input_tokens: counts.input - (counts.cacheRead ?? 0) - (counts.cacheWrite ?? 0),
    output_tokens: counts.output,
    cache_read_input_tokens: counts.cacheRead ?? null,
    cache_creation_input_tokens: counts.cacheWrite ?? null,
  };
  const blocks: { whole: object; start: object; deltas: object[] }[] = [];
  if (turn.thinking) {
    blocks.push({
      whole: { type: "thinking", thinking: turn.thinking, signature: "signed" },
      start: { type: "thinking", thinking: "", signature: "" },
      deltas: [
        ...chunks(turn.thinking).map((thinking) => ({ type: "thinking_delta", thinking })),
        { type: "signature_delta", signature: "signed" },
      ],
    });
  }
  if (turn.text) {
    const deltas = chunks(turn.text).map((text) => ({ type: "text_delta", text }));
    blocks.push({ whole: { type: "text", text: turn.text }, start: { type: "text", text: "" }, deltas });
  }
  callsOf(turn).forEach(({ id, name, json }, index) => {
    const start = { type: "tool_use", id, name, input: {} };
    const deltas = chunks(json).map((partial_json) => ({ type: "input_json_delta", partial_json }));
    blocks.push({ whole: { ...start, input: turn.toolCalls?.[index].input }, start, deltas });
  });
  const usual = turn.toolCalls?.length ? "tool_use" : "end_turn";
  const stop = {
    stop_reason:
      turn.stopReason ?? (turn.ending ? { "cut-off": "max_tokens", refused: "refusal" }[turn.ending] : usual),
    stop_details: turn.ending === "refused" ? { type: "refusal", category: "cyber" } : null,
  };
  const head = { id: "msg_1", type: "message", role: "assistant", model };
  const events = [
    { type: "message_start", message: { ...head, content: [], usage: usage && { ...usage, output_tokens: 1 } } },
    ...blocks.flatMap(({ start, deltas }, index) => [
      { type: "content_block_start", index, content_block: start },
      ...deltas.map((delta) => ({ type: "content_block_delta", index, delta })),
      { type: "content_block_stop", index },
    ]),
    { type: "message_delta", delta: stop, usage: usage && { output_tokens: usage.output_tokens } },
    { type: "message_stop" },
  ];
  return { whole: { ...head, ...stop, content: blocks.map(({ whole }) => whole), usage }, events };
}
