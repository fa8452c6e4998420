import { pathToFileURL } from "node:url";
import type { MemoryOptions } from "../../dist/memory/memory.js";

export const MODEL_FLAGS = { embeddings: { type: "string" }, reranker: { type: "string" } } as const;

/** Each flag is as the option of that name, or the path of an .mjs module that exports a function of that name. */
export async function modelsOf(flags: Partial<Record<keyof typeof MODEL_FLAGS, string>>): Promise<MemoryOptions> {
  const read = async (name: keyof typeof MODEL_FLAGS) =>
    flags[name]?.endsWith(".mjs") ? (await import(pathToFileURL(flags[name]).href))[name] : flags[name];
  return { embeddings: await read("embeddings"), reranker: await read("reranker") };
}
