import type { Model, ModelRequest, Usage } from "./model.js";

export interface Spend {
  /** US dollars. */
  readonly usd: number;
  /** Input and output tokens together. */
  readonly tokens: number;
  /** Requests to a model, failed ones too. */
  readonly calls: number;
  /** Wall-clock time at work. */
  readonly seconds: number;
}

export const NOTHING: Spend = { usd: 0, tokens: 0, calls: 0, seconds: 0 };

/** Tokens allowed for what a server adds: its chat template, and its instructions on using tools. */
const TEMPLATE_TOKENS = 200;
const TOOL_TOKENS = 800;

/** Providers charge up to double for a prompt of more tokens than this, so it is counted double. */
const LONG_PROMPT = 200_000;

/** The cost of one call. A model of unknown price costs no dollars here, which is why a money budget refuses it. */
export function costOf({ price }: Model, { input, output, cacheRead = 0, cacheWrite = 0 }: Usage): Spend {
  const millionths = price
    ? Math.max(0, input - cacheRead - cacheWrite) * price.input +
      cacheRead * (price.cacheRead ?? price.input) +
      cacheWrite * (price.cacheWrite ?? price.input) +
      output * price.output
    : 0;
  return { ...NOTHING, usd: (millionths / 1e6) * (input > LONG_PROMPT ? 2 : 1), tokens: input + output, calls: 1 };
}

/** The most that a call can cost. No tokenizer makes more than one token of a byte. */
export function worstCase(model: Model, request: ModelRequest, defaultCap: number): Spend {
  const input =
    Buffer.byteLength(JSON.stringify(request)) + TEMPLATE_TOKENS + (request.tools?.length ? TOOL_TOKENS : 0);
  const output = request.maxTokens ?? model.maxTokens ?? defaultCap;
  const [plain, cached] = [costOf(model, { input, output }), costOf(model, { input, output, cacheWrite: input })];
  return cached.usd > plain.usd ? cached : plain;
}
