import { existsSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { Worker } from "node:worker_threads";
import pLimit from "p-limit";
import { download } from "../../base/download.js";
import { cacheFolder, writeWhole } from "../../base/files.js";
import { sha256 } from "../../base/hash.js";
import { packagePath } from "../../base/package.js";

/** A model on Hugging Face, and the program that runs it. */
export interface LocalModel {
  /** For messages: what it is, and the option that names it. */
  readonly what: string;
  readonly option: string;
  readonly repository: string;
  /** The files that are used, with their SHA-256. The worker gets their paths in this order. */
  readonly files: Readonly<Record<string, string>>;
  readonly worker: string;
}

interface Thread<Answer> {
  ask(texts: string[]): Promise<Answer[]>;
  close(): Promise<void>;
}

/** The 8-bit weights run three times as fast. */
const ENCODER: LocalModel = {
  ...{ what: "embedding model", option: "embeddings", repository: "Xenova/all-MiniLM-L6-v2" },
  worker: "dist/models/embeddings/worker.js",
  files: {
    "tokenizer.json": "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
    "onnx/model_quantized.onnx": "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
  },
};

interface LocalEmbedder {
  readonly name: string;
  embed(texts: string[]): Promise<Float32Array[]>;
  close(): Promise<void>;
}

export async function localEmbedder(folder?: string): Promise<LocalEmbedder> {
  const { ask, close } = await startLocal<Float32Array>(ENCODER, folder);
  return { name: basename(ENCODER.repository), embed: ask, close };
}

/** The model on a thread of its own, from `folder` or else from the user's cache, which is filled if need be. */
export async function startLocal<Answer>(model: LocalModel, folder?: string): Promise<Thread<Answer>> {
  const { what, repository, files } = model;
  const root = resolve(folder ?? cacheFolder(basename(repository)));
  for (const file of Object.keys(files)) {
    if (existsSync(join(root, file))) continue;
    if (folder !== undefined) throw new Error(`${root} lacks ${file}. It should be a copy of ${repository}.`);
    writeWhole(join(root, file), await fromHub(model, file));
  }
  const workerData = Object.keys(files).map((file) => join(root, file));
  // The caller's flags, such as a TypeScript loader, would only slow the start.
  const worker = new Worker(packagePath(model.worker), { workerData, execArgv: [] });
  let waiting: { resolve(answers: Answer[]): void; reject(error: Error): void } | undefined;
  let ended: Error | undefined;
  const end = (error: Error): void => {
    ended ??= error;
    waiting?.reject(ended);
  };
  worker.on("message", (answers) => waiting?.resolve(answers));
  worker.on("error", (error) => end(new Error(`The ${what} in ${root} failed: ${error.message}`)));
  worker.on("exit", () => end(new Error(`The ${what} is closed.`)));
  worker.unref();
  const ask = (texts: string[]): Promise<Answer[]> =>
    new Promise<Answer[]>((resolve, reject) => {
      if (ended) throw ended;
      waiting = { resolve, reject };
      // The thread keeps the process alive only while someone waits for it.
      worker.ref();
      worker.postMessage(texts);
    }).finally(() => worker.unref());
  const inTurn = pLimit(1);
  return { ask: (texts) => inTurn(ask, texts), close: async () => void (await worker.terminate()) };
}

async function fromHub({ repository, files, option }: LocalModel, file: string): Promise<Buffer> {
  const hub = (process.env.HF_ENDPOINT || "https://huggingface.co").replace(/\/+$/, "");
  const url = `${hub}/${repository}/resolve/main/${file}`;
  try {
    const bytes = await download(url, { seconds: 30 * 60 });
    if (sha256(bytes) !== files[file]) throw new Error("its checksum is wrong");
    return bytes;
  } catch (error) {
    const { message } = error as Error;
    throw new Error(`Cannot download ${url}: ${message}. With a copy of the model, pass ${option}: { folder }.`, {
      cause: error,
    });
  }
}
