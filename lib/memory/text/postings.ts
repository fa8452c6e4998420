import { push } from "../../base/lists.js";
import { bisect, type Column, integers, Names, type Parts } from "./columns.js";
import { stem, words } from "./terms.js";

/** BM25's usual saturation. */
const K1 = 1.2;
const PLAIN = /^\p{L}{4,30}$/u;

export const rarity = (matches: number, total: number): number =>
  Math.log(1 + (total - matches + 0.5) / (matches + 0.5));

/** BM25's weight for a term that occurs `count` times in a text of `relativeLength` times the mean length. */
export const saturate = (count: number, relativeLength: number, b: number): number =>
  (count * (K1 + 1)) / (count + K1 * (1 - b + b * relativeLength));

/** A full-text index: a stored part, and the texts added since. Texts are numbered from 0. */
export class Postings {
  readonly #lengths: Column;
  #total = 0;
  /** The stored stems in order, their lists in a row, and where each list ends. */
  readonly #stored: { stems: Names; lists: Int32Array; ends: Int32Array };
  /** For each stem, pairs of a text's number and how often it occurs there. */
  readonly #byStem = new Map<string, number[]>();
  /** The same lists by word, so that no word is stemmed twice. */
  readonly #byWord = new Map<string, number[]>();
  /** The stems by their first letters. */
  readonly #byStart = new Map<string, string[]>();

  constructor(parts: Parts = {}) {
    this.#lengths = integers(parts.lengths);
    this.#total = this.lengths.reduce((sum, length) => sum + length, 0);
    const [lists, ends] = [parts.lists, parts.listEnds].map((bytes) => integers(bytes).values);
    this.#stored = { stems: new Names("stems", parts), lists, ends };
  }

  /** Words in each text. */
  get lengths(): Int32Array {
    return this.#lengths.values.subarray(0, this.#lengths.length);
  }

  get meanLength(): number {
    return this.#total / this.#lengths.length || 1;
  }

  /** Returns the number of its words. */
  add(text: string): number {
    const all = words(text);
    const number = this.#lengths.push(all.length);
    for (const word of all) {
      const list = this.#byWord.get(word) ?? this.#listFor(word);
      if (list[list.length - 2] === number) list[list.length - 1]++;
      else list.push(number, 1);
    }
    this.#total += all.length;
    return all.length;
  }

  of(term: string): Int32Array {
    const at = this.#placeOf(term);
    return this.#joined(this.#stored.stems.at(at) === term ? at : undefined, term);
  }

  /** Other stems that begin with this one or that it begins with, as "photo" and "photograph" do. */
  relatives(term: string): string[] {
    if (!PLAIN.test(term)) return [];
    const [{ stems }, start] = [this.#stored, term.slice(0, 4)];
    const alike = new Set(this.#byStart.get(start));
    for (let at = this.#placeOf(start); stems.at(at)?.startsWith(start); at++) alike.add(stems.at(at));
    const related = (other: string): boolean =>
      other !== term && (other.startsWith(term) || term.startsWith(other)) && PLAIN.test(other);
    const shortestFirst = (a: string, b: string): number => a.length - b.length || (a < b ? -1 : 1);
    return [...alike].filter(related).sort(shortestFirst).slice(0, 20);
  }

  toParts(): Parts {
    const { stems: old } = this.#stored;
    const all = new Set([...Array.from({ length: old.length }, (_, at) => old.at(at)), ...this.#byStem.keys()]);
    const size = [...this.#byStem.values()].reduce((sum, { length }) => sum + length, this.#stored.lists.length);
    const [stems, lists, ends] = [new Names("stems"), new Int32Array(size), integers()];
    let end = 0;
    for (const term of [...all].sort()) {
      const list = this.#joined(old.find(term), term);
      lists.set(list, end);
      ends.push((end += list.length));
      stems.push(term);
    }
    const lengths = this.#lengths.toBytes();
    return { ...stems.toParts(), lengths, lists: new Uint8Array(lists.buffer), listEnds: ends.toBytes() };
  }

  /** The BM25 score of every text. */
  scores(terms: readonly string[]): Float32Array {
    const { lengths, meanLength } = this;
    const scores = new Float32Array(lengths.length);
    for (const list of terms.map((term) => this.of(term))) {
      const weight = rarity(list.length / 2, lengths.length);
      for (let i = 0; i < list.length; i += 2) {
        scores[list[i]] += weight * saturate(list[i + 1], lengths[list[i]] / meanLength, 0.75);
      }
    }
    return scores;
  }

  #placeOf(term: string): number {
    const { stems } = this.#stored;
    return bisect(stems.length, (at) => stems.at(at) < term);
  }

  /** The stored list at `at`, if any, and then the stem's new pairs. */
  #joined(at: number | undefined, term: string): Int32Array {
    const { lists, ends } = this.#stored;
    const stored = at === undefined ? lists.subarray(0, 0) : lists.subarray(ends[at - 1] ?? 0, ends[at]);
    const added = this.#byStem.get(term);
    if (!added) return stored;
    const whole = new Int32Array(stored.length + added.length);
    whole.set(stored);
    whole.set(added, stored.length);
    return whole;
  }

  #listFor(word: string): number[] {
    const term = stem(word);
    const list = this.#byStem.get(term) ?? [];
    if (list.length === 0) push(this.#byStart, term.slice(0, 4), term);
    this.#byStem.set(term, list);
    this.#byWord.set(word, list);
    return list;
  }
}

/** The positions of the highest positive scores, best first. Of equals, the later comes first. */
export function best(scores: Float32Array, limit: number): number[] {
  const order = (a: number, b: number): number => scores[b] - scores[a] || b - a;
  let kept: number[] = [];
  let floor = 0;
  for (let i = scores.length - 1; i >= 0; i--) {
    if (!(scores[i] > floor)) continue;
    if (kept.push(i) < 2 * limit) continue;
    kept = kept.sort(order).slice(0, limit);
    floor = scores[kept[limit - 1]];
  }
  return kept.sort(order).slice(0, limit);
}
