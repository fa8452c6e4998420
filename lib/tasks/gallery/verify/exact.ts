// Every double is a whole number over a power of two, so sums and products of doubles are exact in BigInt.

/** Numbers as whole multiples of one unit: `values[i] / one` is exactly the double that was given. */
export interface Scaled {
  readonly values: bigint[];
  readonly one: bigint;
}

const view = new DataView(new ArrayBuffer(8));

/** A finite double as an odd number (or 0) and its power of two. */
function split(value: number): [odd: number, exponent: number] {
  if (value === 0) return [0, 0];
  view.setFloat64(0, value);
  let exponent = Math.max(1, (view.getUint16(0) >> 4) & 0x7ff) - 1075;
  // In two steps, as 2 ** 1074 is no double.
  let odd = value * 2 ** -(exponent >> 1) * 2 ** -(exponent - (exponent >> 1));
  for (; odd % 256 === 0; exponent += 8) odd /= 256;
  for (; odd % 2 === 0; exponent++) odd /= 2;
  return [odd, exponent];
}

/** The unit is at most 2 ** -`leastBits`. */
export function scale(numbers: readonly number[], leastBits = 0): Scaled {
  const parts = numbers.map(split);
  const bits = parts.reduce((most, [, exponent]) => Math.max(most, -exponent), leastBits);
  return { values: parts.map(([odd, exponent]) => BigInt(odd) << BigInt(exponent + bits)), one: 1n << BigInt(bits) };
}

export const abs = (value: bigint): bigint => (value < 0n ? -value : value);
export const sum = (values: readonly bigint[]): bigint => values.reduce((total, value) => total + value, 0n);
export const max = (values: readonly bigint[]): bigint => values.reduce((a, b) => (b > a ? b : a));
/** An upper bound, at most 3 too high. */
export const bitLength = (value: bigint): number => 4 * abs(value).toString(16).length;

/** The double nearest to a fraction with a positive denominator. */
export function ratio(numerator: bigint, denominator: bigint): number {
  if (numerator < 0n) return -ratio(-numerator, denominator);
  const shift = 70 + bitLength(denominator) - bitLength(numerator);
  const [top, bottom] =
    shift > 0 ? [numerator << BigInt(shift), denominator] : [numerator, denominator << BigInt(-shift)];
  // The last bit records a remainder, so that a tie is not made by cutting it off.
  const quotient = (top / bottom) | (top % bottom === 0n ? 0n : 1n);
  return Number(quotient) * 2 ** -(shift >> 1) * 2 ** -(shift - (shift >> 1));
}

/**
 * The full convolution. Each list is written as the digits of one huge number, in a base too large for any carry, so
 * that one BigInt product (which V8 does by FFT) holds every term.
 */
export function convolve(a: readonly bigint[], b: readonly bigint[]): bigint[] {
  const bound = max(a.map(abs)) * max(b.map(abs)) * BigInt(Math.min(a.length, b.length));
  const length = a.length + b.length - 1;
  if (bound === 0n) return Array.from({ length }, () => 0n);
  const width = bitLength(bound) / 4 + 1;
  const join = (digits: readonly bigint[]): bigint =>
    BigInt(`0x${digits.map((digit) => (digit > 0n ? digit : 0n).toString(16).padStart(width, "0")).join("")}`);
  const signed = (digits: readonly bigint[]): bigint => join(digits) - join(digits.map((digit) => -digit));
  // Half the base is added to each digit, so that negative terms borrow nothing.
  const half = "8".padEnd(width, "0");
  const text = (signed(a) * signed(b) + BigInt(`0x${half.repeat(length)}`)).toString(16);
  const offset = BigInt(`0x${half}`);
  return Array.from({ length }, (_, k) => BigInt(`0x${text.slice(k * width, (k + 1) * width)}`) - offset);
}
