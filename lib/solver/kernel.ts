// This file also runs in the sandbox, so it uses nothing of Node.
import type { SequenceForm } from "./game.js";

/** The functions of kernel.wat. */
type Passes = Record<"multiply" | "collect" | "backward" | "forward" | "walk", (...args: number[]) => number>;

const PAGE_BYTES = 65_536;

/** A game and its players' current policies in WebAssembly memory, with the passes over them. */
export class Kernel {
  /** The probability that each sequence is played by its own player. */
  readonly plan: Float64Array;
  readonly policy: Float64Array;
  /** Each action's regret, after `computeRegrets`. */
  readonly value: Float64Array;
  /** Each set's counterfactual reach, after `computeReaches`. */
  readonly setValue: Float64Array;
  private readonly payoffs: number;
  private readonly chance: number;
  private readonly product: number;
  private readonly sequences: number;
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
    const productRows = players > 2 ? rows : 0;
    const doubles = 4 * (size + 1) + infosets + (players + 1) * (rows + 1) + productRows + form.treeNumbers.length;
    const integers = players * rows + 2 * infosets + 1 + form.tree.length;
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
    this.tree = store(form.tree, Int32Array);
    this.sequences = store(form.sequences, Int32Array);
    this.firstAction = store(form.firstAction.map(toByteOffset), Int32Array);
    this.parent = store(form.parent.map(toByteOffset), Int32Array);

    this.plan[size] = 1;
    for (let player = 0; player < players; player++) this.adoptPolicy(player);
  }

  computeRegrets(player: number): void {
    this.evaluate(player, this.payoffs + 8 * player * this.form.rows);
  }

  /** The same regrets but for rounding, at several times the cost. */
  computeRegretsByHistory(player: number): void {
    const { tree, treeNumbers, form, firstAction, childValue, reach } = this;
    const policy = this.policy.byteOffset;
    const value = this.value.fill(0).byteOffset;
    this.passes.walk(tree, treeNumbers, player, form.players, firstAction, policy, value, childValue, reach);
  }

  /** A set's counterfactual reach is its counterfactual value in a game that always pays 1. */
  computeReaches(player: number): void {
    this.evaluate(player, this.chance);
  }

  /** Normalises the player's weights in `policy` and plays them from now on. Returns -1, or a set with bad weights. */
  adoptPolicy(player: number): number {
    const from = this.form.firstSet[player];
    const to = this.form.firstSet[player + 1];
    return from === to ? -1 : this.passes.forward(from, to, this.firstAction, this.parent, this.policy.byteOffset);
  }

  private evaluate(player: number, weights: number): void {
    const { passes, value, sequences } = this;
    const { players, rows, firstSet, firstAction } = this.form;
    const from = firstSet[player];
    const to = firstSet[player + 1];
    if (from === to) return;
    for (let k = 2; k < players; k++) {
      passes.multiply(this.product, weights, sequences + 4 * rows * ((player + k) % players), rows);
      weights = this.product;
    }
    value.fill(0, firstAction[from], firstAction[to]);
    const next = (player + 1) % players;
    passes.collect(value.byteOffset, sequences + 4 * rows * player, weights, sequences + 4 * rows * next, rows);
    const { policy, setValue } = this;
    passes.backward(from, to, this.firstAction, this.parent, policy.byteOffset, value.byteOffset, setValue.byteOffset);
  }
}

function toByteOffset(action: number): number {
  return 8 * action;
}
