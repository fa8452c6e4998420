import type { Model, Usage } from "../model.js";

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

/** Two amounts made one, unit by unit. */
export function combine(a: Spend, b: Spend, how: (a: number, b: number) => number): Spend {
  const of = (unit: keyof Spend): number => how(a[unit], b[unit]);
  return { usd: of("usd"), tokens: of("tokens"), calls: of("calls"), seconds: of("seconds") };
}

/** What a budget needs to know of a model, for text or for embeddings. */
export interface Priced extends Pick<Model, "name" | "price" | "maxTokens"> {
  readonly server?: string;
  readonly unmetered?: boolean;
  readonly replayed?: boolean;
  readonly billsItself?: boolean;
}

/** The cost of one call. A model of unknown price costs no dollars here, which is why a money budget refuses it. */
export function costOf({ price }: Priced, { input, output, cacheRead = 0, cacheWrite = 0 }: Usage): Spend {
  const rates = price?.tiers?.findLast(({ above }) => input > above) ?? price;
  const millionths = rates
    ? Math.max(0, input - cacheRead - cacheWrite) * rates.input +
      cacheRead * (rates.cacheRead ?? rates.input) +
      cacheWrite * (rates.cacheWrite ?? rates.input) +
      output * rates.output
    : 0;
  return { ...NOTHING, usd: millionths / 1e6, tokens: input + output, calls: 1 };
}

/** The most that a call of at most so many tokens can cost: no part of the prompt is found in the cache. */
export function worstCase(model: Priced, input: number, output: number): Spend {
  const [plain, cached] = [costOf(model, { input, output }), costOf(model, { input, output, cacheWrite: input })];
  return cached.usd > plain.usd ? cached : plain;
}
