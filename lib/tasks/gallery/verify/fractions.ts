// Numbers that no double holds, such as a third, are written as text: "-1/3".
import { abs, bitLength, type Scaled, scale } from "./exact.js";
import { finite, Invalid, shown } from "./problem.js";

/** A double, or a fraction in lowest terms. */
export type Exact = number | string;

const FRACTION = /^\s*([-+−]?)\s*(\d+)\s*(?:\/\s*(\d+)\s*)?$/;
const MAX_DIGITS = 30;
/** Of the common denominator of one table. */
const MAX_BITS = 1024;

function gcd(a: bigint, b: bigint): bigint {
  while (b !== 0n) [a, b] = [b, a % b];
  return a;
}

/** Reads a number or a fraction. A fraction that a double holds becomes that double. */
export function exactNumber(value: unknown, name: string): Exact {
  if (typeof value !== "string") return finite(value, name);
  const fault = (cause: string): Invalid => new Invalid(`${name} is ${shown(value)}, ${cause}`);
  const [, sign, above, below = "1"] = FRACTION.exec(value.length > 200 ? "" : value) ?? [];
  if (above === undefined) throw fault('neither a number nor a fraction such as "-1/3"');
  if (Math.max(above.length, below.length) > MAX_DIGITS) throw fault(`over the limit of ${MAX_DIGITS} digits`);
  if (BigInt(below) === 0n) throw fault("which divides by 0");
  const common = gcd(BigInt(above), BigInt(below));
  const [top, bottom] = [(BigInt(above) / common) * (sign && sign !== "+" ? -1n : 1n), BigInt(below) / common];
  const isDouble = abs(top) <= 2n ** 53n && (bottom & (bottom - 1n)) === 0n;
  return isDouble ? Number(top) / Number(bottom) : `${top}/${bottom}`;
}

/** As `scale`, over a common denominator. */
export function scaleFractions(numbers: readonly Exact[]): Scaled {
  const doubles = scale(numbers.map((x) => (typeof x === "number" ? x : 0)));
  const fractions = numbers.map((x) => (typeof x === "string" ? x.split("/").map(BigInt) : undefined));
  let common = 1n;
  for (const bottom of new Set(fractions.map((parts) => parts?.[1] ?? 1n))) {
    common *= bottom / gcd(common, bottom);
    if (bitLength(common) > MAX_BITS) throw new Invalid(`the common denominator is over the limit of ${MAX_BITS} bits`);
  }
  const one = doubles.one * common;
  return {
    one,
    values: fractions.map((parts, i) => (parts ? parts[0] * (one / parts[1]) : doubles.values[i] * common)),
  };
}
