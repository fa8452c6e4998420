// The border between the solver and a meta-solver. This file also runs in the sandbox, so it uses nothing of Node.
import type { MetaGame, Weights } from "./meta-solver.js";

/** A meta-solver broke its contract. */
export class InvalidMetaSolver extends Error {}

/** A source of `MetaGame.payoffs`. Its result may be longer than the population, and may share memory with the game. */
export interface Oracle {
  payoffs(player: number, mixtures: readonly Float64Array[]): Float64Array;
}

/** A meta-solver's view of an oracle. `meter.cost` counts the payoffs that it is given. */
export function metaGame(oracle: Oracle, sizes: readonly number[], meter = { cost: 0 }): MetaGame {
  const players = sizes.length;
  const inputs = sizes.map((size) => new Float64Array(size));
  const results = sizes.map((size) => new Float64Array(size));

  // Only numbers cross, one at a time: a method of an array that the meta-solver holds could be its own.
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
      for (let k = 0; k < input.length; k++) input[k] = mixture[k];
    }
    const values = oracle.payoffs(player, inputs);
    const result = results[player];
    const size = sizes[player];
    for (let k = 0; k < size; k++) result[k] = values[k];
    meter.cost += size;
    return result;
  }
  return { players, sizes: [...sizes], payoffs };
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
