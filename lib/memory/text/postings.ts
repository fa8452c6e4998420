import { push } from "../../base/lists.js";
import { stem, words } from "./terms.js";

/** BM25's usual saturation. */
const K1 = 1.2;
const PLAIN = /^\p{L}{4,30}$/u;

export const rarity = (matches: number, total: number): number =>
  Math.log(1 + (total - matches + 0.5) / (matches + 0.5));

/** BM25's weight for a term that occurs `count` times in a text of `relativeLength` times the mean length. */
export const saturate = (count: number, relativeLength: number, b: number): number =>
  (count * (K1 + 1)) / (count + K1 * (1 - b + b * relativeLength));

/** A full-text index in memory. Texts are numbered from 0 as they are added. */
export class Postings {
  /** Words in each text. */
  readonly lengths: number[] = [];
  #total = 0;
  /** For each stem, pairs of a text's number and how often it occurs there. */
  readonly #byStem = new Map<string, number[]>();
  /** The same lists by word, so that no word is stemmed twice. */
  readonly #byWord = new Map<string, number[]>();
  /** The stems that are plain words, by their first letters. */
  readonly #byStart = new Map<string, string[]>();

  get meanLength(): number {
    return this.#total / this.lengths.length || 1;
  }

  add(text: string): void {
    const number = this.lengths.length;
    const all = words(text);
    for (const word of all) {
      const list = this.#byWord.get(word) ?? this.#listFor(word);
      if (list[list.length - 2] === number) list[list.length - 1]++;
      else list.push(number, 1);
    }
    this.lengths.push(all.length);
    this.#total += all.length;
  }

  of(term: string): readonly number[] {
    return this.#byStem.get(term) ?? [];
  }

  /** Other stems that begin with this one or that it begins with, as "photo" and "photograph" do. */
  relatives(term: string): string[] {
    const related = (other: string): boolean => other !== term && (other.startsWith(term) || term.startsWith(other));
    return PLAIN.test(term) ? (this.#byStart.get(term.slice(0, 4)) ?? []).filter(related).slice(0, 20) : [];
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

  #listFor(word: string): number[] {
    const term = stem(word);
    const list = this.#byStem.get(term) ?? [];
    if (list.length === 0 && PLAIN.test(term)) push(this.#byStart, term.slice(0, 4), term);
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
