import { closeness, DAY, periodsIn } from "../text/dates.js";
import type { Knowledge } from "../graph/knowledge.js";
import type { Entry } from "../graph/timeline.js";
import { best } from "../text/postings.js";
import { isStopWord, keywords, words } from "../text/terms.js";
import type { Speaker, TextIndex } from "./text-index.js";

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
  readonly wanted?: (entry: Entry) => boolean;
  /** By position: the cosine with the query, or NaN for a fact with no vector. */
  readonly cosines?: Float32Array;
}

/** The facts that answer a query, best first: at least `limit` of them, if there are that many. */
export function rank(knowledge: Knowledge, index: TextIndex, query: Query): { entry: Entry; score: number }[] {
  const { entries } = knowledge;
  const { text, live, wanted, limit, cosines } = query;
  const all = words(text);
  const phrase = fold(text.trim());
  const speakers = namedSpeakers(index, all);
  // In a conversation a name is mostly said to its bearer, so as a word it would find the other speaker's turns.
  const names = keywords(speakers.flatMap(({ name }) => name));
  const topic = keywords(all).filter((term) => !names.includes(term));
  const { facts: scores, hints, episodes } = index.match(topic.slice(0, MAX_TERMS), live);
  const meaning = cosines && standardise(cosines);
  const fit = dateFit(text);

  if (names.length > 0) add(scores, WEIGHT.mention, index.match(names, live).facts);
  for (const { said } of speakers) for (const i of said) scores[i] += WEIGHT.speaker;
  if (knowledge.named.size > 0) add(scores, WEIGHT.entity, spreadFromEntities(knowledge, all, live));
  if (fit) index.at.forEach((time, i) => (scores[i] += WEIGHT.date * fit(time)));
  if (meaning) add(scores, WEIGHT.meaning, meaning);
  // A query of signs alone has no words to look up.
  if (all.length === 0)
    for (const { node, position } of entries) if (fold(node.text).includes(phrase)) scores[position] += 1;

  // The signs that follow only order what the others have found.
  const { episode, asks, tellsTime, previous } = index;
  const asksWhen = ASKS_WHEN.test(text);
  for (let i = 0; i < scores.length; i++) {
    if (scores[i] === 0 || !live[i] || (wanted && !wanted(entries[i]))) {
      scores[i] = 0;
      continue;
    }
    scores[i] += hints[i] + WEIGHT.episode * episodes[episode[i]];
    if (asksWhen && tellsTime[i]) scores[i] += WEIGHT.time;
    if (!asks[i]) scores[i] += WEIGHT.statement;
    if (meaning && previous[i] >= 0 && asks[previous[i]]) scores[i] += WEIGHT.questionMeaning * meaning[previous[i]];
  }
  const hits = best(scores, limit + POOL).map((i) => {
    const whole = fold(entries[i].node.text);
    const bonus = whole.includes(phrase) ? WEIGHT.verbatim * (1 + phrase.length / whole.length) : 0;
    return { entry: entries[i], score: scores[i] + bonus };
  });
  return hits.sort((a, b) => b.score - a.score);
}

const fold = (text: string): string => text.normalize().toLowerCase();

function add(scores: Float32Array, weight: number, signs: Float32Array): void {
  for (let i = 0; i < scores.length; i++) scores[i] += weight * signs[i];
}

function namedSpeakers({ speakers }: TextIndex, query: readonly string[]): Speaker[] {
  const [present, phrase] = [new Set(query), ` ${query.join(" ")} `];
  return [...speakers.values()].filter(
    ({ name }) => present.has(name[0]) && phrase.includes(` ${name.join(" ")} `) && !name.every(isStopWord),
  );
}

/** 1 for facts about an entity that the query names, and up to a half for those about its neighbours. */
function spreadFromEntities({ named, mentions, entries }: Knowledge, query: string[], live: Uint8Array): Float32Array {
  const scores = new Float32Array(entries.length);
  const seeds = new Set<string>();
  for (let start = 0; start < Math.min(query.length, MAX_TERMS); start++) {
    for (let end = start + 1; end <= Math.min(query.length, start + 12); end++) {
      const name = query.slice(start, end);
      if (!name.every(isStopWord)) named.get(name.join(" "))?.forEach(({ id }) => seeds.add(id));
    }
  }
  const reach = (id: string, score: number): Entry[] => {
    const found = (mentions.get(id) ?? []).filter(({ position }) => live[position]);
    for (const { position } of found) scores[position] = Math.max(scores[position], score);
    return found;
  };
  for (const seed of seeds) {
    const neighbours = new Set(reach(seed, 1).flatMap(({ entities }) => entities));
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
