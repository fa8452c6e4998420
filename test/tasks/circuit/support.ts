import fc from "fast-check";
import type { Circuit, Steps, Table } from "../../../lib/tasks/circuit/programs/aig.js";
import { search } from "../../../lib/tasks/gallery/programs/budget.js";

export function tableOf(inputs: number, outputs: number, f: (x: number) => number): Table {
  const values = Array.from({ length: 2 ** inputs }, (_, x) => f(x)).reverse();
  return { inputs, lines: Array.from({ length: outputs }, (_, k) => values.map((y) => (y >> k) & 1).join("")) };
}

export const ones = (x: number): number => x.toString(2).replaceAll("0", "").length;

/** A circuit's table, one row and one gate at a time. */
export function tabulate({ inputs, gates, outputs }: Circuit): Table {
  return tableOf(inputs, outputs.length, (x) => {
    const values = [0, ...Array.from({ length: inputs }, (_, i) => (x >> i) & 1)];
    const of = (literal: number) => values[literal >> 1] ^ (literal & 1);
    for (const [a, b] of gates) values.push(of(a) & of(b));
    return outputs.reduce((y, literal, k) => y | (of(literal) << k), 0);
  });
}

export const within = <T>(steps: number, use: (budget: Steps) => T, seed = 1): T =>
  search({ search: (_, __, budget) => use(budget) }, {}, null, { steps, seed }) as T;

/** Any circuit, with constants, repeated gates and unused ones. */
export const circuits = (inputs: fc.Arbitrary<number>, maxGates: number): fc.Arbitrary<Circuit> =>
  fc
    .tuple(
      inputs,
      fc.array(fc.tuple(fc.nat(), fc.nat()), { maxLength: maxGates, size: "max" }),
      fc.array(fc.nat(), { minLength: 1, maxLength: 6 }),
    )
    .map(([inputs, pairs, outputs]) => ({
      inputs,
      gates: pairs.map(([a, b], i) => [a % (2 * (inputs + 1 + i)), b % (2 * (inputs + 1 + i))] as const),
      outputs: outputs.map(
        (n) => 2 * (inputs + pairs.length) + 1 - (n % Math.min(16, 2 * (inputs + pairs.length + 1))),
      ),
    }));
