import type { Reranker } from "../../models/embeddings/reranker.js";
import type { Catalogue } from "./catalogue.js";
import type { Ranked } from "./rank.js";
import { ASKS } from "./text-index.js";

/** The reranker reads the first results, up to this many and about this much text. */
export const POOL = { facts: 40, characters: 16_000 };
/** The most that the reranker adds to a score, where the best match of words adds 1. */
const WEIGHT = 1;

/** The same results, with the first of them in a better order. */
export async function rerank(
  catalogue: Catalogue,
  reranker: Reranker,
  query: string,
  ranked: Ranked[],
): Promise<Ranked[]> {
  let room = POOL.characters;
  // The models read no further than this into a text.
  const pool = ranked.slice(0, POOL.facts).filter(({ node }) => (room -= Math.min(node.text.length, 1200)) >= 0);
  if (pool.length < 2) return ranked;
  const scores = await reranker.score(query, await readings(catalogue, pool));
  // Each model has a scale of its own.
  const [low, high] = [Math.min(...scores), Math.max(...scores)];
  const scored = pool.map((hit, i) => ({
    ...hit,
    score: hit.score + (WEIGHT * (scores[i] - low)) / (high - low || 1),
  }));
  return [...scored.sort((a, b) => b.score - a.score), ...ranked.slice(pool.length)];
}

/** What someone said is read with the speaker's name, after any question that it answers. */
async function readings(catalogue: Catalogue, pool: readonly Ranked[]): Promise<string[]> {
  const { previous, flags, speaker } = catalogue.text;
  const asked = pool.flatMap(({ position: i }) => (speaker[i] >= 0 && flags[previous[i]] & ASKS ? previous[i] : []));
  const questions = new Map(
    (await catalogue.nodes(asked)).map((node) => {
      const sentences = node.text.slice(-1000).match(/[^.!?？]*[?？]/g);
      return [catalogue.positionOf(node), sentences?.join("").trim()];
    }),
  );
  return pool.map(({ node: { text, fields }, position }) =>
    fields.speaker
      ? [questions.get(previous[position]), `${fields.speaker}: ${text}`].filter(Boolean).join("\n")
      : text,
  );
}
