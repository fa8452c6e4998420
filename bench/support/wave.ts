import { defineTask, type Evaluation, type Program, type TaskDefinition } from "../../dist/index.js";

const target = (x: number): number => Math.exp(-x * x) * Math.sin(5 * x) + 0.3 * Math.abs(x - 0.5) + Math.log1p(x * x);
const grid = (count: number): number[] => Array.from({ length: count }, (_, i) => -2 + (4 * (i + 0.5)) / count);

const fitAt =
  (xs: readonly number[]) =>
  async (program: Program): Promise<Evaluation> => {
    const ys = await program.call<number[]>("sample", xs);
    const errors = xs.map((x, i) => ys[i] - target(x));
    const rms = Math.sqrt(errors.reduce((sum, error) => sum + error ** 2, 0) / xs.length);
    const worst = Math.max(...errors.map(Math.abs));
    const bias = errors.reduce((sum, error) => sum + error, 0) / xs.length;
    return { score: -Math.log10(rms), metrics: { rms, worst, bias } };
  };

/** A cheap task with no exact answer in reach, so that a long search keeps finding small gains. */
export const definition: TaskDefinition = {
  name: "wave",
  goal: "Approximate an unknown curve on [-2, 2]. The score is minus the logarithm of the error.",
  initial: `// EVOLVE-BLOCK-START
export function f(x: number): number {
  const trend = 0.5 + 0.1 * x * x;
  const ripple = 0.1 * Math.sin(3 * x);
  return trend + ripple;
}
// EVOLVE-BLOCK-END
`,
  harness: "export const sample = (program, xs) => xs.map((x) => program.f(x));",
  evaluate: fitAt(grid(40)),
  heldOut: fitAt(grid(97)),
  baselines: { parabola: "export const f = (x: number) => 0.45 + 0.44 * x * x;" },
};

export const wave = defineTask(definition);
