import { createHash, randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir, rename, writeFile } from "node:fs/promises";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { Worker } from "node:worker_threads";
import pLimit from "p-limit";
import type { Embedder } from "./embedding.js";

const NAME = "all-MiniLM-L6-v2";

/** The files of Xenova/all-MiniLM-L6-v2 that are used, with their SHA-256. The 8-bit weights run three times as fast. */
const FILES = {
  "tokenizer.json": "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
  "onnx/model_quantized.onnx": "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
};

/** The model on a thread of its own, from `folder` or else from the user's cache, which is filled if need be. */
export async function localEmbedder(folder?: string): Promise<Embedder> {
  const root = resolve(folder ?? join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "evosage", NAME));
  for (const [file, hash] of Object.entries(FILES)) {
    if (existsSync(join(root, file))) continue;
    if (folder !== undefined) throw new Error(`${root} lacks ${file}. It should be a copy of Xenova/${NAME}.`);
    await download(file, hash, join(root, file));
  }
  const workerData = Object.keys(FILES).map((file) => join(root, file));
  // The caller's flags, such as a TypeScript loader, would only slow the start.
  const worker = new Worker(new URL("../../dist/models/embedding-worker.js", import.meta.url), {
    workerData,
    execArgv: [],
  });
  let waiting: { resolve(vectors: Float32Array[]): void; reject(error: Error): void } | undefined;
  let ended: Error | undefined;
  const end = (error: Error): void => {
    ended ??= error;
    waiting?.reject(ended);
  };
  worker.on("message", (vectors) => waiting?.resolve(vectors));
  worker.on("error", (error) => end(new Error(`The embedding model in ${root} failed: ${error.message}`)));
  worker.on("exit", () => end(new Error("The embedding model is closed.")));
  const ask = (texts: string[]): Promise<Float32Array[]> =>
    new Promise<Float32Array[]>((resolve, reject) => {
      if (ended) throw ended;
      waiting = { resolve, reject };
      // The thread keeps the process alive only while someone waits for it.
      worker.ref();
      worker.postMessage(texts);
    }).finally(() => worker.unref());
  const inTurn = pLimit(1);
  return { name: NAME, embed: (texts) => inTurn(ask, texts), close: async () => void (await worker.terminate()) };
}

async function download(file: string, hash: string, path: string): Promise<void> {
  const hub = (process.env.HF_ENDPOINT || "https://huggingface.co").replace(/\/+$/, "");
  const url = `${hub}/Xenova/${NAME}/resolve/main/${file}`;
  let bytes: Buffer;
  try {
    const response = await fetch(url, { signal: AbortSignal.timeout(30 * 60_000) });
    if (!response.ok) throw new Error(`HTTP ${response.status}`);
    bytes = Buffer.from(await response.arrayBuffer());
    if (createHash("sha256").update(bytes).digest("hex") !== hash) throw new Error("its checksum is wrong");
  } catch (error) {
    const { message } = ((error as Error).cause ?? error) as Error;
    throw new Error(`Cannot download ${url}: ${message}. With a copy of the model, pass embeddings: { folder }.`, {
      cause: error,
    });
  }
  // Renamed once it is whole, so that neither a kill nor a second process leaves half a file.
  const partial = `${path}.${randomUUID()}`;
  await mkdir(dirname(path), { recursive: true });
  await writeFile(partial, bytes);
  await rename(partial, path);
}
