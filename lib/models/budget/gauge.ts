import { createHash } from "node:crypto";
import type { Message, ModelRequest, Usage } from "../model.js";

/** Tokens allowed for what a server adds: its chat template, and its instructions on using tools. */
const TEMPLATE_TOKENS = 200;
const TOOL_TOKENS = 800;

/** How many conversations are remembered. */
const KEPT = 1000;

const bytesOf = (value: unknown): number => Buffer.byteLength(JSON.stringify(value) ?? "");
const neutral = (message: Message): unknown => ({ ...message, native: undefined });

/** A turn is sent in one form or the other, never both. */
const sizeOf = (message: Message): number =>
  Math.max(bytesOf(neutral(message)), message.role === "assistant" ? bytesOf(message.native?.content) : 0);

/**
 * Bounds the tokens in one model's prompts. The part of a conversation that has been sent before takes what the server
 * counted then. The rest takes a token for each byte, since no tokenizer makes more.
 */
export class Gauge {
  readonly #counted = new Map<string, Usage>();
  /** The most by which a server has counted more than was sent, as one that adds a prompt of its own does. */
  #added = 0;

  /** `learn` takes the usage that the request turned out to have. */
  measure({ system, tools, messages }: ModelRequest): { tokens: number; learn(usage: Usage): void } {
    const hash = createHash("sha256").update(JSON.stringify([system, tools]));
    const added = this.#added;
    let tokens = bytesOf([system, tools]) + TEMPLATE_TOKENS + (tools?.length ? TOOL_TOKENS : 0) + added;
    let key = "";
    let known: Usage | undefined;
    for (const message of messages) {
      // A reply comes back with its reasoning, which is no longer than was counted, however long its encrypted form.
      const isReply = known && message.role === "assistant";
      tokens += isReply ? known!.output + bytesOf(neutral(message)) : sizeOf(message);
      key = hash
        .update(JSON.stringify(neutral(message)))
        .copy()
        .digest("base64");
      known = this.#counted.get(key);
      if (known) tokens = known.input + TEMPLATE_TOKENS;
    }
    const learn = (usage: Usage): void => {
      if (usage.input > tokens) this.#added = Math.max(this.#added, added + usage.input - tokens + TEMPLATE_TOKENS);
      this.#counted.set(key, usage);
      if (this.#counted.size > KEPT) this.#counted.delete(this.#counted.keys().next().value!);
    };
    return { tokens, learn };
  }
}
