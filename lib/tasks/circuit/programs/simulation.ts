import type { Steps } from "./aig.js";

/** The words that are simulated together. A wrong change is mostly found out in the first batch. */
const BATCH = 64;

/** The values of an input on 32 rows of the table, from row 32 × word. */
export function inputWord(input: number, word: number): number {
  return input < 5
    ? [0xaaaaaaaa, 0xcccccccc, 0xf0f0f0f0, 0xff00ff00, 0xffff0000][input] | 0
    : -((word >> (input - 5)) & 1);
}

/** What a simulation reads of a network. */
interface Wiring {
  readonly inputs: number;
  readonly capacity: number;
  readonly fanins: Int32Array;
  readonly outputUses: Int32Array;
  readonly above: Int32Array;
  readonly aboveCount: number;
  work: number;
}

/** The value of every node on every row. It checks each change that a network finds on a sample of the rows. */
export class Simulation {
  private readonly words: number;
  private readonly values: Int32Array;
  /** The words in which the new gate differs from the old. */
  private readonly changed: Int32Array;
  /** The last batch in which each node's values changed. */
  private readonly stamps: Float64Array;
  private stamp = 0;

  constructor(
    private readonly network: Wiring,
    private readonly steps: Steps,
  ) {
    const words = (this.words = 2 ** network.inputs / 32);
    this.values = new Int32Array(network.capacity * words);
    this.changed = new Int32Array(words);
    this.stamps = new Float64Array(network.capacity);
    for (let i = 0; i < network.inputs; i++) {
      for (let w = 0; w < words; w++) this.values[(i + 1) * words + w] = inputWord(i, w);
    }
  }

  valueAt(node: number, row: number): number {
    return (this.values[node * this.words + (row >> 5)] >> row) & 1;
  }

  compute(gate: number): void {
    const { values, words, network } = this;
    const a = network.fanins[2 * gate];
    const b = network.fanins[2 * gate + 1];
    const [to, x, y, notX, notY] = [gate * words, (a >> 1) * words, (b >> 1) * words, -(a & 1), -(b & 1)];
    for (let w = 0; w < words; w++) values[to + w] = (values[x + w] ^ notX) & (values[y + w] ^ notY);
    network.work += 2 * words;
  }

  /** Gives the open gate a literal's values and returns −1, or else returns a row on which an output would go wrong. */
  substitute(gate: number, literal: number): number {
    const { values, words, changed, network } = this;
    const [to, from, invert] = [gate * words, (literal >> 1) * words, -(literal & 1)];
    const first = this.steps.pick(words);
    let count = 0;
    for (let k = 0; k < words;) {
      const begin = count;
      for (; k < words && count < begin + BATCH; k++) {
        const w = k ^ first;
        const differs = values[to + w] ^ values[from + w] ^ invert;
        if (differs === 0) continue;
        if (network.outputUses[gate] > 0) return this.rowIn(w, differs);
        values[to + w] ^= differs;
        changed[count++] = w;
      }
      const row = count > begin ? this.spread(gate, begin, count) : -1;
      if (row < 0) continue;
      this.compute(gate);
      this.spread(gate, 0, count);
      return row;
    }
    network.work += 2 * words;
    return -1;
  }

  /** Brings some of the changed words up to date above the gate. It stops at an output that would change. */
  private spread(gate: number, begin: number, end: number): number {
    const { values, words, changed, stamps, network } = this;
    const { fanins, above, aboveCount, outputUses } = network;
    const stamp = (stamps[gate] = ++this.stamp);
    for (let i = 0; i < aboveCount; i++) {
      const node = above[i];
      const a = fanins[2 * node];
      const b = fanins[2 * node + 1];
      if (stamps[a >> 1] !== stamp && stamps[b >> 1] !== stamp) continue;
      const to = node * words;
      const x = (a >> 1) * words;
      const y = (b >> 1) * words;
      const notX = -(a & 1);
      const notY = -(b & 1);
      const isOutput = outputUses[node] > 0;
      network.work += 10 + 3 * (end - begin);
      let any = 0;
      for (let k = begin; k < end; k++) {
        const w = changed[k];
        const value = (values[x + w] ^ notX) & (values[y + w] ^ notY);
        any |= value ^ values[to + w];
        if (isOutput && any !== 0) return this.rowIn(w, any);
        values[to + w] = value;
      }
      if (any !== 0) stamps[node] = stamp;
    }
    network.work += 3 * aboveCount;
    return -1;
  }

  private rowIn(word: number, bits: number): number {
    let bit = this.steps.pick(32);
    while (((bits >> bit) & 1) === 0) bit = (bit + 1) & 31;
    return 32 * word + bit;
  }
}
