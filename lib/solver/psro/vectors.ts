// This file also runs in the sandbox, so it uses nothing of Node.

type Combine = (out: number, bytes: number, firstTerm: number, endOfTerms: number) => void;

const PAGE_BYTES = 65_536;

/** Vectors of one length in WebAssembly memory, and fast weighted sums of them. */
export class Vectors {
  /** Entry k of vector v is at `v * stride + k`. */
  readonly data: Float64Array;
  readonly stride: number;
  private readonly out: Float64Array;
  /** Two views of the terms of the sum in hand, as combine.wat reads them. */
  private readonly weights: Float64Array;
  private readonly addresses: Int32Array;
  private terms = 0;
  private readonly combine: Combine;

  constructor(kernel: WebAssembly.Module, count: number, length: number) {
    this.stride = length + (length % 2);
    const termsAt = 8 * this.stride * (count + 1);
    const memory = new WebAssembly.Memory({ initial: Math.ceil((termsAt + 16 * (count + 3)) / PAGE_BYTES) });
    this.combine = new WebAssembly.Instance(kernel, { kernel: { memory } }).exports.combine as Combine;
    this.data = new Float64Array(memory.buffer, 0, count * this.stride);
    this.out = new Float64Array(memory.buffer, this.data.byteLength, this.stride);
    this.weights = new Float64Array(memory.buffer, termsAt);
    this.addresses = new Int32Array(memory.buffer, termsAt);
  }

  /**
   * Adds terms to the sum in hand: vector `first + k` times `scale * weights[k]`, for each k below `count`. A term whose
   * weight is at most `least` in size is left out.
   */
  add(first: number, weights: Float64Array, count: number, scale = 1, least = 0): void {
    const { weights: termWeights, addresses, stride } = this;
    let terms = this.terms;
    for (let k = 0; k < count; k++) {
      const weight = scale * weights[k];
      if (Math.abs(weight) <= least) continue;
      termWeights[2 * terms] = weight;
      addresses[4 * terms + 2] = 8 * stride * (first + k);
      terms++;
    }
    this.terms = terms;
  }

  /** Finishes the sum in hand. The first `length` entries of the result are valid, until the next sum. */
  sum(length: number): Float64Array {
    const { weights, out } = this;
    let terms = this.terms;
    this.terms = 0;
    for (let k = 0; k < length; k++) out[k] = 0;
    if (terms === 0) return out;
    for (; terms % 4 !== 0; terms++) weights[2 * terms] = 0;
    this.combine(out.byteOffset, 16 * ((length + 1) >> 1), weights.byteOffset, weights.byteOffset + 16 * terms);
    return out;
  }
}
