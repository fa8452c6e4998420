import type { Population } from "../population.js";
import { type Arena, bytesOf } from "./arena.js";

/** Sets every player's `payoffs` from the others' `weights`. */
export type Field = () => void;

/** A way to compute payoffs, and the room that it needs in the arena. */
export interface FieldPlan {
  readonly terms: number;
  readonly numbers: number;
  build(arena: Arena, players: readonly Player[]): Field;
}

/** A population's policies in groups of equal ones. PRD and RM treat those alike, so each group is one entry. */
export function groupEqual(population: Population): number[][] {
  const groups: number[][] = [];
  for (let policy = 0; policy < population.size; policy++) {
    const plan = population.plan(policy);
    const same = groups.find(([first]) => population.plan(first).every((value, k) => value === plan[k]));
    if (same) same.push(policy);
    else groups.push([policy]);
  }
  return groups;
}

/** One player's part of the arena. */
export class Player {
  /** The number of policies, of their groups, and the bytes of a number for each group. */
  readonly size: number;
  readonly count: number;
  readonly bytes: number;
  readonly payoffs: number;
  /**
   * The mixture, as a floor and then each group's excess over it. Most policies stay at the floor, so that sums over
   * the mixture have few terms.
   */
  readonly weights: Float64Array;
  readonly weightsAt: number;
  readonly stateAt: number;
  readonly stateEnd: number;
  private readonly state: Float64Array;

  /** The room that a player of this many groups takes. */
  static numbers(count: number): number {
    return 6 * (count + 2);
  }

  constructor(
    arena: Arena,
    readonly groups: readonly number[][],
  ) {
    this.size = groups.flat().length;
    this.count = groups.length;
    this.bytes = bytesOf(this.count);
    this.payoffs = arena.reserve(this.count).byteOffset;
    this.weights = arena.reserve(1 + this.bytes / 8).fill(1 / this.size, 0, 1);
    this.weightsAt = this.weights.byteOffset;
    this.state = arena.reserve(this.bytes / 2);
    this.stateAt = this.state.byteOffset;
    this.stateEnd = this.stateAt + this.state.byteLength;
    groups.forEach(({ length }, group) => {
      [1 / this.size, length, 1 / this.size, 1e-6].forEach((value, k) => (this.state[place(group) + 2 * k] = value));
    });
  }

  /** The sum of each policy's probabilities over the steps. */
  totals(): Float64Array {
    const totals = new Float64Array(this.size);
    this.groups.forEach((policies, group) => policies.forEach((k) => (totals[k] = this.state[place(group) + 4])));
    return totals;
  }

  /** Writes the vectors that `weights` applies to: the sum over all policies, and then the sum over each group. */
  tabulate(table: Float64Array, stride: number, vectorOf: (policy: number) => ArrayLike<number>): void {
    this.groups.forEach((policies, group) => {
      const vector = vectorOf(policies[0]);
      for (let k = 0; k < vector.length; k++) table[k] += table[(group + 1) * stride + k] = policies.length * vector[k];
    });
  }

  /** One of each group's values. */
  pick(values: Float64Array): number[] {
    return this.groups.map(([first]) => values[first]);
  }

  pure(policy: number): Float64Array {
    return new Float64Array(this.size).fill(1, policy, policy + 1);
  }
}

/** Where a group's state begins. dynamics.wat keeps two groups together. */
const place = (group: number): number => 8 * (group >> 1) + (group & 1);
