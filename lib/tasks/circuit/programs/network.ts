import { Builder, type Circuit, inputsOf, shuffle, type Steps } from "./aig.js";
import { Simulation } from "./simulation.js";

/**
 * A circuit that is changed in place, with the values of its nodes on the table's rows, 32 rows to a word. Of a large
 * table it holds a sample: each change is then checked on all rows, and a row that refutes one joins the sample.
 */
export class Network {
  readonly inputs: number;
  readonly words: number;
  readonly capacity: number;
  /** The literals that feed node n are at 2n and 2n + 1. */
  readonly fanins: Int32Array;
  readonly values: Int32Array;
  /** The gates, each after those that feed it. The first `size` count. */
  readonly order: Int32Array;
  size = 0;
  /** Counts simple operations, as a measure of time that is the same on every machine. */
  work = 0;

  // `open` sets the rest, for one gate.
  /** The rows on which the gate's value reaches an output. */
  readonly care: Int32Array;
  /** The nodes that do not depend on the gate, from which it can be rebuilt. */
  readonly divisors: Int32Array;
  divisorCount = 0;
  /** The gates that only it needs have a bit each. For each node, these are the bits of those that the node needs. */
  readonly keeps: Int32Array;

  private readonly outputs: Int32Array;
  private readonly uses: Int32Array;
  readonly outputUses: Int32Array;
  private readonly free: number[] = [];
  /** The gates that depend on the open one, in order. */
  readonly above: Int32Array;
  aboveCount = 0;
  private readonly exact: Simulation | null;
  private oldest = 0;
  private sizeWhenOpened = 0;
  /** 0 for a node that does not depend on the open gate, 1 if it does, and 2 if it also has `flipped` values. */
  private readonly reach: Uint8Array;
  /** Each node's values if the open gate were inverted, from this offset in `values`. */
  private readonly flipped: number;
  private readonly changed: Int32Array;

  constructor(circuit: Circuit, steps: Steps) {
    const inputs = (this.inputs = circuit.inputs);
    const all = Math.ceil(2 ** inputs / 32);
    const sample = Math.min(64, 8 + (circuit.gates.length >> 5));
    const words = (this.words = all > 2 * sample ? sample : all);
    const capacity = (this.capacity = inputs + circuit.gates.length + Math.min(circuit.gates.length >> 1, 500) + 64);
    const perNode = (): Int32Array => new Int32Array(capacity);
    [this.order, this.divisors, this.keeps] = [perNode(), perNode(), perNode()];
    [this.uses, this.outputUses, this.above] = [perNode(), perNode(), perNode()];
    [this.care, this.changed] = [new Int32Array(words), new Int32Array(words)];
    this.fanins = new Int32Array(2 * capacity);
    this.reach = new Uint8Array(capacity);
    this.flipped = capacity * words;
    this.values = new Int32Array(2 * this.flipped);
    this.exact = words < all ? new Simulation(this, steps) : null;
    // In a random order of the rows, two different functions nearly always differ in the first word.
    const rows = Array.from({ length: 32 * words }, (_, k) => (this.exact ? steps.pick(32 * all) : k));
    shuffle(rows, steps).forEach((row, k) => {
      for (let i = 0; i < inputs; i++) this.values[(i + 1) * words + (k >> 5)] |= ((row >> i) & 1) << k;
    });
    for (let node = capacity - 1; node > inputs; node--) this.free.push(node);
    for (const [a, b] of circuit.gates) this.and(a, b);
    this.outputs = Int32Array.from(circuit.outputs);
    for (const literal of this.outputs) this.outputUses[literal >> 1]++;
    for (const literal of [...circuit.gates.flat(), ...circuit.outputs]) this.uses[literal >> 1]++;
    this.work += 20_000 + 100 * inputs * words + 4 * this.flipped;
  }

  /** Whether there is room for the gates of one more change. */
  get hasRoom(): boolean {
    return this.free.length > 24;
  }

  /** Takes a gate out, and returns how many gates go with it, itself included. `replace` or `close` must follow. */
  open(gate: number): number {
    const { fanins, order, reach, divisors, keeps, uses, above, inputs, size } = this;
    const freed = 1 + this.release(fanins[2 * gate] >> 1) + this.release(fanins[2 * gate + 1] >> 1);
    let [count, aboveCount, bit] = [0, 0, 0];
    for (let node = 0; node <= inputs; node++) divisors[count++] = node;
    for (let i = 0; i < size; i++) {
      const node = order[i];
      const a = fanins[2 * node] >> 1;
      const b = fanins[2 * node + 1] >> 1;
      if (node === gate) reach[node] = 2;
      else if ((reach[node] = reach[a] | reach[b] ? 1 : 0)) above[aboveCount++] = node;
      else {
        keeps[node] = uses[node] > 0 ? 0 : keeps[a] | keeps[b] | (1 << bit++);
        if (uses[node] > 0 || bit <= 30) divisors[count++] = node;
      }
    }
    this.divisorCount = count;
    this.sizeWhenOpened = size;
    this.aboveCount = aboveCount;
    this.work += 100 + 6 * size;
    this.findCare(gate);
    return freed;
  }

  /** Puts the open gate back. */
  close(gate: number): void {
    this.retain(this.fanins[2 * gate] >> 1);
    this.retain(this.fanins[2 * gate + 1] >> 1);
  }

  /** Adds a gate, which counts as using its fanins only once something uses it. */
  and(a: number, b: number): number {
    const { values, words } = this;
    const node = (this.order[this.size++] = this.free.pop()!);
    this.fanins[2 * node] = a;
    this.fanins[2 * node + 1] = b;
    this.reach[node] = 0;
    const [to, x, y, notX, notY] = [node * words, (a >> 1) * words, (b >> 1) * words, -(a & 1), -(b & 1)];
    for (let w = 0; w < words; w++) values[to + w] = (values[x + w] ^ notX) & (values[y + w] ^ notY);
    this.exact?.compute(node);
    return 2 * node;
  }

  /** Puts a literal in the open gate's place. It must equal the gate on `care`. False if another row refutes it. */
  replace(gate: number, literal: number): boolean {
    const row = this.exact ? this.exact.substitute(gate, literal) : -1;
    if (row < 0) this.commit(gate, literal);
    else {
      while (this.size > this.sizeWhenOpened) this.free.push(this.order[--this.size]);
      this.close(gate);
      this.learn(row);
    }
    return row < 0;
  }

  /** Puts a row into the sample, in place of the oldest. */
  private learn(row: number): void {
    const at = (this.oldest = (this.oldest + 1) % (32 * this.words));
    for (let i = -this.inputs; i < this.size; i++) {
      const node = i < 0 ? -i : this.order[i];
      const word = node * this.words + (at >> 5);
      this.values[word] = (this.values[word] & ~(1 << at)) | (this.exact!.valueAt(node, row) << at);
    }
    this.work += 10 * this.size;
  }

  private commit(gate: number, literal: number): void {
    const { fanins, order, reach, uses, above, aboveCount, outputs, values, words, changed, care, flipped } = this;
    const node = literal >> 1;
    this.retain(node);
    uses[node] += uses[gate] - 1;
    uses[gate] = 0;
    if (this.outputUses[gate] > 0) {
      this.outputUses[node] += this.outputUses[gate];
      this.outputUses[gate] = 0;
      for (let i = 0; i < outputs.length; i++) if (outputs[i] >> 1 === gate) outputs[i] = literal ^ (outputs[i] & 1);
    }
    let changes = 0;
    for (let w = 0; w < words; w++) {
      care[w] = values[gate * words + w] ^ values[node * words + w] ^ -(literal & 1);
      if (care[w] !== 0) changed[changes++] = w;
    }
    let size = 0;
    for (let i = 0; i < this.size; i++) {
      if (uses[order[i]] === 0) this.free.push(order[i]);
      else if (reach[order[i]] === 0) order[size++] = order[i];
    }
    for (let i = 0; i < aboveCount; i++) {
      const next = (order[size++] = above[i]);
      for (let k = 2 * next; k < 2 * next + 2; k++) if (fanins[k] >> 1 === gate) fanins[k] = literal ^ (fanins[k] & 1);
      if (reach[next] < 2) continue;
      for (let k = 0; k < changes; k++) {
        const at = next * words + changed[k];
        values[at] ^= (values[at] ^ values[at + flipped]) & care[changed[k]];
      }
    }
    this.size = size;
    this.work += 4 * size + 4 * words + aboveCount * changes;
  }

  toCircuit(): Circuit {
    const builder = new Builder(this.inputs);
    const copies = new Int32Array(this.capacity);
    copies.set(inputsOf(this.inputs), 1);
    const copy = (literal: number): number => copies[literal >> 1] ^ (literal & 1);
    for (const node of this.order.subarray(0, this.size)) {
      copies[node] = builder.and(copy(this.fanins[2 * node]), copy(this.fanins[2 * node + 1]));
    }
    this.work += 200 * this.size;
    return builder.finish(Array.from(this.outputs, copy));
  }

  /** Inverts the gate and simulates what depends on it. */
  private findCare(gate: number): void {
    const { fanins, values, words, care, reach, above, aboveCount, flipped, outputUses } = this;
    care.fill(outputUses[gate] > 0 ? -1 : 0);
    if (outputUses[gate] > 0) return;
    for (let at = gate * words; at < (gate + 1) * words; at++) values[at + flipped] = ~values[at];
    for (let i = 0; i < aboveCount; i++) {
      const node = above[i];
      const a = fanins[2 * node];
      const b = fanins[2 * node + 1];
      if (reach[a >> 1] < 2 && reach[b >> 1] < 2) continue;
      const x = (a >> 1) * words + (reach[a >> 1] >> 1) * flipped;
      const y = (b >> 1) * words + (reach[b >> 1] >> 1) * flipped;
      const notX = -(a & 1);
      const notY = -(b & 1);
      const from = node * words;
      const to = from + flipped;
      for (let w = 0; w < words; w++) values[to + w] = (values[x + w] ^ notX) & (values[y + w] ^ notY);
      let same = 0;
      while (same < words && values[to + same] === values[from + same]) same++;
      if (same < words) reach[node] = 2;
      if (outputUses[node] > 0) for (let w = same; w < words; w++) care[w] |= values[to + w] ^ values[from + w];
      this.work += 10 + 2 * words;
    }
  }

  /** Counts one use less of a node, and returns how many gates that leaves unused. */
  private release(node: number): number {
    if (--this.uses[node] > 0 || node <= this.inputs) return 0;
    return 1 + this.release(this.fanins[2 * node] >> 1) + this.release(this.fanins[2 * node + 1] >> 1);
  }

  private retain(node: number): void {
    if (this.uses[node]++ > 0 || node <= this.inputs) return;
    this.retain(this.fanins[2 * node] >> 1);
    this.retain(this.fanins[2 * node + 1] >> 1);
  }
}
