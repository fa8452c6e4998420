import type { Entry } from "../graph/timeline.js";
import { Postings, rarity, saturate } from "../text/postings.js";
import { words } from "../text/terms.js";

/** A pause of this many milliseconds in a thread starts a new episode. */
const PAUSE = 3 * 3_600_000;

/** How much a word counts for the facts around its own. An answer takes most from the question before it. */
const SHARE = { answer: 0.7, next: 0.3, secondNext: 0.3, previous: 0.3, secondPrevious: 0.15 };

const TELLS_TIME =
  /\b(yesterday|today|tomorrow|tonight|ago|last|next|recently|since|(week|weekend|month|year)s?|(mon|tues|wednes|thurs|fri|satur|sun)day|(19|20)\d\d)\b/i;

export interface Speaker {
  readonly name: readonly string[];
  readonly said: number[];
}

/** The facts' words, and their order in episodes: stretches of a thread without a long pause. All is by position. */
export class TextIndex {
  /** The fact before in the episode, or -1. */
  readonly previous: number[] = [];
  readonly asks: boolean[] = [];
  readonly tellsTime: boolean[] = [];
  readonly at: number[] = [];
  /** Each speaker, with the words of the name and the positions of the facts. */
  readonly speakers = new Map<string, Speaker>();
  /** What speakers say outside any thread counts as one thread. A fact with neither is an episode by itself. */
  readonly episode: number[] = [];
  readonly #next: number[] = [];
  /** The facts that have a speaker and no thread. */
  readonly #loose: number[] = [];
  readonly #episodeLengths: number[] = [];
  readonly #postings = new Postings();
  readonly #lastOfThread = new Map<string | undefined, Entry>();

  async catchUp(entries: readonly Entry[]): Promise<void> {
    while (this.episode.length < entries.length) {
      this.#add(entries[this.episode.length]);
      if (this.episode.length % 2000 === 0) await new Promise(setImmediate);
    }
  }

  /**
   * BM25 scores of each fact, with the words of its neighbours counted in part, and of each episode as one text.
   * The best of each gets 1. Only the words of `live` facts count. Outside a thread a neighbour may be there by chance,
   * so a score that comes from neighbours alone is put in `hints`.
   */
  match(terms: readonly string[], live: Uint8Array): Record<"facts" | "hints" | "episodes", Float32Array> {
    const { previous, asks, episode } = this;
    const [next, episodeLengths, postings] = [this.#next, this.#episodeLengths, this.#postings];
    const { lengths, meanLength } = postings;
    const meanEpisode = (meanLength * lengths.length) / episodeLengths.length;
    const [own, near] = [new Tally(lengths.length), new Tally(lengths.length)];
    const inEpisode = new Tally(episodeLengths.length);
    const [facts, episodes] = [new Float32Array(lengths.length), new Float32Array(episodeLengths.length)];
    const hasWord = new Uint8Array(lengths.length);
    for (const term of terms) {
      for (const form of [term, ...postings.relatives(term)]) {
        const [list, share] = [postings.of(form), form === term ? 1 : 0.5];
        for (let i = 0; i < list.length; i += 2) if (live[list[i]]) own.add(list[i], share * list[i + 1]);
      }
      const weight = rarity(own.size, lengths.length);
      own.drain((i, count) => {
        hasWord[i] = 1;
        near.add(i, count);
        inEpisode.add(episode[i], count);
        // A neighbour gets no more for a word that is repeated, so it never passes a fact that has the word itself.
        const once = Math.min(count, 1);
        if (next[i] >= 0) {
          near.add(next[i], once * (asks[i] ? SHARE.answer : SHARE.next));
          near.add(next[next[i]], once * SHARE.secondNext);
        }
        if (previous[i] >= 0) {
          near.add(previous[i], once * SHARE.previous);
          near.add(previous[previous[i]], once * SHARE.secondPrevious);
        }
      });
      // Length counts for little: among sentences, the longer is the likelier to say something.
      near.drain((i, count) => (facts[i] += weight * saturate(count, lengths[i] / meanLength, 0.1)));
      const episodeWeight = rarity(inEpisode.size, episodeLengths.length);
      inEpisode.drain(
        (e, count) => (episodes[e] += episodeWeight * saturate(count, episodeLengths[e] / meanEpisode, 0.75)),
      );
    }
    relative(facts);
    const hints = new Float32Array(lengths.length);
    for (const i of this.#loose) {
      if (hasWord[i]) continue;
      hints[i] = facts[i];
      facts[i] = 0;
    }
    return { facts, hints, episodes: relative(episodes) };
  }

  #add(entry: Entry): void {
    const { position, at, node } = entry;
    const { thread, speaker } = node.fields;
    const last = thread || speaker ? this.#lastOfThread.get(thread) : undefined;
    const before = last && Math.abs(at - last.at) < PAUSE ? last.position : -1;
    if (thread || speaker) this.#lastOfThread.set(thread, entry);
    if (speaker && !thread) this.#loose.push(position);
    if (speaker && !this.speakers.get(speaker)?.said.push(position)) {
      this.speakers.set(speaker, { name: words(speaker), said: [position] });
    }
    this.at.push(at);
    this.#postings.add(node.text);
    this.previous.push(before);
    this.#next.push(-1);
    if (before >= 0) this.#next[before] = position;
    this.episode.push(before >= 0 ? this.episode[before] : this.#episodeLengths.push(0) - 1);
    this.#episodeLengths[this.episode[position]] += this.#postings.lengths[position];
    this.asks.push(/[?？]/.test(node.text));
    this.tellsTime.push(TELLS_TIME.test(node.text));
  }
}

function relative(scores: Float32Array): Float32Array {
  let top = 0;
  for (let i = 0; i < scores.length; i++) if (scores[i] > top) top = scores[i];
  if (top > 0) for (let i = 0; i < scores.length; i++) scores[i] /= top;
  return scores;
}

/** Sums by position, which can be read and cleared without visiting the positions that got nothing. */
class Tally {
  size = 0;
  readonly #sums: Float32Array;
  readonly #touched: Int32Array;

  constructor(length: number) {
    this.#sums = new Float32Array(length);
    this.#touched = new Int32Array(length);
  }

  add(position: number, amount: number): void {
    if (position < 0) return;
    if (this.#sums[position] === 0) this.#touched[this.size++] = position;
    this.#sums[position] += amount;
  }

  drain(visit: (position: number, sum: number) => void): void {
    while (this.size > 0) {
      const position = this.#touched[--this.size];
      visit(position, this.#sums[position]);
      this.#sums[position] = 0;
    }
  }
}
