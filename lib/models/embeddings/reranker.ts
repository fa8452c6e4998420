import { type LocalModel, startLocal } from "./local.js";

/** Gives each text a score, in order. The higher, the better it answers the query. */
export type RerankFunction = (query: string, texts: string[]) => Promise<ArrayLike<number>> | ArrayLike<number>;

/**
 * `local` runs ms-marco-MiniLM-L6-v2 here, and downloads it once; `{ folder }` reads that model from a folder instead.
 * A function is your own model.
 */
export type RerankerOption = "local" | { readonly folder: string } | RerankFunction;

export interface Reranker {
  score(query: string, texts: string[]): Promise<number[]>;
  close?(): Promise<void>;
}

const CROSS_ENCODER: LocalModel = {
  ...{ what: "reranker", option: "reranker", repository: "cross-encoder/ms-marco-MiniLM-L6-v2" },
  worker: "dist/models/embeddings/rerank-worker.js",
  files: {
    "tokenizer.json": "d241a60d5e8f04cc1b2b3e9ef7a4921b27bf526d9f6050ab90f9267a1f9e5c66",
    "model.safetensors": "821d1aa69520101d6e0737f78a042ae25b19e5cb9160701909d10434f4aeb0ae",
  },
};

export async function resolveReranker(option: RerankerOption): Promise<Reranker> {
  if (typeof option === "function") return { score: checked(option) };
  const folder = (option as { folder?: unknown } | null)?.folder;
  if (option !== "local" && typeof folder !== "string") {
    throw new Error('reranker must be "local", { folder } or a function.');
  }
  const { ask, close } = await startLocal<number>(CROSS_ENCODER, folder as string | undefined);
  return { score: checked((query, texts) => ask([query, ...texts])), close };
}

function checked(rerank: RerankFunction): Reranker["score"] {
  return async (query, texts) => {
    const scores = Array.from((await rerank(query, texts)) ?? []);
    if (scores.length === texts.length && scores.every(Number.isFinite)) return scores;
    throw new Error(`The reranker must give a list of ${texts.length} numbers, one for each text.`);
  };
}
