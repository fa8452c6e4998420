import { abs, bitLength, max, ratio } from "./exact.js";
import { type Exact, exactNumber, scaleFractions } from "./fractions.js";
import { agree, Invalid, list, type Problem, table, whole } from "./problem.js";
import { bestRank } from "./records.js";

type Factor = readonly (readonly Exact[])[];

/**
 * A way to multiply an n × m by an m × p matrix, with a column for each multiplication. Row i·m + j of `u` belongs to
 * A[i][j], row j·p + k of `v` to B[j][k], and row k·n + i of `w` to their product's entry [i][k].
 */
export interface Decomposition {
  readonly n: number;
  readonly m: number;
  readonly p: number;
  readonly u: Factor;
  readonly v: Factor;
  readonly w: Factor;
  readonly uImag?: Factor;
  readonly vImag?: Factor;
  readonly wImag?: Factor;
  readonly modulus?: number;
}

const MAX_SIDE = 12;
const MAX_RANK = 2000;
/** Products of three nonzero entries. */
const MAX_PRODUCTS = 2e7;
const NAMES = ["u", "v", "w"] as const;

export const matmul: Problem<Decomposition> = {
  direction: "min",
  measure: "multiplications",
  read(fields) {
    const [nm, mp, pn] = NAMES.map((name) => list(fields[name], name, 1, MAX_SIDE ** 2).length);
    const implied = { n: (nm * pn) / mp, m: (nm * mp) / pn, p: (mp * pn) / nm };
    const side = (name: "n" | "m" | "p"): number => whole(fields[name] ?? Math.sqrt(implied[name]), name, 1, MAX_SIDE);
    const [n, m, p] = [side("n"), side("m"), side("p")];
    const rank = list((fields.u as unknown[])[0], "u[0]", 1, MAX_RANK).length;
    agree(fields, ["rank"], rank);
    const factors = [n * m, m * p, p * n].flatMap((rows, k) =>
      [NAMES[k], `${NAMES[k]}Imag`]
        .filter((name) => fields[name.toLowerCase()] !== undefined)
        .map((name) => [
          name,
          table(fields[name.toLowerCase()], name, { least: rows, most: rows, width: rank }, exactNumber),
        ]),
    );
    const ring = fields.modulus == null ? {} : { modulus: whole(fields.modulus, "modulus", 2, 2 ** 31) };
    return { n, m, p, ...ring, ...Object.fromEntries(factors) };
  },
  check(decomposition) {
    const { n, m, p, u, modulus } = decomposition;
    const complex = NAMES.some((name) => decomposition[`${name}Imag`]?.some((row) => row.some(Boolean)));
    // Mod 3, for one, i would make a field of nine elements, in which fewer multiplications may do.
    if (modulus !== undefined && complex) throw new Invalid("with a modulus, all entries must be real whole numbers");
    const { re, im, one } = expand(decomposition);
    if (modulus !== undefined && one !== 1n) throw new Invalid(`with a modulus, all entries must be whole numbers`);
    const isZero = (value: bigint): boolean => (modulus === undefined ? value : value % BigInt(modulus)) === 0n;
    const faults: string[] = [];
    let wrong = 0;
    for (let at = 0; at < re.length; at++) {
      const [a, b, c] = [Math.floor(at / (m * p * p * n)), Math.floor(at / (p * n)) % (m * p), at % (p * n)];
      const wanted = a % m === Math.floor(b / p) && c === (b % p) * n + Math.floor(a / m) ? 1 : 0;
      if ((isZero(wanted ? re[at] - one : re[at]) && isZero(im[at])) || wrong++ > 0) continue;
      const got = `${ratio(re[at], one)}${im[at] === 0n ? "" : ` + ${ratio(im[at], one)}i`}`;
      const rounded = got === `${wanted}` ? " only after rounding" : `, not ${wanted}`;
      faults.push(`entry [${a}][${b}][${c}] of the tensor is ${got}${rounded}${modulus ? ` (mod ${modulus})` : ""}`);
    }
    if (wrong > 0)
      throw new Invalid(`${faults[0]}; ${wrong} of its ${re.length} entries ${wrong > 1 ? "are" : "is"} wrong`);
    const remark = modulus ? `checked mod ${modulus} only` : complex ? "it needs complex coefficients" : undefined;
    return { value: u[0].length, remark, best: bestRank([n, m, p], modulus) };
  },
};

/** The tensor that the columns add up to, in units of 1 / `one`. */
function expand(decomposition: Decomposition): { re: bigint[]; im: bigint[]; one: bigint } {
  const [u, v, w] = NAMES.map((name) => columns(decomposition[name], decomposition[`${name}Imag`]));
  const products = u.entries.reduce((sum, us, r) => sum + us.length * v.entries[r].length * w.entries[r].length, 0);
  const one = u.one * v.one * w.one;
  // Long numbers cost more than short ones.
  const work = products * Math.ceil(Math.max(u.bits, v.bits, w.bits) / 64);
  if (work > MAX_PRODUCTS) throw new Invalid(`the check needs ${work} products, over the limit of ${MAX_PRODUCTS}`);
  const [rows, depth] = [decomposition.v.length, decomposition.w.length];
  const re = new Array<bigint>(decomposition.u.length * rows * depth).fill(0n);
  const im = [...re];
  for (const [r, us] of u.entries.entries()) {
    for (const a of us) {
      for (const b of v.entries[r]) {
        const [x, y] = [a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re];
        for (const c of w.entries[r]) {
          const at = (a.row * rows + b.row) * depth + c.row;
          re[at] += x * c.re - y * c.im;
          im[at] += x * c.im + y * c.re;
        }
      }
    }
  }
  return { re, im, one };
}

/** The nonzero entries of each column. */
function columns(real: Factor, imaginary?: Factor) {
  const [size, rank] = [real.length * real[0].length, real[0].length];
  const { values, one } = scaleFractions([...real.flat(), ...(imaginary?.flat() ?? [])]);
  const entries = real[0].map((_, r) =>
    real
      .map((_, row) => ({ row, re: values[row * rank + r], im: values[size + row * rank + r] ?? 0n }))
      .filter(({ re, im }) => re !== 0n || im !== 0n),
  );
  return { entries, one, bits: bitLength(max(values.map(abs))) };
}
