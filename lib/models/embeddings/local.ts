import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { Worker } from "node:worker_threads";
import pLimit from "p-limit";
import { download } from "../../base/download.js";
import { cacheFolder, writeWhole } from "../../base/files.js";
import { sha256 } from "../../base/hash.js";
import { packagePath } from "../../base/package.js";

interface LocalEmbedder {
  readonly name: string;
  embed(texts: string[]): Promise<Float32Array[]>;
  close(): Promise<void>;
}

const NAME = "all-MiniLM-L6-v2";

/** The files of Xenova/all-MiniLM-L6-v2 that are used, with their SHA-256. The 8-bit weights run three times as fast. */
const FILES = {
  "tokenizer.json": "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
  "onnx/model_quantized.onnx": "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
};

/** The model on a thread of its own, from `folder` or else from the user's cache, which is filled if need be. */
export async function localEmbedder(folder?: string): Promise<LocalEmbedder> {
  const root = resolve(folder ?? cacheFolder(NAME));
  for (const [file, hash] of Object.entries(FILES)) {
    if (existsSync(join(root, file))) continue;
    if (folder !== undefined) throw new Error(`${root} lacks ${file}. It should be a copy of Xenova/${NAME}.`);
    writeWhole(join(root, file), await fromHub(file, hash));
  }
  const workerData = Object.keys(FILES).map((file) => join(root, file));
  // The caller's flags, such as a TypeScript loader, would only slow the start.
  const worker = new Worker(packagePath("dist/models/embeddings/worker.js"), {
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

async function fromHub(file: string, hash: string): Promise<Buffer> {
  const hub = (process.env.HF_ENDPOINT || "https://huggingface.co").replace(/\/+$/, "");
  const url = `${hub}/Xenova/${NAME}/resolve/main/${file}`;
  try {
    const bytes = await download(url, { seconds: 30 * 60 });
    if (sha256(bytes) !== hash) throw new Error("its checksum is wrong");
    return bytes;
  } catch (error) {
    const { message } = error as Error;
    throw new Error(`Cannot download ${url}: ${message}. With a copy of the model, pass embeddings: { folder }.`, {
      cause: error,
    });
  }
}
