// Where a walk on the flip graph starts, and how its terms become a scheme.
import type { Term } from "./flips.js";
import { ones, rowsOf, type Scheme, type Shape } from "./scheme.js";

function checkSize(shape: Shape): void {
  if (Math.max(...rowsOf(shape)) > 30) throw new RangeError("In a walk, a matrix has at most 30 entries.");
}

/** The usual method, with n·m·p terms. */
export function naive(shape: Shape): Term[] {
  checkSize(shape);
  return ones(shape).map((rows) => rows.map((row) => 1 << row));
}

/** A scheme for a larger shape: the terms of a smaller one, and the usual method for the rest. */
export function grow(terms: readonly Term[], from: Shape, to: Shape): Term[] {
  const [old, wide] = [from, to].map(({ n, m, p }) => [m, p, n]);
  const widen = (bits: number, f: number): number => {
    let result = 0;
    for (let at = 0; at < 30; at++) result |= ((bits >> at) & 1) << (Math.floor(at / old[f]) * wide[f] + (at % old[f]));
    return result;
  };
  const isNew = ([a, b]: number[]): boolean => a >= from.n * to.m || a % to.m >= from.m || b % to.p >= from.p;
  const entries = ones(to);
  return [...terms.map((term) => term.map(widen)), ...naive(to).filter((_, t) => isNew(entries[t]))];
}

/**
 * The start of a cyclic walk for square matrices, after Moosbauer and Poole. The indices are split into parts of the
 * given sizes, and each part has a fixed term. The scheme is `[...fixed, ...unfold(orbits)]`.
 */
export function cyclicStart(sizes: readonly number[]): { fixed: Term[]; orbits: Term[] } {
  const partOf = sizes.flatMap((size, part) => Array<number>(size).fill(part));
  const n = partOf.length;
  checkSize({ n, m: n, p: n });
  const unit = (i: number, j: number): number => 1 << (i * n + j);
  const diagonals = sizes.map((_, part) => partOf.reduce((sum, own, i) => sum | (own === part ? unit(i, i) : 0), 0));
  const orbits: Term[] = [];
  for (let i = 0; i < n; i++) {
    // Of the three rotations of (i, j, k), just one has i ≤ j and i < k.
    for (let j = i; j < n; j++) {
      for (let k = i + 1; k < n; k++) {
        orbits.push([unit(i, j), unit(j, k), unit(k, i)]);
        if (partOf[i] === partOf[j] && partOf[j] === partOf[k]) orbits.push([unit(i, i), unit(j, j), unit(k, k)]);
      }
    }
  }
  return { fixed: diagonals.map((d) => [d, d, d]), orbits };
}

/** The three terms that each term of a cyclic walk stands for. */
export const unfold = (orbits: readonly Term[]): Term[] =>
  orbits.flatMap((term) => [0, 1, 2].map((by) => term.map((_, place) => term[(place + by) % 3])));

/** The terms as a scheme that is right mod 2. */
export function toScheme(terms: readonly Term[], shape: Shape): Scheme {
  const [u, v, w] = rowsOf(shape).map((length, f) =>
    Array.from({ length }, (_, i) => terms.map((t) => (t[f] >> i) & 1)),
  );
  return { u, v, w };
}

/** A scheme of whole numbers, mod 2. */
export const toTerms = ({ u, v, w }: Scheme): Term[] =>
  u[0].map((_, r) => [u, v, w].map((rows) => rows.reduce((bits, row, i) => bits | ((row[r] & 1) << i), 0)));
