import { interruptible } from "../../base/interrupt.js";
import { Budget } from "../budget/budget.js";
import { toEndpoint } from "../endpoint.js";
import { localEmbedder } from "./local.js";
import { modelError, thrownError } from "../errors.js";
import { metered, payer } from "../budget/meter.js";
import type { Usage } from "../model.js";
import { listPrice } from "../price.js";
import { clientOptions } from "../protocols/transport.js";
import { type ModelSettings, parseSettings } from "../settings.js";
import type { Priced } from "../budget/spend.js";

/** Gives one vector for each text, in order. */
export type EmbedFunction = (texts: string[]) => Promise<readonly ArrayLike<number>[]> | readonly ArrayLike<number>[];

/**
 * `local` runs all-MiniLM-L6-v2 here, and downloads it once; `{ folder }` reads that model from a folder instead.
 * `openai:<id>`, `gemini:<id>`, `ollama:<id>` and `{ name, baseURL }` ask a server. A function is your own model.
 */
export type EmbeddingOption =
  | string
  | { readonly folder: string }
  | Pick<ModelSettings, "name" | "baseURL" | "apiKey" | "price" | "timeoutSeconds">
  | EmbedFunction;

export interface Embedder {
  readonly name: string;
  readonly embed: EmbedFunction;
  /** The server's model, whose requests are paid for. */
  readonly model?: Priced;
  close?(): Promise<void>;
}

/** `budget` pays for a server's work, unless an agent is asking. */
export async function resolveEmbedder(option: EmbeddingOption, budget = new Budget()): Promise<Embedder> {
  if (typeof option === "function") return { name: "a function of your own", embed: option };
  if (option === "local") return localEmbedder();
  if (typeof option === "string" && option.includes(":")) return serverEmbedder({ name: option }, budget);
  if (typeof option === "object" && option !== null) {
    if ("name" in option) return serverEmbedder(option, budget);
    if (typeof option.folder === "string") return localEmbedder(option.folder);
  }
  throw new Error(
    'embeddings must be "local", { folder }, a name such as "openai:<id>", { name, baseURL } or a function.',
  );
}

/** Vectors of length 1, or all zeros. Throws unless there is one for each text, all finite and of one size. */
export async function embedAll(embedder: Embedder, texts: string[], size?: number): Promise<Float32Array[]> {
  const vectors = await embedder.embed(texts);
  const refuse = (fault: string): never => {
    throw new Error(`The embedding model (${embedder.name}) ${fault}.`);
  };
  if (vectors?.length !== texts.length) refuse(`must give a list of ${texts.length} vectors, one for each text`);
  return Array.from(vectors, (given) => {
    const vector = Float32Array.from(given ?? []);
    if (vector.length === 0 || !vector.every(Number.isFinite)) refuse("gave something other than a list of numbers");
    if (vector.length !== (size ??= vector.length)) refuse(`gave ${vector.length} numbers where it had given ${size}`);
    const length = Math.sqrt(dot(vector, vector)) || 1;
    return vector.map((value) => value / length);
  });
}

export const dot = (a: Float32Array, b: Float32Array): number => a.reduce((sum, value, i) => sum + value * b[i], 0);

/** Servers refuse long inputs, so a long text is known by its start. */
const MAX_CHARACTERS = 4000;

/** OpenAI's embeddings protocol, with the same rules for addresses and keys as a language model has. */
function serverEmbedder(settings: { readonly name: string }, own: Budget): Embedder {
  if (/^anthropic:/i.test(settings.name)) throw new Error('Anthropic offers no embeddings. Try embeddings: "local".');
  const endpoint = toEndpoint(parseSettings({ timeoutSeconds: 120, ...settings }));
  const price = endpoint.price ?? listPrice(endpoint, { embeds: true });
  const model = { name: endpoint.name, server: endpoint.baseURL, price };
  const attempt = async (input: string[], stop: AbortSignal): Promise<{ vectors: number[][]; usage: Usage | null }> => {
    const controller = new AbortController();
    const signal = AbortSignal.any([controller.signal, stop]);
    const fail = (reason: unknown): void => controller.abort(reason);
    const late = (): void => fail(modelError(endpoint, "timeout", `no reply within ${endpoint.timeoutSeconds} s`));
    const timer = setTimeout(late, endpoint.timeoutSeconds * 1000);
    try {
      const { OpenAI } = await import("openai");
      const client = new OpenAI(clientOptions({ endpoint, request: { messages: [] }, signal, fail }));
      const reply = await client.embeddings.create({ model: endpoint.id, input, encoding_format: "float" }, { signal });
      const vectors = reply.data.toSorted((a, b) => (a.index ?? 0) - (b.index ?? 0)).map(({ embedding }) => embedding);
      return { vectors, usage: reply.usage?.prompt_tokens ? { input: reply.usage.prompt_tokens, output: 0 } : null };
    } catch (error) {
      throw signal.aborted ? signal.reason : thrownError(endpoint, error);
    } finally {
      clearTimeout(timer);
    }
  };
  const embed = (texts: string[]): Promise<number[][]> =>
    interruptible(async (interrupt) => {
      const { budget = own, signal: outer } = payer.getStore() ?? {};
      const signal = outer ? AbortSignal.any([outer, interrupt]) : interrupt;
      const input = texts.map((text) => text.slice(0, MAX_CHARACTERS).replace(/\p{Surrogate}$/u, ""));
      // The quotes and commas stand for the tokens that mark each text's ends.
      const size = { input: Buffer.byteLength(JSON.stringify(input)), output: 0 };
      return (await metered(model, size, () => attempt(input, signal), { budget, signal })).vectors;
    });
  return { name: endpoint.name, model, embed };
}
