import type { Node } from "../storage/store.js";
import { doubles, integers, Names, type Parts } from "../text/columns.js";
import { Postings, rarity, saturate } from "../text/postings.js";
import { words } from "../text/terms.js";

/** A pause of this many milliseconds in a thread starts a new episode. */
const PAUSE = 3 * 3_600_000;

/** How much a word counts for the facts around its own. An answer takes most from the question before it. */
const SHARE = { answer: 0.7, next: 0.3, secondNext: 0.3, previous: 0.3, secondPrevious: 0.15 };

const TELLS_TIME =
  /\b(yesterday|today|tomorrow|tonight|ago|last|next|recently|since|(week|weekend|month|year)s?|(mon|tues|wednes|thurs|fri|satur|sun)day|(19|20)\d\d)\b/i;

/** Bits of a fact's `flags`. A loose fact has a speaker and no thread. */
export const [ASKS, TELLS, LOOSE] = [1, 2, 4];

/** The facts' words, and their order in episodes: stretches of a thread without a long pause. All is by position. */
export class TextIndex {
  readonly threads: Names;
  readonly speakers: Names;
  readonly #columns;
  readonly #postings: Postings;
  readonly #speakerWords: string[][] = [];

  constructor(parts: Parts = {}) {
    [this.threads, this.speakers] = [new Names("threads", parts), new Names("speakers", parts)];
    this.#postings = new Postings(parts);
    this.#columns = {
      ...{ at: doubles(parts.at), flags: integers(parts.flags), thread: integers(parts.thread) },
      ...{ speaker: integers(parts.speaker), previous: integers(parts.previous), next: integers(parts.next) },
      ...{ episode: integers(parts.episode), episodeLengths: integers(parts.episodeLengths) },
      // By a thread's number plus 1. What speakers say outside any thread counts as one thread.
      lastOfThread: integers(parts.lastOfThread),
    };
  }

  get at(): Float64Array {
    return this.#columns.at.values;
  }

  get flags(): Int32Array {
    return this.#columns.flags.values;
  }

  /** A number in `threads`, or -1. */
  get thread(): Int32Array {
    return this.#columns.thread.values;
  }

  /** A number in `speakers`, or -1. */
  get speaker(): Int32Array {
    return this.#columns.speaker.values;
  }

  /** The fact before in the episode, or -1. */
  get previous(): Int32Array {
    return this.#columns.previous.values;
  }

  /** A fact with neither thread nor speaker is an episode by itself. */
  get episode(): Int32Array {
    return this.#columns.episode.values;
  }

  /** The words of each speaker's name. */
  get speakerWords(): readonly string[][] {
    const known = this.#speakerWords;
    while (known.length < this.speakers.length) known.push(words(this.speakers.at(known.length)));
    return known;
  }

  toParts(): Parts {
    const columns = Object.entries(this.#columns).map(([name, column]) => [name, column.toBytes()]);
    const names = { ...this.threads.toParts(), ...this.speakers.toParts() };
    return { ...Object.fromEntries(columns), ...names, ...this.#postings.toParts() };
  }

  /**
   * BM25 scores of each fact, with the words of its neighbours counted in part, and of each episode as one text.
   * The best of each gets 1. Only the words of `live` facts count. Outside a thread a neighbour may be there by chance,
   * so a score that comes from neighbours alone is put in `hints`.
   */
  match(terms: readonly string[], live: Uint8Array): Record<"facts" | "hints" | "episodes", Float32Array> {
    const { previous, flags, episode } = this;
    const [next, postings] = [this.#columns.next.values, this.#postings];
    const episodeLengths = this.#columns.episodeLengths.values.subarray(0, this.#columns.episodeLengths.length);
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
          near.add(next[i], once * (flags[i] & ASKS ? SHARE.answer : SHARE.next));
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
    for (let i = 0; i < facts.length; i++) {
      if (hasWord[i] || !(flags[i] & LOOSE)) continue;
      hints[i] = facts[i];
      facts[i] = 0;
    }
    return { facts, hints, episodes: relative(episodes) };
  }

  add({ text, fields }: Node): void {
    const { at, flags, thread, speaker, previous, next, episode, episodeLengths, lastOfThread } = this.#columns;
    const position = at.push(Date.parse(fields.at!));
    const own = this.threads.numberOf(fields.thread);
    const isThreaded = Boolean(fields.thread || fields.speaker);
    while (lastOfThread.length <= own + 1) lastOfThread.push(-1);
    const last = isThreaded ? lastOfThread.values[own + 1] : -1;
    const before = last >= 0 && Math.abs(at.values[position] - at.values[last]) < PAUSE ? last : -1;
    if (isThreaded) lastOfThread.values[own + 1] = position;
    thread.push(own);
    speaker.push(this.speakers.numberOf(fields.speaker));
    previous.push(before);
    next.push(-1);
    if (before >= 0) next.values[before] = position;
    episode.push(before >= 0 ? episode.values[before] : episodeLengths.push(0));
    episodeLengths.values[episode.values[position]] += this.#postings.add(text);
    flags.push(
      (/[?？]/.test(text) ? ASKS : 0) | (TELLS_TIME.test(text) ? TELLS : 0) | (isThreaded && own < 0 ? LOOSE : 0),
    );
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
