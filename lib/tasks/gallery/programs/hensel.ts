// Hensel lifting, as Kauers and Moosbauer use it: from a scheme that is right mod 2 to one that is right for all numbers.
import { ones, rowsOf, type Scheme, type Shape } from "./scheme.js";
import { Span } from "./span.js";

/** A scheme whose entries are whole numbers, or fractions such as "-1/3". */
export type Lifted = Record<"u" | "v" | "w", (number | string)[][]>;

/** The scheme is made right mod 2 ** BITS, which fixes fractions with parts up to LARGEST. */
const [BITS, LARGEST] = [16, 127];
const PRIME = 32_749;

/**
 * A scheme with the same number of multiplications that is right over the rationals, or null if this way finds none.
 * Other random numbers may give other fractions. For 5 × 5 it takes about a second.
 */
export function lift(scheme: Scheme, shape: Shape, random: () => number = () => 0): Lifted | null {
  const sizes = rowsOf(shape);
  const terms = scheme.u[0].map((_, r) => [scheme.u, scheme.v, scheme.w].map((rows) => rows.map((row) => row[r] & 1)));
  // An unknown that earlier ones can stand in for never changes. So the ones come first, and most zeros stay 0.
  const unknowns = terms
    .flatMap((term) => term.flatMap((factor, f) => factor.map((x, i) => ({ term, f, i, order: random() - x }))))
    .sort((a, b) => a.order - b.order);
  const jacobian = new Span(sizes[0] * sizes[1] * sizes[2], unknowns.length);
  for (const { term, f, i } of unknowns) {
    const entries: number[] = [];
    eachProduct(
      term.with(
        f,
        term[f].map((_, at) => (at === i ? 1 : 0)),
      ),
      (at) => entries.push(at),
    );
    jacobian.add(entries);
  }
  for (let bit = 1; bit < BITS; bit++) {
    const wrong: number[] = [];
    error(terms, shape, 2 ** BITS).forEach((value, at) => (value >> bit) & 1 && wrong.push(at));
    const changes = jacobian.solve(wrong);
    if (!changes) return null;
    for (const { term, f, i } of changes.map((k) => unknowns[k])) term[f][i] += 1 << bit;
  }
  const fractions = terms.map((term) => term.map((factor) => factor.map(toFraction)));
  // A wrong guess at a fraction shows mod another prime.
  const residues = fractions.map((term) => term.map((factor) => factor.map(([top, bottom]) => divide(top, bottom))));
  if (error(residues, shape, PRIME).some(Boolean)) return null;
  const written = ([top, bottom]: number[]): number | string => (bottom === 1 ? top : `${top}/${bottom}`);
  const [u, v, w] = sizes.map((length, f) => Array.from({ length }, (_, i) => fractions.map((t) => written(t[f][i]))));
  return { u, v, w };
}

/** Whether a lifted scheme has no fraction. */
export const isWhole = (lifted: Lifted | null): lifted is Scheme =>
  lifted !== null && [lifted.u, lifted.v, lifted.w].flat(2).every(Number.isInteger);

function eachProduct([a, b, c]: number[][], visit: (at: number, product: number) => void): void {
  for (let i = 0; i < a.length; i++) {
    for (let j = 0; a[i] && j < b.length; j++) {
      for (let k = 0; b[j] && k < c.length; k++) if (c[k]) visit((i * b.length + j) * c.length + k, a[i] * b[j] * c[k]);
    }
  }
}

/** What the terms add up to, less the multiplication tensor, as remainders. */
function error(terms: number[][][], shape: Shape, modulus: number): Int32Array {
  const [rows, columns, depth] = rowsOf(shape);
  const sums = new Int32Array(rows * columns * depth);
  for (const [i, j, k] of ones(shape)) sums[(i * columns + j) * depth + k] = modulus - 1;
  for (const term of terms) eachProduct(term, (at, product) => (sums[at] = (sums[at] + product) % modulus));
  return sums;
}

/** The fraction with a small numerator that has this remainder, by the extended Euclidean algorithm. */
function toFraction(remainder: number): number[] {
  let [last, top, before, bottom] = [2 ** BITS, remainder, 0, 1];
  while (top > LARGEST) {
    const times = Math.floor(last / top);
    [last, top, before, bottom] = [top, last - times * top, bottom, before - times * bottom];
  }
  return bottom < 0 ? [-top, -bottom] : [top, bottom];
}

/** Mod PRIME, by Fermat's little theorem. */
function divide(top: number, bottom: number): number {
  let result = top + PRIME;
  for (let power = PRIME - 2; power > 0; power >>= 1, bottom = (bottom * bottom) % PRIME) {
    if (power & 1) result = (result * bottom) % PRIME;
  }
  return result;
}
