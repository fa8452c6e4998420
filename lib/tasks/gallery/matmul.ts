import { z } from "zod";
import { parseOptions } from "../../base/options.js";
import type { Task } from "../../evolution/task/task.js";
import { type SearchOptions, searchOptions, searchTask } from "./search.js";
import type { Decomposition } from "./verify/matmul.js";
import { Invalid } from "./verify/problem.js";
import { bestRank } from "./verify/records.js";

export interface MatmulOptions extends SearchOptions {
  /** An n × m matrix times an m × p matrix, each from 1 to 6, and no matrix 6 × 6. Default 2, and `m` and `p` default to `n`. */
  readonly n?: number;
  readonly m?: number;
  readonly p?: number;
  /** What the coefficients may be. Default `integers`. */
  readonly ring?: "integers" | "halves" | "complex-halves" | "mod2";
  /** The starting program: a `plain` search (default), or the walks with `flips` and lifting that `findRecord` runs. */
  readonly method?: "plain" | "flips";
}

const RINGS = {
  integers: { unit: 1, complex: false, words: "whole numbers" },
  halves: { unit: 0.5, complex: false, words: "multiples of 1/2" },
  "complex-halves": {
    unit: 0.5,
    complex: true,
    words: "multiples of 1/2, with imaginary parts in uImag, vImag, wImag",
  },
  mod2: { unit: 1, complex: false, words: "whole numbers, mod 2" },
};

const side = z.int().min(1).max(6);
const schema = z.strictObject({
  n: side.default(2),
  m: side.optional(),
  p: side.optional(),
  ring: z.enum(["integers", "halves", "complex-halves", "mod2"]).default("integers"),
  method: z.enum(["plain", "flips"]).optional(),
  ...searchOptions,
});

const BLOCKS = ["scheme", "flips", "flips-binary", "terms", "hensel", "span"];
const BLOCKS_IN_WORDS =
  '"./flips.js" has walk(terms, options), which walks on the flip graph mod 2 at some 20 million flips a second. ' +
  '"./terms.js" has its starts, naive, grow and cyclicStart, and unfold, toScheme and toTerms. "./hensel.js" has ' +
  "lift(scheme, shape), which makes a scheme mod 2 into one of whole numbers or fractions, where it can.";

/** The task of multiplying matrices with few multiplications. The default is 10 steps, or mod 2 a million, or with flips up to 100 million. */
export function matmul(options: MatmulOptions = {}): Task {
  const { n, m = n, p = n, ...given } = parseOptions(schema, options, "tasks.matmul");
  const { unit, complex, words } = RINGS[given.ring];
  const modulus = given.ring === "mod2" ? 2 : undefined;
  if ([n, m, p].filter((size) => size === 6).length > 1)
    throw new Error("tasks.matmul: only one of n, m and p may be 6.");
  const start =
    given.method === "flips"
      ? {
          programs: ["matmul-flips"],
          defaultSteps: n === m && m === p ? 5e4 + 10 * n ** 9 : Math.min(1e8, 15_000 * (n * m * p) ** 2),
          setup: { n, m, p, modulus },
        }
      : modulus
        ? { programs: ["matmul-mod2"], defaultSteps: 1_000_000, setup: { n, m, p } }
        : {
            programs: ["matmul", "factors"],
            defaultSteps: 10,
            slowness: ((n * m * p) / 27) ** 2.3 * (complex ? 3 : 1),
            setup: { n, m, p, unit, complex },
          };
  return searchTask<Decomposition>(
    {
      name: "matmul",
      problem: "matmul",
      goal:
        `Find a way to multiply a ${n} × ${m} by a ${m} × ${p} matrix with few multiplications: return factors ` +
        `{ u, v, w } of the multiplication tensor with few columns. Their entries must be ${words}.`,
      best: bestRank([n, m, p], modulus),
      ...start,
      programs: [...start.programs, ...BLOCKS],
      blocks: BLOCKS_IN_WORDS,
      fixed: { n, m, p, modulus },
      accept({ u, v, w, uImag = [], vImag = [], wImag = [] }) {
        const imaginary = [uImag, vImag, wImag].flat(2);
        const stray = [...[u, v, w].flat(2), ...imaginary].find((x) => !Number.isInteger(Number(x) / unit));
        if (stray !== undefined) throw new Invalid(`an entry is ${stray}, but they must be ${words}`);
        if (!complex && imaginary.some(Boolean)) throw new Invalid(`an entry is complex, but they must be ${words}`);
      },
    },
    { ...given, n, m, p },
  );
}
