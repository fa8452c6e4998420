// Seeded noise, and tasks whose true scores are known.
import { defineTask } from "../../lib/evolution/define-task.js";

/** Uniform draws between 0 and 1, from the minimal standard generator. */
export function uniforms(seed: number) {
  let state = ((seed + 1) * 1_000_003) % 2147483647;
  return () => (state = (state * 48271) % 2147483647) / 2147483647;
}

export const normal = (draw: () => number) => Math.sqrt(-2 * Math.log(draw())) * Math.cos(2 * Math.PI * draw());

export const constant = (value: number) => `export function f() {\n  return ${value};\n}\n`;

/** A task that scores the number that a program returns, as `score` says. */
export const numberTask = (score: (value: number) => number, overrides = {}) =>
  defineTask({
    name: "number",
    goal: "Return a good number.",
    initial: constant(1),
    evaluate: async (program) => score((await program.call("f")) as number),
    ...overrides,
  });
