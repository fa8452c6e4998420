// The thread that runs a cross-encoder. It answers a query and some texts with a score for each text.
import { readFileSync } from "node:fs";
import { parentPort, workerData } from "node:worker_threads";
import { Tokenizer } from "@huggingface/tokenizers";
import { env, InferenceSession, Tensor } from "onnxruntime-web";
import { crossEncoder, encodePair } from "./cross-encoder.js";

const [tokenizerFile, weightsFile] = workerData as string[];
const tokenizer = new Tokenizer(JSON.parse(readFileSync(tokenizerFile, "utf8")), {});
env.wasm.numThreads = 1;
const session = InferenceSession.create(crossEncoder(readFileSync(weightsFile)));

async function score(query: string, text: string): Promise<number> {
  const rows = Object.entries(encodePair(tokenizer, query, text));
  const inputs = Object.fromEntries(rows.map(([name, row]) => [name, new Tensor("int32", row, [1, row.length])]));
  return Number(Object.values(await (await session).run(inputs))[0].data[0]);
}

parentPort!.on("message", async ([query, ...texts]: string[]) => {
  const scores: number[] = [];
  for (const text of texts) scores.push(await score(query, text));
  parentPort!.postMessage(scores);
});
