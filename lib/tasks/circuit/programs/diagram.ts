import { not, type Steps, type Table, shuffle } from "./aig.js";

/** The most nodes in a diagram as it is first built. */
const MAX_NODES = 100_000;

/** The nodes that test one input. A function is a literal of a level; on every level, 0 is false and 1 is true. */
class Level {
  readonly low = [0];
  readonly high = [0];
  /** How many of the nodes depend on the input. */
  tests = 0;
  readonly products = new Map<number, number>();
  private readonly known = new Map([[0, 0]]);

  constructor(readonly input: number) {}

  /** The function that is `low` where the input is 0, and `high` where it is 1. Both are of the next level. */
  node(low: number, high: number): number {
    if (low & 1) return not(this.node(not(low), not(high)));
    // Small keys are much quicker, so the pair is numbered shell by shell.
    const key = low < high ? high * high + low : low * low + low + high;
    let found = this.known.get(key);
    if (found === undefined) {
      this.known.set(key, (found = 2 * this.low.length));
      this.low.push(low);
      this.high.push(high);
      if (low !== high) this.tests++;
    }
    return found;
  }

  lowOf(f: number): number {
    return this.low[f >> 1] ^ (f & 1);
  }

  highOf(f: number): number {
    return this.high[f >> 1] ^ (f & 1);
  }
}

/** A binary decision diagram of all outputs. No path skips a level, so two levels can be swapped by themselves. */
export class Diagram {
  readonly levels: Level[] = [];
  readonly roots: number[];

  constructor({ inputs, lines }: Table) {
    for (let input = inputs - 1; input >= 0; input--) this.levels.push(new Level(input));
    const row = new Int32Array(2 ** inputs);
    this.roots = lines.map((line) => {
      for (let x = 0; x < row.length; x++) row[x] = line.charCodeAt(row.length - 1 - x) & 1;
      for (let depth = inputs - 1; depth >= 0; depth--) {
        const level = this.levels[depth];
        for (let x = 0; x < 1 << depth; x++) row[x] = level.node(row[2 * x], row[2 * x + 1]);
      }
      if (this.size > MAX_NODES) throw new RangeError(`its decision diagram has more than ${MAX_NODES} nodes`);
      return row[0];
    });
  }

  get size(): number {
    return this.levels.reduce((sum, { tests }) => sum + tests, 0);
  }

  and(depth: number, f: number, g: number): number {
    if (f > g) return this.and(depth, g, f);
    if (f === 0 || f === not(g)) return 0;
    if (f === 1 || f === g) return g;
    const level = this.levels[depth];
    let product = level.products.get(g * g + f);
    if (product === undefined) {
      const low = this.and(depth + 1, level.lowOf(f), level.lowOf(g));
      product = level.node(low, this.and(depth + 1, level.highOf(f), level.highOf(g)));
      level.products.set(g * g + f, product);
    }
    return product;
  }

  or(depth: number, f: number, g: number): number {
    return not(this.and(depth, not(f), not(g)));
  }

  /** Shuffles the inputs of a small diagram, and moves each in turn to its best place, `rounds` times (Rudell's sifting). */
  reorder(rounds: number, steps: Steps): void {
    let [work, going] = [(this.roots.length << this.levels.length) / 8, true];
    const move = (from: number, to: number): void => {
      for (let at = from; at !== to; at += Math.sign(to - from)) work += this.swap(to > from ? at : at - 1);
      for (; work > 5000; work -= 5000) going = steps.next();
    };
    const depthOf = (input: number): number => this.levels.findIndex((level) => level.input === input);
    const inputs = this.levels.map(({ input }) => input);
    if (this.size < 5000) shuffle(inputs, steps).forEach((input, depth) => going && move(depthOf(input), depth));
    for (let round = 0; round < rounds; round++) {
      for (const input of shuffle(inputs, steps)) {
        if (!going) return;
        move(depthOf(input), 0);
        let [best, least] = [0, this.size + steps.random()];
        for (let depth = 1; depth < inputs.length; depth++) {
          move(depth - 1, depth);
          const size = this.size + steps.random();
          if (size < least) [best, least] = [depth, size];
        }
        move(inputs.length - 1, best);
      }
    }
  }

  /** Swaps a level with the next, and returns the work done. The upper nodes keep their numbers. */
  private swap(depth: number): number {
    const [above, below] = [this.levels[depth], this.levels[depth + 1]];
    const [upper, lower] = [new Level(below.input), new Level(above.input)];
    for (let i = 1; i < above.low.length; i++) {
      const [f, g] = [above.low[i], above.high[i]];
      upper.node(lower.node(below.lowOf(f), below.lowOf(g)), lower.node(below.highOf(f), below.highOf(g)));
    }
    this.levels.splice(depth, 2, upper, lower);
    return 10 + above.low.length;
  }
}
