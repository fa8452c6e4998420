// Ollama drops the oldest messages of a prompt that exceeds its context, or the middle of the last, and reports only
// how many tokens were left. That count is compared with the fewest tokens that the whole prompt can have.
import type { Endpoint } from "./endpoint.js";
import { modelError } from "./errors.js";
import type { Message, ModelReply, ModelRequest } from "./model.js";

/** Tokenizers split text at about these places first, and then further. */
const PIECE = /[^\s\p{L}\p{N}]?[\p{L}\p{M}]+|\p{N}{1,3}|[^\s\p{L}\p{N}]+/gu;
/** Some join a few pieces, such as those of "don't". */
const TOKENS_PER_PIECE = 0.9;
/** In tokens. Contexts are powers of two from here up, and a message is never cut to less than half of one. */
const SMALLEST_CONTEXT = 2048;

const piecesIn = (texts: readonly unknown[]): number => texts.join(" ").match(PIECE)?.length ?? 0;

/** Chat templates write calls and schemas in ways of their own, so only the words that all of them keep are counted. */
function piecesOf({ system, messages, tools = [] }: ModelRequest): number {
  const leaves = (value: unknown): unknown[] =>
    typeof value === "object" ? Object.values(value ?? {}).flatMap(leaves) : [value];
  const said = (message: Message): unknown[] =>
    message.role === "assistant"
      ? [message.text.split("</think>").at(-1), ...leaves(message.toolCalls?.map(({ name, input }) => [name, input]))]
      : [message.text];
  const offered = tools.flatMap(({ name, description, parameters }) => [
    ...[name, description],
    ...Object.entries(parameters.properties ?? {}).flatMap(([key, one]) => [key, one?.description]),
  ]);
  return piecesIn([system, ...messages.flatMap(said), ...offered]);
}

/** Throws if the server has shortened the prompt. Otherwise the reply notes the prompt's size, for the next turn. */
export function checkWholePrompt(endpoint: Endpoint, request: ModelRequest, reply: ModelReply): ModelReply {
  const { usage, message } = reply;
  if (!usage) return reply;
  const [tokens, pieces] = [usage.input, piecesOf(request)];
  const { system, messages } = request;
  const alwaysKept = piecesIn([system, messages.at(-1)?.text]) * TOKENS_PER_PIECE;
  // No shortening leaves so little: this server counts in another way.
  if (tokens < Math.min(alwaysKept, SMALLEST_CONTEXT / 2)) return reply;

  // The count of the turn before is exact, and so shows the loss of even one short message.
  const index = messages.findLastIndex(({ role }) => role === "assistant");
  const last = messages[index];
  const before = last?.role === "assistant" && last.native?.model === endpoint.name ? last.native.prompt : undefined;
  // Templates drop earlier reasoning once the user speaks again.
  const onlyGrew =
    before?.pieces === piecesOf({ ...request, messages: messages.slice(0, index) }) &&
    messages.slice(index + 1).every(({ role }) => role === "tool");
  const known = onlyGrew ? before : { tokens: 0, pieces: 0 };
  const fewest = known.tokens + (pieces - known.pieces) * TOKENS_PER_PIECE;
  const fillsContext = tokens >= SMALLEST_CONTEXT && Number.isInteger(Math.log2(tokens));
  if (tokens < fewest || (fillsContext && JSON.stringify(request).length > 4 * tokens)) {
    const text =
      `the prompt exceeds Ollama's context, so it read only ${tokens} tokens of it. ` +
      "Start Ollama with OLLAMA_CONTEXT_LENGTH=32768, or raise the context length in its settings.";
    throw modelError(endpoint, "too-long", text);
  }
  const native = message.native && { ...message.native, prompt: { tokens, pieces } };
  return { ...reply, message: { ...message, native } };
}
