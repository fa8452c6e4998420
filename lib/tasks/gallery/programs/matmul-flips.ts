import type { Budget } from "./budget.js";
import { type Term, walk } from "./flips.js";
import { isWhole, lift } from "./hensel.js";
import { type Scheme, schoolbook, type Shape } from "./scheme.js";
import { cyclicStart, grow, naive, toScheme, unfold } from "./terms.js";

/** Many short walks on the flip graph mod 2, each from the usual method. The best is lifted to whole numbers. */
export function search(problem: Shape & { modulus?: number }, start: Scheme | null, budget: Budget): Scheme {
  const { n, m, p, modulus } = problem;
  const seed = (): number => budget.pick(2 ** 32);
  // EVOLVE-BLOCK-START
  const partSize = 2;

  /** Square matrices allow a symmetric walk, which has a third of the terms to move. */
  function symmetric(): Term[] {
    const parts = Array.from({ length: Math.ceil(n / partSize) }, (_, k) => Math.min(partSize, n - k * partSize));
    const { fixed, orbits } = cyclicStart(parts);
    const settings = { patience: 2 * n ** 9, plusAfter: n ** 6, margin: 8 };
    const { terms } = walk(orbits, { ...settings, cyclic: true, seed: seed(), budget });
    return [...fixed, ...unfold(terms)];
  }

  /** Other shapes grow from smaller ones, a row or a column at a time, and their longest side last. */
  function grown(shape: Shape): Term[] {
    const longest = Math.max(3, shape.n, shape.m, shape.p);
    const sides = (["n", "m", "p"] as const).filter((side) => shape[side] >= longest);
    const side = sides[budget.pick(sides.length)];
    const smaller = side && { ...shape, [side]: shape[side] - 1 };
    const terms = smaller ? grow(grown(smaller), smaller, shape) : naive(shape);
    const patience = 2000 * (shape.n * shape.m * shape.p) ** 2;
    return walk(terms, { patience, plusAfter: 5000, margin: 3, seed: seed(), budget }).terms;
  }

  const found: Term[][] = [];
  while (budget.next()) found.push(n === m && m === p ? symmetric() : grown({ n, m, p }));
  // EVOLVE-BLOCK-END
  const known = start ?? schoolbook(problem);
  const better = found.filter((terms) => terms.length < known.u[0].length).sort((a, b) => a.length - b.length);
  // Some schemes hold mod 2 only, and some lift with fractions.
  for (const terms of better.slice(0, 20)) {
    const scheme = modulus ? toScheme(terms, problem) : lift(toScheme(terms, problem), problem, budget.random);
    if (isWhole(scheme)) return scheme;
  }
  return known;
}
