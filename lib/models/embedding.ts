import { toEndpoint } from "./endpoint.js";
import { localEmbedder } from "./embedding-local.js";
import { modelError, thrownError } from "./errors.js";
import { clientOptions } from "./protocols/transport.js";
import { withRetries } from "./retry.js";
import { parseSettings } from "./settings.js";

/** Gives one vector for each text, in order. */
export type EmbedFunction = (texts: string[]) => Promise<readonly ArrayLike<number>[]> | readonly ArrayLike<number>[];

/**
 * `local` runs all-MiniLM-L6-v2 here, and downloads it once; `{ folder }` reads that model from a folder instead.
 * `openai:<id>`, `gemini:<id>`, `ollama:<id>` and `{ name, baseURL }` ask a server. A function is your own model.
 */
export type EmbeddingOption =
  | string
  | { readonly folder: string }
  | { readonly name: string; readonly baseURL?: string; readonly apiKey?: string; readonly timeoutSeconds?: number }
  | EmbedFunction;

export interface Embedder {
  readonly name: string;
  readonly embed: EmbedFunction;
  close?(): Promise<void>;
}

export async function resolveEmbedder(option: EmbeddingOption): Promise<Embedder> {
  if (typeof option === "function") return { name: "a function of your own", embed: option };
  if (option === "local") return localEmbedder();
  if (typeof option === "string" && option.includes(":")) return serverEmbedder({ name: option });
  if (typeof option === "object" && option !== null) {
    if ("name" in option) return serverEmbedder(option);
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
function serverEmbedder(settings: { readonly name: string }): Embedder {
  if (/^anthropic:/i.test(settings.name)) throw new Error('Anthropic offers no embeddings. Try embeddings: "local".');
  const endpoint = toEndpoint(parseSettings({ timeoutSeconds: 120, ...settings }));
  const attempt = async (texts: string[]): Promise<number[][]> => {
    const controller = new AbortController();
    const { signal } = controller;
    const fail = (reason: unknown): void => controller.abort(reason);
    const late = (): void => fail(modelError(endpoint, "timeout", `no reply within ${endpoint.timeoutSeconds} s`));
    const timer = setTimeout(late, endpoint.timeoutSeconds * 1000);
    try {
      const { OpenAI } = await import("openai");
      const client = new OpenAI(clientOptions({ endpoint, request: { messages: [] }, signal, fail }));
      const input = texts.map((text) => text.slice(0, MAX_CHARACTERS).replace(/\p{Surrogate}$/u, ""));
      const reply = await client.embeddings.create({ model: endpoint.id, input, encoding_format: "float" }, { signal });
      return reply.data.toSorted((a, b) => (a.index ?? 0) - (b.index ?? 0)).map(({ embedding }) => embedding);
    } catch (error) {
      throw signal.aborted ? signal.reason : thrownError(endpoint, error);
    } finally {
      clearTimeout(timer);
    }
  };
  return { name: endpoint.name, embed: (texts) => withRetries(() => attempt(texts)) };
}
