// The border between the solver and a meta-solver. This file also runs in the sandbox, so it uses nothing of Node.
import type { MetaGame, Weights } from "./meta-solver.js";
import type { Population } from "./population.js";

/** A meta-solver broke its contract. */
export class InvalidMetaSolver extends Error {}

/** A source of `MetaGame.payoffs`. Its result may be longer than the population, and may share memory with the game. */
export interface Oracle {
  payoffs(player: number, mixtures: readonly Float64Array[]): Float64Array;
}

/** What lies behind a meta-game. */
export interface Backing {
  readonly oracle: Oracle;
  /** Counts the payoffs that a meta-solver is given. */
  readonly meter: { cost: number };
  readonly populations?: readonly Population[];
  /** Whether a tensor of payoffs is quicker than the game's table. */
  readonly hasTensor?: boolean;
}

const backings = new WeakMap<MetaGame, Backing>();

/** For the library's own meta-solvers. A program in the sandbox cannot import this. */
export const backingOf = (game: MetaGame): Backing => backings.get(game)!;

const copy = Float64Array.prototype.set;

/** A meta-solver's view of an oracle. */
export function metaGame(backing: Backing, sizes: readonly number[]): MetaGame {
  const { oracle, meter } = backing;
  const players = sizes.length;
  const inputs = sizes.map((size) => new Float64Array(size));
  const results = sizes.map((size) => new Float64Array(size));

  // Only numbers cross: a method of an array that the meta-solver holds could be its own.
  function payoffs(player: number, mixtures: Weights): Float64Array {
    if (!Number.isInteger(player) || player < 0 || player >= players) {
      throw new InvalidMetaSolver(`payoffs was asked for player ${player} of ${players}`);
    }
    for (let other = 0; other < players; other++) {
      if (other === player) continue;
      const mixture = mixtures?.[other];
      const input = inputs[other];
      if (mixture?.length !== input.length) {
        throw new InvalidMetaSolver(`payoffs needs a mixture of ${input.length} numbers for player ${other}`);
      }
      copy.call(input, mixture);
    }
    const values = oracle.payoffs(player, inputs);
    const result = results[player];
    const size = sizes[player];
    for (let k = 0; k < size; k++) result[k] = values[k];
    meter.cost += size;
    return result;
  }
  const game = { players, sizes: [...sizes], payoffs };
  backings.set(game, backing);
  return game;
}

/** Checks what the function `name` of a meta-solver returned, and normalises it. All zero means uniform. */
export function toMixtures(weights: Weights, sizes: readonly number[], name: string): Float64Array[] {
  return sizes.map((size, player) => {
    const given = weights?.[player];
    if (weights?.length !== sizes.length || given?.length !== size) {
      throw new InvalidMetaSolver(`${name} must return ${sizes.length} lists of ${size} weights`);
    }
    const mixture = new Float64Array(size);
    let sum = 0;
    for (let k = 0; k < size; k++) {
      const weight = given[k];
      if (typeof weight !== "number" || !(weight >= 0) || (sum += weight) === Infinity) {
        const shown = typeof weight === "number" ? weight : `a value of type ${typeof weight}`;
        throw new InvalidMetaSolver(`${name} returned ${shown}; weights must be non-negative with a finite sum`);
      }
      mixture[k] = weight;
    }
    for (let k = 0; k < size; k++) mixture[k] = sum > 0 ? mixture[k] / sum : 1 / size;
    return mixture;
  });
}
