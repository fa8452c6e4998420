import { closeness, DAY, periodsIn } from "../text/dates.js";
import type { StoredNode } from "../storage/store.js";
import { best } from "../text/postings.js";
import { isStopWord, keywords, words } from "../text/terms.js";
import type { Catalogue } from "./catalogue.js";
import { ASKS, TELLS } from "./text-index.js";

/** What each sign of relevance adds to a score, where the best match of words adds 1. */
const WEIGHT = {
  episode: 0.35,
  speaker: 0.45,
  /** The fact holds the name of a speaker whom the query names. */
  mention: 0.05,
  date: 0.9,
  /** The query asks when, and the fact tells a time. */
  time: 0.4,
  /** The fact is not a question. */
  statement: 0.1,
  /** For each standard deviation by which the embedding is nearer than the average one. */
  meaning: 0.15,
  /** The same for the question that the fact answers. */
  questionMeaning: 0.06,
  /** The fact is about an entity that the query names. Half of it goes on to the entities that are one fact away. */
  entity: 0.5,
  /** The fact holds the query letter for letter. Up to as much again, the more of the fact that is. */
  verbatim: 0.5,
};

const ASKS_WHEN = /^\W*(when|how long|((in|on) )?(what|which) (year|month|day|date))\b/i;
/** How many facts beyond the limit are looked at for a verbatim match. */
const POOL = 200;
/** A query's words beyond this many distinct ones are ignored. */
const MAX_TERMS = 300;

export interface Query {
  readonly text: string;
  readonly limit: number;
  /** By position: 1 for the facts that hold. */
  readonly live: Uint8Array;
  /** Which of those may be returned. Default: all. */
  readonly wanted?: (position: number) => boolean;
  /** By position: the cosine with the query, or NaN for a fact with no vector. */
  readonly cosines?: Float32Array;
}

export interface Ranked {
  readonly node: StoredNode;
  readonly position: number;
  readonly score: number;
}

/** The facts that answer a query, best first: at least `limit` of them, if there are that many. */
export async function rank(catalogue: Catalogue, query: Query): Promise<Ranked[]> {
  const { text: index, knowledge } = catalogue;
  const { text, live, wanted, limit, cosines } = query;
  const all = words(text);
  const phrase = fold(text.trim());
  const speakers = namedSpeakers(index.speakerWords, all);
  // In a conversation a name is mostly said to its bearer, so as a word it would find the other speaker's turns.
  const names = keywords([...speakers].flatMap((number) => index.speakerWords[number]));
  const topic = keywords(all).filter((term) => !names.includes(term));
  const { facts: scores, hints, episodes } = index.match(topic.slice(0, MAX_TERMS), live);
  const meaning = cosines && standardise(cosines);
  const fit = dateFit(text);

  if (names.length > 0) add(scores, WEIGHT.mention, index.match(names, live).facts);
  const { at, speaker, episode, flags, previous } = index;
  if (speakers.size > 0)
    for (let i = 0; i < scores.length; i++) if (speakers.has(speaker[i])) scores[i] += WEIGHT.speaker;
  if (knowledge.named.size > 0) add(scores, WEIGHT.entity, spreadFromEntities(catalogue, all, live));
  if (fit) for (let i = 0; i < scores.length; i++) scores[i] += WEIGHT.date * fit(at[i]);
  if (meaning) add(scores, WEIGHT.meaning, meaning);
  // A query of signs alone has no words to look up.
  for (const node of all.length === 0 ? await catalogue.nodes([...live.keys()]) : []) {
    if (fold(node.text).includes(phrase)) scores[catalogue.positionOf(node)] += 1;
  }

  // The signs that follow only order what the others have found.
  const asksWhen = ASKS_WHEN.test(text);
  for (let i = 0; i < scores.length; i++) {
    if (scores[i] === 0 || !live[i] || (wanted && !wanted(i))) {
      scores[i] = 0;
      continue;
    }
    scores[i] += hints[i] + WEIGHT.episode * episodes[episode[i]];
    if (asksWhen && flags[i] & TELLS) scores[i] += WEIGHT.time;
    if (!(flags[i] & ASKS)) scores[i] += WEIGHT.statement;
    if (meaning && previous[i] >= 0 && flags[previous[i]] & ASKS)
      scores[i] += WEIGHT.questionMeaning * meaning[previous[i]];
  }
  const hits = (await catalogue.nodes(best(scores, limit + POOL))).map((node) => {
    const [whole, position] = [fold(node.text), catalogue.positionOf(node)];
    const bonus = whole.includes(phrase) ? WEIGHT.verbatim * (1 + phrase.length / whole.length) : 0;
    return { node, position, score: scores[position] + bonus };
  });
  return hits.sort((a, b) => b.score - a.score || b.position - a.position);
}

const fold = (text: string): string => text.normalize().toLowerCase();

function add(scores: Float32Array, weight: number, signs: Float32Array): void {
  for (let i = 0; i < scores.length; i++) scores[i] += weight * signs[i];
}

/** The numbers of the speakers whom the query names. */
function namedSpeakers(names: readonly string[][], query: readonly string[]): Set<number> {
  const [present, phrase] = [new Set(query), ` ${query.join(" ")} `];
  const isNamed = (name: string[]): boolean =>
    present.has(name[0]) && phrase.includes(` ${name.join(" ")} `) && !name.every(isStopWord);
  return new Set([...names.keys()].filter((number) => isNamed(names[number])));
}

/** 1 for facts about an entity that the query names, and up to a half for those about its neighbours. */
function spreadFromEntities(catalogue: Catalogue, query: string[], live: Uint8Array): Float32Array {
  const [{ named }, scores] = [catalogue.knowledge, new Float32Array(live.length)];
  const seeds = new Set<string>();
  for (let start = 0; start < Math.min(query.length, MAX_TERMS); start++) {
    for (let end = start + 1; end <= Math.min(query.length, start + 12); end++) {
      const name = query.slice(start, end);
      if (!name.every(isStopWord)) named.get(name.join(" "))?.forEach(({ id }) => seeds.add(id));
    }
  }
  const reach = (id: string, score: number): number[] => {
    const found = catalogue.mentions(id).filter((position) => live[position]);
    for (const position of found) scores[position] = Math.max(scores[position], score);
    return found;
  };
  for (const seed of seeds) {
    const neighbours = new Set(reach(seed, 1).flatMap((position) => catalogue.about(position)));
    neighbours.delete(seed);
    // Being next to a hub says little.
    if (neighbours.size <= 100) for (const id of neighbours) reach(id, 0.5 / Math.sqrt(neighbours.size));
  }
  return scores;
}

/** Standard deviations above the mean, or 0. Unlike cosines, these are on one scale for every model. */
function standardise(cosines: Float32Array): Float32Array {
  let [count, sum, squares] = [0, 0, 0];
  for (let i = 0; i < cosines.length; i++) {
    const cosine = cosines[i];
    if (Number.isNaN(cosine)) continue;
    count++;
    sum += cosine;
    squares += cosine * cosine;
  }
  const mean = sum / count;
  const deviation = Math.sqrt(squares / count - mean * mean);
  // A lone fact has no others to stand out from.
  if (!(deviation > 1e-3)) return cosines.map((cosine) => (cosine > 0 ? cosine : 0));
  const above = new Float32Array(cosines.length);
  for (let i = 0; i < cosines.length; i++) if (cosines[i] > mean) above[i] = (cosines[i] - mean) / deviation;
  return above;
}

/** How well a time suits the dates in a query, if it has any. */
function dateFit(query: string): ((time: number) => number) | undefined {
  const periods = periodsIn(query).slice(0, 10);
  if (periods.length === 0) return undefined;
  const known = new Map<number, number>();
  return (time) => {
    const halfDay = Math.floor((2 * time) / DAY);
    let fit = known.get(halfDay);
    if (fit === undefined) {
      fit = Math.max(...periods.map((period) => closeness((halfDay * DAY) / 2, period)));
      known.set(halfDay, (fit = fit < 0.01 ? 0 : fit));
    }
    return fit;
  };
}
