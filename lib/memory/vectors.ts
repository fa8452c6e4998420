import { dot, embedAll, type Embedder } from "../models/embedding.js";
import type { Knowledge } from "./knowledge.js";
import { type Node, pages, type Store, type Vector } from "./store.js";

/** A model is known by its name and by its vector for this text, since a name can come to mean another model. */
const PROBE = "The quick brown fox jumps over the lazy dog in 2024, and a memory keeps the fact.";
const BATCH = 64;

interface Identity {
  readonly name: string;
  readonly probe: readonly number[];
}

/** Servers do not repeat a vector to the last digit. This distance is a cosine of 0.98. */
const isSame = (a: Identity, b: Identity): boolean =>
  a.name === b.name &&
  a.probe.length === b.probe.length &&
  a.probe.reduce((sum, value, i) => sum + (value - b.probe[i]) ** 2, 0) < 0.04;

/** A project's embeddings under one model, and this process's copy of them. */
export class Vectors {
  #copy = { of: undefined as Knowledge | undefined, seq: 0, complete: 0, values: [] as Float32Array[] };

  private constructor(
    private readonly store: Store,
    private readonly embedder: Embedder,
    private readonly identity: string,
    private readonly size: number,
  ) {}

  /** Throws if the project's vectors come from another model, unless they may be dropped. */
  static async open(store: Store, embedder: Embedder, reembed: boolean): Promise<Vectors> {
    const [probe] = await embedAll(embedder, [PROBE]);
    const ours = { name: embedder.name, probe: Array.from(probe, (value) => Number(value.toFixed(5))) };
    for (;;) {
      const { embedding } = await store.head();
      const theirs = embedding === null ? undefined : (JSON.parse(embedding) as Identity);
      if (theirs && isSame(ours, theirs)) return new Vectors(store, embedder, embedding!, probe.length);
      if (theirs && !reembed) {
        const other = theirs.name === ours.name ? "which now gives other vectors" : `not ${ours.name}`;
        throw new Error(
          `The embedding model has changed: this memory was embedded with ${theirs.name}, ${other}. ` +
            "Use that model or none, or pass reembed: true to embed every fact again.",
        );
      }
      await store.swapEmbedding(embedding, JSON.stringify(ours));
    }
  }

  async embed(facts: readonly Node[]): Promise<Vector[]> {
    const wanted = facts.filter(({ fields }) => !fields.bare);
    const vectors: Vector[] = [];
    for (let start = 0; start < wanted.length; start += BATCH) {
      const batch = wanted.slice(start, start + BATCH);
      const texts = batch.map(({ text }) => text);
      const values = await embedAll(this.embedder, texts, this.size);
      vectors.push(...batch.map(({ id }, i) => ({ id, values: values[i] })));
    }
    return vectors;
  }

  async save(vectors: readonly Vector[]): Promise<void> {
    if (vectors.length > 0) await this.store.addVectors(this.identity, vectors);
  }

  /** Reads the new vectors, and makes those that are missing: others may have written without the model. */
  async catchUp(knowledge: Knowledge): Promise<void> {
    if (this.#copy.of !== knowledge) this.#copy = { of: knowledge, seq: 0, complete: 0, values: [] };
    const copy = this.#copy;
    if (copy.complete === knowledge.entries.length) return;
    const keep = (vectors: readonly Vector[]): boolean =>
      vectors.every(
        ({ id, values }) => knowledge.byId.has(id) && (copy.values[knowledge.byId.get(id)!.position] = values),
      );
    copy.values.length = knowledge.entries.length;
    for await (const page of pages((after, limit) => this.store.vectors(after, limit), copy.seq)) {
      // A vector whose fact came after `knowledge` was read is read again next time.
      if (!keep(page)) break;
      copy.seq = page.at(-1)!.seq;
    }
    if ((await this.store.head()).embedding !== this.identity) {
      throw new Error("The embedding model has changed: another process has embedded this memory anew. Open it again.");
    }
    const missing = knowledge.entries.slice(copy.complete).filter(({ position }) => !copy.values[position]);
    for (let start = 0; start < missing.length; start += BATCH) {
      const vectors = await this.embed(missing.slice(start, start + BATCH).map(({ node }) => node));
      await this.save(vectors);
      keep(vectors);
    }
    copy.complete = knowledge.entries.length;
  }

  /** By position: each live fact's cosine with the query, or NaN. The scan is exact. */
  async cosines(query: string, live: Uint8Array): Promise<Float32Array> {
    const [vector] = await embedAll(this.embedder, [query], this.size);
    const { values } = this.#copy;
    const cosines = new Float32Array(live.length);
    for (let i = 0; i < live.length; i++) cosines[i] = live[i] && values[i] ? dot(vector, values[i]) : NaN;
    return cosines;
  }

  async close(): Promise<void> {
    await this.embedder.close?.();
  }
}
