import { z } from "zod";
import { parseOptions } from "../../base/options.js";
import { packageFile } from "../../base/package.js";
import { findBlocks } from "../../evolution/program/blocks.js";
import { Random } from "../../base/random.js";
import { hashFiles } from "../../evolution/program/source.js";
import type { Evaluator, Task } from "../../evolution/task/task.js";
import { defineTask } from "../../evolution/define-task.js";
import { type Program, ProgramError } from "../../sandbox/program.js";
import { randomFactors, wrongRow } from "./product.js";

export interface KernelOptions {
  /** The side of the matrices, from 16 to 2048. Default 512. */
  readonly size?: number;
  /** Timed runs per evaluation, of which the fastest counts. Default 3. */
  readonly runs?: number;
  /** With the program's text, it fixes the inputs. Default 1. */
  readonly seed?: number;
}

const schema = z.strictObject({
  size: z.int().min(16).max(2048).default(512),
  runs: z.int().min(1).max(100).default(3),
  seed: z.int().default(1),
});

/** The baselines are three plain loops, by the order of the inner two. */
const loops = (middle: string, inner: string): string => `\
static void multiply(int n, const float *restrict a, const float *restrict b, float *restrict c) {
  for (int i = 0; i < n; i++)
    for (int ${middle} = 0; ${middle} < n; ${middle}++)
      for (int ${inner} = 0; ${inner} < n; ${inner}++)
        c[i * n + j] += a[i * n + k] * b[k * n + j];
}
`;

/** A product of two float matrices in C, to be made fast. The score is in GFLOP/s, by a clock outside the sandbox. */
export function kernel(given: KernelOptions = {}): Task {
  const options = parseOptions(schema, given, "tasks.kernel");
  const { size, runs, seed } = options;
  const initial = packageFile("lib/tasks/kernel/kernel.c");
  const [{ start, end }] = findBlocks(initial);
  const withBlock = (block: string): string => initial.slice(0, start) + block + initial.slice(end);

  const speedAt =
    (n: number): Evaluator =>
    async (program, { repeat }) => {
      // Each program gets inputs of its own, so none can have been fitted to them.
      const random = new Random("kernel", seed, n, repeat, hashFiles(program.files));
      // A small odd side shows a kernel that is right only when its tiles fit.
      await timeProduct(program, 17 + 2 * random.int(24), random);
      let fastest = Infinity;
      for (let run = 0; run < runs; run++) fastest = Math.min(fastest, await timeProduct(program, n, random));
      return { score: (2 * n ** 3) / fastest / 1e9, metrics: { milliseconds: fastest * 1000 } };
    };

  return defineTask({
    name: "kernel",
    goal:
      `Make multiply() as fast as you can. It sets c to the product of two n by n row-major float matrices, and is ` +
      `timed for n = ${size}, but must be right, up to rounding, for any n. It is C, built with cc -O3.`,
    language: "c",
    entry: "kernel.c",
    initial,
    commands: { build: ["cc", "-O3", "-o", "kernel", "kernel.c", "-lm"], run: ["./kernel"] },
    evaluate: speedAt(size),
    heldOut: speedAt(Math.floor(0.8 * size) | 1),
    baselines: { textbook: withBlock(loops("j", "k")), "row by row": withBlock(loops("k", "j")) },
    options,
    noisy: true,
    // The processes are an allowance of threads, enough for one on each core of a large machine.
    limits: { seconds: 10 + runs * (size / 256) ** 3, outputKB: (4 * size * size) / 1024 + 64, processes: 16 },
  });
}

/** Seconds that the program takes for one product, which is then checked. */
async function timeProduct(program: Program, n: number, random: Random): Promise<number> {
  const factors = randomFactors(n, random);
  const { bytes, seconds } = await program.run({ args: [n], input: new Uint8Array(factors.buffer) });
  if (bytes.length !== 4 * n * n) {
    throw new ProgramError("invalid", `it wrote ${bytes.length} bytes, and the product has ${4 * n * n}`);
  }
  const row = wrongRow(n, factors, new Float32Array(bytes.buffer), random);
  if (row >= 0) throw new ProgramError("invalid", `row ${row} of the product is wrong, for n = ${n}`);
  return seconds;
}
