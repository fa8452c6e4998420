// The thread that runs a sentence encoder. It answers each list of texts with their vectors.
import { readFileSync } from "node:fs";
import { parentPort, workerData } from "node:worker_threads";
import { Tokenizer } from "@huggingface/tokenizers";
import { env, InferenceSession, Tensor } from "onnxruntime-web";

/** Where sentence-transformers cuts a text for this model. */
const MAX_TOKENS = 256;

const [tokenizerFile, modelFile] = workerData as string[];
const tokenizer = new Tokenizer(JSON.parse(readFileSync(tokenizerFile, "utf8")), {});
env.wasm.numThreads = 1;
const session = InferenceSession.create(readFileSync(modelFile));

/** The sum of the tokens' states. Texts go one at a time: padding would cost more than batching saves. */
async function embed(text: string): Promise<Float32Array> {
  const ids: number[] = tokenizer.encode(text.slice(0, 20 * MAX_TOKENS)).ids;
  // The closing token stays.
  if (ids.length > MAX_TOKENS) ids.splice(MAX_TOKENS - 1, ids.length - MAX_TOKENS);
  const row = (values: number[]): Tensor => new Tensor("int64", BigInt64Array.from(values, BigInt), [1, ids.length]);
  const inputs = {
    input_ids: row(ids),
    attention_mask: row(ids.map(() => 1)),
    token_type_ids: row(ids.map(() => 0)),
  };
  const states = (await (await session).run(inputs)).last_hidden_state.data as Float32Array;
  const sum = new Float32Array(states.length / ids.length);
  states.forEach((value, i) => (sum[i % sum.length] += value));
  return sum;
}

parentPort!.on("message", async (texts: string[]) => {
  const vectors: Float32Array[] = [];
  for (const text of texts) vectors.push(await embed(text));
  parentPort!.postMessage(vectors);
});
