import { createRequire } from "node:module";
import type * as Prices from "@pydantic/genai-prices";
import type { Endpoint } from "./endpoint.js";
import type { Price } from "./model.js";

/** The list price from bundled data, at the tier for short prompts. Undefined when unknown. */
export function listPrice({ provider, id }: Pick<Endpoint, "provider" | "id">): Price | undefined {
  if (provider === undefined) return undefined;
  if (provider === "ollama") return /[:-]cloud$/.test(id) ? undefined : { input: 0, output: 0 };
  const { calcPrice } = createRequire(import.meta.url)("@pydantic/genai-prices") as typeof Prices;
  const rates = calcPrice({}, id, { providerId: provider === "gemini" ? "google" : provider })?.model_price;
  const [input, output, cacheRead, cacheWrite] = ["input", "output", "cache_read", "cache_write"].map((kind) => {
    const rate = rates?.[`${kind}_mtok`];
    return typeof rate === "object" ? rate.base : rate;
  });
  return input === undefined || output === undefined ? undefined : { input, output, cacheRead, cacheWrite };
}
