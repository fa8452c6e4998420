import type { Steps } from "./aig.js";
import type { Network } from "./network.js";

/** The most links in a replacement. */
const MAX_LINKS = 5;
/** The most literals for which a partner is sought, in each set. */
const SAMPLE = 8;
/** The chance of a link of two literals, where the limit allows one. */
const TWO_LITERALS = 0.3;

function countBits(bits: number): number {
  let count = 0;
  for (; bits !== 0; bits &= bits - 1) count++;
  return count;
}

/**
 * Rebuilds one gate from other nodes, so that it keeps its value wherever that matters. The replacement is a chain such as
 * a AND (b OR (c AND d)). Each link settles some of the rows that must be 0, or some that must be 1, and leaves the rest.
 */
export class Resubstitution {
  /** The rows that are left on which the rest of the chain must be 0, and then those on which it must be 1. */
  private readonly rows: Int32Array;
  /** For each of those two sets, the literals that are 1 on all of it. */
  private readonly covers: Int32Array;
  private readonly coverCounts = new Int32Array(2);
  /** For each set, the numbers of its words that are not empty. */
  private readonly filled: Int32Array;
  private readonly filledCounts = new Int32Array(2);
  /** Three numbers a link: the set that it covers, and two literals whose OR does so. */
  private readonly links = new Int32Array(3 * MAX_LINKS);
  private readonly chosen = new Int32Array(3 * MAX_LINKS);
  private chosenLinks = 0;
  private chosenEnd = 0;
  private gate = 0;
  private limit = 0;
  private greedy = true;
  private offers = 0;

  constructor(
    private readonly network: Network,
    private readonly steps: Steps,
  ) {
    this.rows = new Int32Array(2 * network.words);
    this.filled = new Int32Array(2 * network.words);
    this.covers = new Int32Array(4 * network.capacity);
  }

  /**
   * Replaces a gate at random, at a cost of at most `slack` more gates. With no slack it takes the cheapest that it finds.
   * False if the replacement held only on the network's sample, so that another try is worthwhile.
   */
  move(gate: number, slack: number): boolean {
    const { network, rows, links, steps } = this;
    const { values, words, care, keeps } = network;
    this.limit = network.open(gate) + slack;
    this.gate = gate;
    this.greedy = slack === 0;
    this.offers = 0;
    for (let w = 0; w < words; w++) {
      rows[w] = care[w] & ~values[gate * words + w];
      rows[words + w] = care[w] & values[gate * words + w];
    }
    for (let depth = 0, gates = 0, kept = 0; ; depth++) {
      this.listWords();
      this.findCovers(depth, gates, kept);
      const left = this.limit - gates - countBits(kept);
      if (left < 1) break;
      this.findPairs(0, depth, gates, kept);
      this.findPairs(1, depth, gates, kept);
      if (left < 2 || depth === MAX_LINKS - 1) break;
      if (!(left > 2 && steps.random() < TWO_LITERALS ? this.linkTwo(depth) : this.linkOne(depth))) break;
      const set = links[3 * depth];
      const a = links[3 * depth + 1];
      const b = links[3 * depth + 2];
      for (let w = 0; w < words; w++) {
        rows[(1 - set) * words + w] &=
          (values[(a >> 1) * words + w] ^ -(a & 1)) | (values[(b >> 1) * words + w] ^ -(b & 1));
      }
      gates += b === 0 ? 1 : 2;
      kept |= keeps[a >> 1] | keeps[b >> 1];
    }
    if (this.offers > 0) return network.replace(gate, this.buildChosen());
    network.close(gate);
    return true;
  }

  private buildChosen(): number {
    const { network } = this;
    let literal = this.chosenEnd;
    for (let at = 3 * this.chosenLinks - 3; at >= 0; at -= 3) {
      const invert = 1 - this.chosen[at];
      const a = this.chosen[at + 1];
      const b = this.chosen[at + 2];
      literal = network.and(b === 0 ? a : network.and(a ^ 1, b ^ 1) ^ 1, literal ^ invert) ^ invert;
    }
    return literal;
  }

  private listWords(): void {
    const { rows, filled } = this;
    const { words } = this.network;
    for (let set = 0; set < 2; set++) {
      let count = 0;
      for (let w = 0; w < words; w++) if (rows[set * words + w] !== 0) filled[set * words + count++] = w;
      this.filledCounts[set] = count;
    }
    this.network.work += 8 * words;
  }

  /** Whether a AND b is 0 on all of a set. */
  private avoids(set: number, a: number, b: number): boolean {
    const { rows, filled } = this;
    const { values, words } = this.network;
    const from = set * words;
    const x = (a >> 1) * words;
    const y = (b >> 1) * words;
    const count = this.filledCounts[set];
    let k = 0;
    for (; k < count; k++) {
      const w = filled[from + k];
      if ((rows[from + w] & (values[x + w] ^ -(a & 1)) & (values[y + w] ^ -(b & 1))) !== 0) break;
    }
    this.network.work += 8 + 3 * k;
    return k === count;
  }

  /** Lists the literals that cover one set and not the other, and offers those that need no further gate. */
  private findCovers(depth: number, gates: number, kept: number): void {
    const { rows, filled, covers, coverCounts, network } = this;
    const { values, words, divisors, divisorCount, capacity, keeps } = network;
    const zeros = this.filledCounts[0];
    const ones = this.filledCounts[1];
    coverCounts[0] = coverCounts[1] = 0;
    let work = 0;
    for (let i = 0; i < divisorCount; i++) {
      const node = divisors[i];
      const at = node * words;
      // Whether the node is ever high, and ever low, on each set.
      let high0 = 0;
      let low0 = 0;
      let high1 = 0;
      let low1 = 0;
      let k = 0;
      for (; k < zeros && (high0 === 0 || low0 === 0); k++) {
        const w = filled[k];
        high0 |= rows[w] & values[at + w];
        low0 |= rows[w] & ~values[at + w];
      }
      work += k;
      for (k = 0; k < ones && (high1 === 0 || low1 === 0); k++) {
        const w = filled[words + k];
        high1 |= rows[words + w] & values[at + w];
        low1 |= rows[words + w] & ~values[at + w];
      }
      work += k;
      if (high0 !== 0 && low0 !== 0 && high1 !== 0 && low1 !== 0) continue;
      if ((high0 | low1) === 0) this.offer(gates + countBits(kept | keeps[node]), depth, 2 * node);
      else if ((low0 | high1) === 0) this.offer(gates + countBits(kept | keeps[node]), depth, 2 * node + 1);
      else if (high1 !== 0 && low1 !== 0) covers[coverCounts[0]++] = 2 * node + (low0 === 0 ? 0 : 1);
      else if (high0 !== 0 && low0 !== 0) covers[2 * capacity + coverCounts[1]++] = 2 * node + (low1 === 0 ? 0 : 1);
    }
    network.work += 6 * work;
  }

  /** Offers pairs of literals that cover a set, and whose AND avoids the other. Of many, it tries a sample. */
  private findPairs(set: number, depth: number, gates: number, kept: number): void {
    const { covers, links, gate } = this;
    const { keeps, fanins, capacity } = this.network;
    const left = fanins[2 * gate];
    const right = fanins[2 * gate + 1];
    const from = 2 * capacity * set;
    const count = this.coverCounts[set];
    for (let i = 0; i < count - 1 && i < SAMPLE; i++) {
      const drawn = from + i + (count > SAMPLE ? this.steps.pick(count - i) : 0);
      const a = covers[drawn];
      covers[drawn] = covers[from + i];
      covers[from + i] = a;
      for (let j = i + 1; j < count; j++) {
        const b = covers[from + j];
        if (!this.avoids(1 - set, a, b)) continue;
        if (depth === 0 && ((a === left && b === right) || (a === right && b === left))) continue;
        links[3 * depth] = set;
        links[3 * depth + 1] = a;
        links[3 * depth + 2] = 0;
        this.offer(gates + 1 + countBits(kept | keeps[a >> 1] | keeps[b >> 1]), depth + 1, b ^ (1 - set));
      }
    }
  }

  /** Draws a link of one literal. */
  private linkOne(depth: number): boolean {
    const { coverCounts, links, network } = this;
    if (coverCounts[0] + coverCounts[1] === 0) return false;
    const drawn = this.steps.pick(coverCounts[0] + coverCounts[1]);
    const set = (links[3 * depth] = drawn < coverCounts[0] ? 0 : 1);
    links[3 * depth + 1] = this.covers[drawn + set * (2 * network.capacity - coverCounts[0])];
    links[3 * depth + 2] = 0;
    return true;
  }

  /** Draws a link of two literals, one from just below the gate. Multiplexers and exclusive ors need such links. */
  private linkTwo(depth: number): boolean {
    const { links, steps, network } = this;
    const { fanins, inputs, divisors, divisorCount, keeps } = network;
    let node = this.gate;
    do node = fanins[2 * node + steps.pick(2)] >> 1;
    while (node > inputs && (keeps[node] !== 0 || steps.random() < 0.3));
    const a = 2 * node + steps.pick(2);
    const set = steps.pick(2);
    if (this.avoids(set, a, a)) return this.linkOne(depth);
    let found = 0;
    for (let i = 2; i < 2 * divisorCount; i++) {
      const b = 2 * divisors[i >> 1] + (i & 1);
      if (!this.avoids(set, a, b) || this.avoids(1 - set, a, b) || this.avoids(set, b, b)) continue;
      if (steps.pick(++found) === 0) links[3 * depth + 2] = b ^ 1;
    }
    links[3 * depth] = set;
    links[3 * depth + 1] = a ^ 1;
    return found > 0;
  }

  /** Keeps one of the replacements within the limit, each with the same chance. */
  private offer(cost: number, linkCount: number, end: number): void {
    if (cost > this.limit) return;
    if (cost < this.limit && this.greedy) {
      this.limit = cost;
      this.offers = 0;
    }
    if (++this.offers > 1 && this.steps.pick(this.offers) > 0) return;
    for (let k = 0; k < 3 * linkCount; k++) this.chosen[k] = this.links[k];
    this.chosenLinks = linkCount;
    this.chosenEnd = end;
  }
}
