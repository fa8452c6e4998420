// This file also runs in the sandbox, so it uses nothing of Node.
import type { SequenceForm } from "../tree/game.js";
import { Vectors } from "./vectors.js";

/** The parts of a game that PSRO reads. */
export type PsroForm = Pick<
  SequenceForm,
  "players" | "size" | "firstSet" | "firstAction" | "parent" | "rows" | "sequences" | "payoffs"
>;

/** Actions whose counterfactual values are this close to the best share a best response equally. */
const TIE = 1e-12;

/**
 * One player's policies, starting with the uniform one. Each is kept as a plan: the probability that the player plays
 * each of their sequences. Mixing policies is then averaging plans. Here the empty sequence is 0, and the player's
 * actions follow it.
 */
export class Population {
  size = 0;
  /** The length of a plan. */
  readonly length: number;
  /** The player's sequence, and their payoff, in each row of the game's payoff table. */
  readonly sequences: Int32Array;
  readonly payoffs: Float64Array;
  private readonly firstAction: Int32Array;
  private readonly parent: Int32Array;
  /** The game's number for a sequence, less ours. */
  private readonly offset: number;
  /** The plans twice over, for sums over policies and for sums over sequences. */
  private readonly byPolicy: Vectors;
  private readonly bySequence: Vectors;

  constructor(form: PsroForm, player: number, capacity: number, kernel: WebAssembly.Module) {
    const [from, to] = [form.firstSet[player], form.firstSet[player + 1]];
    const offset = (this.offset = form.firstAction[from] - 1);
    const renumber = (sequences: Int32Array): Int32Array => {
      for (let k = 0; k < sequences.length; k++) sequences[k] = sequences[k] === form.size ? 0 : sequences[k] - offset;
      return sequences;
    };
    this.length = form.firstAction[to] - offset;
    this.sequences = renumber(form.sequences.slice(player * form.rows, (player + 1) * form.rows));
    this.payoffs = form.payoffs.subarray(player * form.rows, (player + 1) * form.rows);
    this.firstAction = form.firstAction.slice(from, to + 1).map((action) => action - offset);
    this.parent = renumber(form.parent.slice(from, to));
    this.byPolicy = new Vectors(kernel, capacity, this.length);
    this.bySequence = new Vectors(kernel, this.length, capacity);
    // Where nothing is earned all actions tie, which gives the uniform policy.
    this.addBestResponse(new Float64Array(this.length));
  }

  plan(policy: number): Float64Array {
    const { data, stride } = this.byPolicy;
    return data.subarray(policy * stride, policy * stride + this.length);
  }

  /** The plan of a mixture of the policies, valid until the next call. */
  mix(mixture: Float64Array): Float64Array {
    this.byPolicy.add(0, mixture, this.size);
    return this.byPolicy.sum(this.length);
  }

  /** Writes a mixture's plan to a table of the whole game's actions. Normalised at each set, it is a policy. */
  write(mixture: Float64Array, table: Float64Array): void {
    table.set(this.mix(mixture).subarray(1, this.length), this.offset + 1);
  }

  /** Each policy's payoff, given what each sequence earns where it is the last. Valid until the next call. */
  values(earned: Float64Array): Float64Array {
    this.bySequence.add(0, earned, this.length);
    return this.bySequence.sum(this.size);
  }

  /** Adds the policy that earns most. It overwrites `earned`. */
  addBestResponse(earned: Float64Array): void {
    const { firstAction, parent, length, size } = this;
    const plan = this.plan(size);
    for (let set = parent.length - 1; set >= 0; set--) {
      const first = firstAction[set];
      const end = firstAction[set + 1];
      let best = -Infinity;
      let ties = 0;
      for (let a = first; a < end; a++) best = Math.max(best, earned[a]);
      for (let a = first; a < end; a++) ties += plan[a] = earned[a] >= best - TIE ? 1 : 0;
      for (let a = first; a < end; a++) plan[a] /= ties;
      earned[parent[set]] += best;
    }
    plan[0] = 1;
    for (let set = 0; set < parent.length; set++) {
      for (let a = firstAction[set]; a < firstAction[set + 1]; a++) plan[a] *= plan[parent[set]];
    }
    const { data, stride } = this.bySequence;
    for (let sequence = 0; sequence < length; sequence++) data[sequence * stride + size] = plan[sequence];
    this.size++;
  }
}
