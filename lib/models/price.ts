import { createRequire } from "node:module";
import type * as Prices from "@pydantic/genai-prices";
import type { Endpoint } from "./endpoint.js";
import type { Price } from "./model.js";

/** The list price from bundled data, with its tiers. Undefined when unknown. An embedding model's output is free. */
export function listPrice(
  { provider, id }: Pick<Endpoint, "provider" | "id">,
  { embeds = false } = {},
): Price | undefined {
  if (provider === undefined) return undefined;
  if (provider === "ollama") return /[:-]cloud$/.test(id) ? undefined : { input: 0, output: 0 };
  const { calcPrice } = createRequire(import.meta.url)("@pydantic/genai-prices") as typeof Prices;
  const listed = calcPrice({}, id, { providerId: provider === "gemini" ? "google" : provider })?.model_price;
  const rates = ["input", "output", "cache_read", "cache_write"].map((kind) => listed?.[`${kind}_mtok`]);
  if (rates[0] === undefined || (rates[1] === undefined && !embeds)) return undefined;
  const past = (tokens: number): Price => {
    const [input = 0, output = 0, cacheRead, cacheWrite] = rates.map((rate) =>
      typeof rate === "object" ? (rate.tiers.findLast(({ start }) => start <= tokens)?.price ?? rate.base) : rate,
    );
    return { input, output, cacheRead, cacheWrite };
  };
  const starts = new Set(rates.flatMap((rate) => (typeof rate === "object" ? rate.tiers.map((t) => t.start) : [])));
  const tiers = [...starts].sort((a, b) => a - b).map((above) => ({ above, ...past(above) }));
  return { ...past(-1), ...(tiers.length > 0 && { tiers }) };
}
