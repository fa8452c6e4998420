import type { Budget } from "./budget.js";
import { rowsOf, type Scheme, schoolbook, type Shape } from "./scheme.js";

/**
 * A walk on the flip graph of Kauers and Moosbauer. Mod 2, a⊗b⊗c + a⊗d⊗e equals a⊗(b+d)⊗c + a⊗d⊗(c+e), so every flip
 * gives another exact scheme. When a factor becomes 0, its multiplication is saved.
 */
export function search(shape: Shape, start: Scheme | null, budget: Budget): Scheme {
  const { u, v, w } = start ?? schoolbook(shape);
  // Each term is three columns, with a bit for each row.
  let terms = u[0].map((_, r) => [u, v, w].map((rows) => rows.reduce((bits, row, i) => bits | ((row[r] & 1) << i), 0)));
  let best = structuredClone(terms);
  // EVOLVE-BLOCK-START
  /** Splitting a term costs a multiplication, but lets a walk that is stuck go on. */
  function shouldSplit(extraTerms: number, progress: number): boolean {
    return extraTerms < 2 && budget.random() < 0.0001 * (1 - progress);
  }
  // EVOLVE-BLOCK-END
  while (budget.next()) {
    const x = terms[budget.pick(terms.length)];
    const y = terms[budget.pick(terms.length)];
    const shared = budget.pick(3);
    const second = (shared + 1 + budget.pick(2)) % 3;
    const third = 3 - shared - second;
    if (x === y) continue;
    if (x[shared] !== y[shared]) {
      if (terms.length > 2 * best.length || !shouldSplit(terms.length - best.length, budget.progress)) continue;
      terms.push(x.map((bits, f) => (f === shared ? bits ^ y[f] : bits)));
      x[shared] = y[shared];
    }
    x[second] ^= y[second];
    y[third] ^= x[third];
    if (x[second] !== 0 && y[third] !== 0) continue;
    terms = terms.filter((term) => !term.includes(0));
    if (terms.length <= best.length) best = terms.map((term) => term.slice());
  }
  const factors = rowsOf(shape).map((length, f) => Array.from({ length }, (_, i) => best.map((t) => (t[f] >> i) & 1)));
  return { u: factors[0], v: factors[1], w: factors[2] };
}
