// BERT with a classifier of one score, as an ONNX graph with 8-bit weights, made from the model's safetensors file.
import type { Tokenizer } from "@huggingface/tokenizers";
import { Graph } from "./onnx.js";

const HEADS = 12;
/** The model reads 512 tokens, but time grows faster than length, and a passage has fewer than this. */
const [MAX_TOKENS, MAX_QUERY_TOKENS] = [320, 64];

interface Weights {
  readonly shape: number[];
  readonly values: Float32Array;
}

/** The file is the length of a JSON header, the header, and the tensors. */
function weightsIn(file: Buffer): (name: string) => Weights | undefined {
  const start = 8 + Number(file.readBigUInt64LE());
  const header = JSON.parse(file.toString("utf8", 8, start));
  return (name) => {
    if (header[name]?.dtype !== "F32") return undefined;
    const [from, to] = header[name].data_offsets.map((offset: number) => file.byteOffset + start + offset);
    return { shape: header[name].shape, values: new Float32Array(file.buffer.slice(from, to)) };
  };
}

/** Transposed, with a scale for each output and 128 for zero. */
function quantise({ shape: [outputs, inputs], values }: Weights): { bytes: Uint8Array; scales: Float32Array } {
  const [bytes, scales] = [new Uint8Array(values.length), new Float32Array(outputs)];
  for (let row = 0; row < outputs; row++) {
    let largest = 0;
    for (let i = 0; i < inputs; i++) largest = Math.max(largest, Math.abs(values[row * inputs + i]));
    const scale = (scales[row] = largest / 127 || 1);
    for (let i = 0; i < inputs; i++) bytes[i * outputs + row] = 128.5 + values[row * inputs + i] / scale;
  }
  return { bytes, scales };
}

/** Its inputs are those that `encodePair` gives, each as one row. */
export function crossEncoder(safetensors: Buffer): Buffer {
  const [graph, find] = [new Graph(), weightsIn(safetensors)];
  const weights = (name: string): Weights => {
    const found = find(name);
    if (!found) throw new Error(`its weights lack ${name}`);
    return found;
  };
  const stored = (name: string): string => {
    const { values, shape } = weights(name);
    return graph.constant(values, shape);
  };
  const dense = (name: string, x: string): string => {
    const matrix = weights(`${name}.weight`);
    const [{ bytes, scales }, [outputs, inputs]] = [quantise(matrix), matrix.shape];
    const zeros = graph.constant(new Uint8Array(outputs).fill(128), [outputs]);
    const parts = [graph.constant(bytes, [inputs, outputs]), graph.constant(scales, [outputs]), zeros];
    return graph.apply("com.microsoft:DynamicQuantizeMatMul", [x, ...parts, stored(`${name}.bias`)]);
  };
  const normalised = (name: string, ...terms: string[]): string => {
    const sum = terms.reduce((total, term) => graph.apply("Add", [total, term]));
    const parts = [stored(`${name}.LayerNorm.weight`), stored(`${name}.LayerNorm.bias`)];
    return graph.apply("LayerNormalization", [sum, ...parts], { epsilon: 1e-12 });
  };
  const embedded = (kind: string): string =>
    graph.apply("Gather", [stored(`bert.embeddings.${kind}_embeddings.weight`), graph.input(kind)]);

  let states = normalised("bert.embeddings", ...["word", "position", "token_type"].map(embedded));
  const hasLayer = (layer: number): boolean => Boolean(find(`bert.encoder.layer.${layer}.output.dense.bias`));
  for (let layer = 0; hasLayer(layer); layer++) {
    const at = `bert.encoder.layer.${layer}`;
    // The score is read from the first token, so the last layer works on no other.
    const first = (): string => graph.apply("Gather", [states, graph.constant(Int32Array.of(0), [1])], { axis: 1 });
    const asking = hasLayer(layer + 1) ? states : first();
    const parts = ["query", "key", "value"].map((part, i) =>
      dense(`${at}.attention.self.${part}`, i ? states : asking),
    );
    const heard = graph.apply("com.microsoft:MultiHeadAttention", parts, { num_heads: HEADS });
    const mixed = normalised(`${at}.attention.output`, dense(`${at}.attention.output.dense`, heard), asking);
    const wide = graph.apply("com.microsoft:Gelu", [dense(`${at}.intermediate.dense`, mixed)]);
    states = normalised(`${at}.output`, dense(`${at}.output.dense`, wide), mixed);
  }
  return graph.toModel(dense("classifier", graph.apply("Tanh", [dense("bert.pooler.dense", states)])));
}

export function encodePair(tokenizer: Tokenizer, query: string, text: string): Record<string, Int32Array> {
  const encode = (part: string, most: number): number[] => {
    const { ids } = tokenizer.encode(part.slice(0, 20 * most));
    return ids.length > most ? [...ids.slice(0, most - 1), ids.at(-1)!] : ids;
  };
  const asked = encode(query, MAX_QUERY_TOKENS);
  // The second text has no opening token.
  const word = Int32Array.from([...asked, ...encode(text, MAX_TOKENS - asked.length + 1).slice(1)]);
  return { word, position: word.map((_, i) => i), token_type: word.map((_, i) => Number(i >= asked.length)) };
}
