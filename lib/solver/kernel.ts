// This file also runs in the sandbox, so it uses nothing of Node.
import type { SequenceForm } from "./tree/game.js";

/** The functions of kernel.wat. */
type Passes = Record<
  "multiply" | "collect" | "collectTwo" | "collectTiles" | "backward" | "forward" | "walk",
  (...args: number[]) => number
>;

const PAGE_BYTES = 65_536;

/** A game and its players' current policies in WebAssembly memory, with the passes over them. */
export class Kernel {
  /** The probability that each sequence is played by its own player. */
  readonly plan: Float64Array;
  readonly policy: Float64Array;
  /** Each action's regret, after `evaluate`. */
  readonly value: Float64Array;
  /** Each set's counterfactual reach, after `evaluate`. */
  readonly setValue: Float64Array;
  private readonly payoffs: number;
  private readonly chance: number;
  private readonly product: number;
  private readonly sequences: number;
  private readonly tiles: number;
  private readonly tileWeights: number;
  private readonly firstAction: number;
  private readonly parent: number;
  private readonly tree: number;
  private readonly treeNumbers: number;
  private readonly childValue: number;
  private readonly reach: number;
  private readonly passes: Passes;

  constructor(
    private readonly form: SequenceForm,
    module: WebAssembly.Module,
  ) {
    const { players, size, rows } = form;
    const infosets = form.parent.length;
    const productRows = players > 3 ? rows : 0;
    const stored = form.treeNumbers.length + form.tileWeights.length;
    const doubles = 4 * (size + 1) + infosets + (players + 1) * (rows + 1) + productRows + stored;
    const integers = Math.max(players, 2) * rows + 2 * infosets + 1 + form.tree.length + form.tiles.length;
    const memory = new WebAssembly.Memory({ initial: Math.ceil((8 * doubles + 4 * integers) / PAGE_BYTES) });
    this.passes = new WebAssembly.Instance(module, { kernel: { memory } }).exports as Passes;

    let used = 0;
    const reserve = (length: number): Float64Array => {
      used += 8 * length;
      return new Float64Array(memory.buffer, used - 8 * length, length);
    };
    const store = (data: Float64Array | Int32Array, View: typeof Float64Array | typeof Int32Array): number => {
      new View(memory.buffer, used, data.length).set(data);
      used += data.byteLength;
      return used - data.byteLength;
    };
    this.plan = reserve(size + 1);
    this.policy = reserve(size + 1);
    this.value = reserve(size + 1);
    this.setValue = reserve(infosets);
    this.product = reserve(productRows).byteOffset;
    this.childValue = reserve(size + 1).byteOffset;
    this.reach = reserve(players + 1).fill(1).byteOffset;
    this.treeNumbers = store(form.treeNumbers, Float64Array);
    this.payoffs = store(form.payoffs, Float64Array);
    this.chance = store(form.chance, Float64Array);
    this.tileWeights = store(form.tileWeights, Float64Array);
    this.tiles = store(form.tiles, Int32Array);
    this.tree = store(form.tree, Int32Array);
    this.sequences = store(form.sequences, Int32Array);
    // A lone player gets an opponent who never moves.
    if (players === 1) store(new Int32Array(rows).fill(size), Int32Array);
    this.firstAction = store(form.firstAction.map(toByteOffset), Int32Array);
    this.parent = store(form.parent.map(toByteOffset), Int32Array);

    this.plan[size] = 1;
    for (let player = 0; player < players; player++) this.adoptPolicy(player);
  }

  /** The regrets that `evaluate` gives but for rounding, at several times the cost. */
  computeRegretsByHistory(player: number): void {
    const { tree, treeNumbers, form, firstAction, childValue, reach } = this;
    const policy = this.policy.byteOffset;
    const value = this.value.fill(0).byteOffset;
    this.passes.walk(tree, treeNumbers, player, form.players, firstAction, policy, value, childValue, reach);
  }

  /** Normalises the player's weights in `policy` and plays them from now on. Returns -1, or a set with bad weights. */
  adoptPolicy(player: number): number {
    const from = this.form.firstSet[player];
    const to = this.form.firstSet[player + 1];
    return from === to ? -1 : this.passes.forward(from, to, this.firstAction, this.parent, this.policy.byteOffset);
  }

  /**
   * Computes the player's regrets, or else the counterfactual reach of each set, which is its counterfactual value in a
   * game that always pays 1.
   */
  evaluate(player: number, what: "regrets" | "reaches"): void {
    const { passes, value, policy, setValue, tiles } = this;
    const { players, rows, firstSet, firstAction, firstTile } = this.form;
    const from = firstSet[player];
    const to = firstSet[player + 1];
    if (from === to) return;
    value.fill(0, firstAction[from], firstAction[to]);
    const first = tiles + 4 * firstTile[player];
    const end = tiles + 4 * firstTile[player + 1];
    if (what === "reaches") this.collectRows(player, this.chance);
    else if (first === end) this.collectRows(player, this.payoffs + 8 * player * rows);
    else passes.collectTiles(value.byteOffset, first, end, this.tileWeights, players - 1);
    passes.backward(from, to, this.firstAction, this.parent, policy.byteOffset, value.byteOffset, setValue.byteOffset);
  }

  /** Adds each row's weight, times the probability that the others play to it, to the value of the player's sequence. */
  private collectRows(player: number, weights: number): void {
    const { passes, value, sequences } = this;
    const { players, rows } = this.form;
    const own = sequences + 4 * rows * player;
    const next = sequences + 4 * rows * (players === 1 ? 1 : (player + 1) % players);
    if (players <= 2) return void passes.collect(value.byteOffset, own, weights, next, rows);
    for (let k = 2; k < players - 1; k++) {
      passes.multiply(this.product, weights, sequences + 4 * rows * ((player + k) % players), rows);
      weights = this.product;
    }
    const last = sequences + 4 * rows * ((player + players - 1) % players);
    passes.collectTwo(value.byteOffset, own, weights, last, next, rows);
  }
}

function toByteOffset(action: number): number {
  return 8 * action;
}
