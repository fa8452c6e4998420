// A walk on the flip graph of Kauers and Moosbauer, with the plus moves of Arai, Ichikawa and Hukushima.
// Mod 2, a⊗b⊗c + a⊗d⊗e equals a⊗(b+d)⊗c + a⊗d⊗(c+e), so every flip gives another exact scheme.
import { BINARY } from "./flips-binary.js";

/** One multiplication mod 2: three factors, each with a bit for each entry of a matrix, of which there are at most 30. */
export type Term = readonly number[];

export interface WalkOptions {
  readonly seed: number;
  /** The walk ends after this many flips without a new fewest number of terms. */
  readonly patience: number;
  /** It also ends at this many terms. Default 1. */
  readonly target?: number;
  /** A plus move adds a term after this many flips with no term added or lost, at most a million. Default 10,000. */
  readonly plusAfter?: number;
  /** Plus moves go at most this many terms above the fewest. Default 2. */
  readonly margin?: number;
  /** Whether each term (a, b, c) also stands for (b, c, a) and (c, a, b). Default false. */
  readonly cyclic?: boolean;
  /** Each flip takes a step from it, and the walk ends when it is spent. */
  readonly budget?: { next(count: number): boolean };
}

const MAX_TERMS = 255;

/** The functions of flips.wat, which says how its memory is laid out. */
interface Kernel {
  readonly memory: WebAssembly.Memory;
  link(slot: number, key: number, end: number): number;
  flip(end: number, most: number, seed: number): number;
}

const binary = Uint8Array.from(BINARY.match(/\w\w/g)!, (byte) => parseInt(byte, 16));
const { memory, link, flip } = new WebAssembly.Instance(new WebAssembly.Module(binary)).exports as unknown as Kernel;
const keys = new Int32Array(memory.buffer, 0, 1024);
const buckets = new Int16Array(memory.buffer, 8192, 8192);

/** Fills the kernel's tables, and returns the length of its list of pairs that can flip. */
function load(terms: readonly Term[], cyclic: boolean): number {
  buckets.fill(-1);
  let end = 0;
  for (let t = 0; t < terms.length; t++) {
    for (let place = 0; place < 3; place++)
      end = link(16 * t + 4 * place, (terms[t][place] << 2) | (cyclic ? 0 : place), end);
  }
  return end;
}

function scramble(state: number): number {
  const bits = Math.imul(state ^ (state >>> 16), 0x21f0aaad);
  return Math.imul(bits ^ (bits >>> 15), 0x735a2d97);
}

const termAt = (_: unknown, t: number): Term => [keys[4 * t] >>> 2, keys[4 * t + 1] >>> 2, keys[4 * t + 2] >>> 2];
const isNonzero = (term: Term): boolean => term[0] !== 0 && term[1] !== 0 && term[2] !== 0;

/** Writes two terms that differ in every factor as three, which can flip. With no such two in sight, changes nothing. */
function plus(terms: Term[], pick: (count: number) => number, cyclic: boolean): Term[] {
  for (let tries = 0; tries < 100; tries++) {
    const [i, j, p] = [pick(terms.length), pick(terms.length), pick(3)];
    const rotated = (term: Term, by: number): Term => term.map((_, k) => term[(k + by) % 3]);
    const [[a, b, c], [d, e, f]] = [rotated(terms[i], p), rotated(terms[j], cyclic ? pick(3) : p)];
    if (i === j || a === d || b === e || c === f) continue;
    const three = [
      [a, b ^ e, c],
      [a, e, c ^ f],
      [a ^ d, e, f],
    ];
    return [...terms.filter((_, t) => t !== i && t !== j), ...three.map((term) => rotated(term, 3 - p))];
  }
  return terms;
}

/** Walks from a scheme, in constant time a flip. Returns the latest of the smallest schemes met, and the flips made. */
export function walk(start: readonly Term[], options: WalkOptions): { terms: Term[]; flips: number } {
  const { patience, target = 1, plusAfter = 10_000, margin = 2, cyclic = false } = options;
  if (start.length >= MAX_TERMS || start.some((term) => term.length !== 3 || term.some((bits) => bits >>> 30))) {
    throw new RangeError(`A walk takes fewer than ${MAX_TERMS} terms, each of three factors of at most 30 bits.`);
  }
  let state = scramble(options.seed | 0);
  const draw = (): number => scramble((state = (state + 0x6d2b79f5) | 0));
  const pick = (count: number): number => (draw() >>> 8) % count;
  let terms = start.filter(isNonzero);
  let [best, flips, gainedAt] = [terms, 0, 0];
  while (best.length > target && flips - gainedAt < patience) {
    const pairs = load(terms, cyclic);
    const most = Math.max(1, Math.min(plusAfter, gainedAt + patience - flips, 1e6));
    // Where nothing can flip, a try counts as a flip, so that every walk ends.
    const made = pairs > 0 ? flip(pairs, most, draw()) : 1;
    if (options.budget?.next(made) === false) break;
    flips += made;
    const { length } = terms;
    terms = terms.map(termAt).filter(isNonzero);
    if (terms.length < best.length) gainedAt = flips;
    if (terms.length <= best.length) best = terms;
    const hasRoom = pairs === 0 || length < best.length + margin;
    if (terms.length === length && length < MAX_TERMS && hasRoom) terms = plus(terms, pick, cyclic);
  }
  return { terms: best, flips };
}
