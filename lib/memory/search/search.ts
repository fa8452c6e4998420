import type { z } from "zod";
import type { Reranker } from "../../models/embeddings/reranker.js";
import { toMoment } from "../graph/knowledge.js";
import { type Hit, type searchInput, tokensIn, within } from "../graph/queries.js";
import type { Store } from "../storage/store.js";
import { excerpt } from "../text/excerpt.js";
import { Catalogue, STALE } from "./catalogue.js";
import { rank } from "./rank.js";
import { POOL, rerank } from "./rerank.js";
import type { Vectors } from "./vectors.js";

/** A memory's searches, and the upkeep of their indexes. Its calls must not overlap. */
export class Search {
  #catalogue?: Catalogue;
  /** Facts that this process has written or erased since it last looked at the index. */
  #changes = 0;

  constructor(private readonly parts: { store: Store; vectors?: Vectors; reranker?: Reranker }) {}

  async find(input: z.output<typeof searchInput>): Promise<Hit[]> {
    const { query, tokens = Infinity, limit = tokens === Infinity ? 10 : 1000 } = input;
    if (query.trim() === "") return [];
    const { vectors, reranker } = this.parts;
    const catalogue = await this.#current();
    catalogue.save(STALE);
    const moment = toMoment(input);
    const [live, wanted] = [catalogue.live(moment), catalogue.filter(input)];
    const cosines = await vectors?.cosines(catalogue, query, live);
    const first = await rank(catalogue, {
      text: query,
      limit: Math.max(limit, reranker ? POOL.facts : 0),
      live,
      wanted,
      cosines,
    });
    const ranked = reranker ? await rerank(catalogue, reranker, query, first) : first;
    const isCut = ranked.length > 0 && tokens >= 1 && tokensIn(ranked[0].node.text) > tokens;
    const chosen = isCut ? [ranked[0]] : within(ranked, tokens, ({ node }) => node.text).slice(0, limit);
    return chosen.map(({ node, score }) => ({
      ...{ ...catalogue.knowledge.describe(catalogue.entryOf(node), moment.known), score },
      ...(isCut && { text: excerpt(node.text, query, 3 * Math.floor(tokens)), cut: true }),
    }));
  }

  /** A writer of many facts indexes them, so that no search has to. It stores the index as that grows by an eighth. */
  async changed(count: number): Promise<void> {
    if ((this.#changes += count) >= STALE) await this.#store((size) => Math.max(STALE, size / 8));
  }

  /** Leaves the stored index ready for the next process. */
  async finish(): Promise<void> {
    if (this.#changes > 0 || this.#catalogue) await this.#store(() => STALE);
  }

  async #store(lacking: (size: number) => number): Promise<void> {
    this.#changes = 0;
    if (!this.parts.store.indexes) return;
    try {
      const catalogue = await this.#current();
      catalogue.save(lacking(catalogue.size));
      await this.parts.vectors?.saveIndex(catalogue, lacking(catalogue.size));
    } catch {
      // The facts are stored, so their writer must not be told otherwise. The next search meets the fault and reports it.
    }
  }

  async #current(): Promise<Catalogue> {
    return (this.#catalogue = await Catalogue.current(this.parts.store, this.#catalogue));
  }
}
