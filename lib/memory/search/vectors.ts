import { embedAll, type Embedder } from "../../models/embeddings/embedding.js";
import { doubles } from "../text/columns.js";
import { type Catalogue, STALE } from "./catalogue.js";
import { Matrix } from "./matrix.js";
import { type Node, pages, type Store, type Vector } from "../storage/store.js";

/** A model is known by its name and by its vector for this text, since a name can come to mean another model. */
const PROBE = "The quick brown fox jumps over the lazy dog in 2024, and a memory keeps the fact.";
const BATCH = 64;
/** The stored index's name, which changes with its layout. */
const NAME = "vectors-1";

interface Copy {
  readonly of: Catalogue;
  readonly matrix: Matrix;
  /** The last vector that was read, and how many were read since the index was stored. */
  seq: number;
  unsaved: number;
  /** No fact before this position lacks its vector. */
  complete: number;
}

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
  #copy?: Copy;

  private constructor(
    private readonly store: Store,
    readonly embedder: Embedder,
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

  /** By position: each live fact's cosine with the query, or NaN. Every vector is looked at. */
  async cosines(catalogue: Catalogue, query: string, live: Uint8Array): Promise<Float32Array> {
    const matrix = await this.#complete(catalogue);
    const [vector] = await embedAll(this.embedder, [query], this.size);
    return matrix.cosines(vector, live);
  }

  async close(): Promise<void> {
    await this.embedder.close?.();
  }

  /** Stores the vectors in one piece, if the stored one lacks at least this many. It embeds nothing. */
  async saveIndex(catalogue: Catalogue, lacking: number): Promise<void> {
    if (await this.#isCurrent()) this.#saveIndex(await this.#catchUp(catalogue), lacking);
  }

  #saveIndex(copy: Copy, lacking: number): void {
    if (copy.unsaved < lacking) return;
    const read = new Uint8Array(Float64Array.of(copy.seq, copy.complete).buffer);
    this.store.indexes?.write(NAME, copy.of.epoch, { ...copy.matrix.toParts(), read });
    copy.unsaved = 0;
  }

  async #isCurrent(): Promise<boolean> {
    return (await this.store.head()).embedding === this.identity;
  }

  async #catchUp(catalogue: Catalogue): Promise<Copy> {
    if (this.#copy?.of !== catalogue) {
      const parts = this.store.indexes?.read(NAME, catalogue.epoch) ?? {};
      const [seq = 0, complete = 0] = doubles(parts.read).values;
      this.#copy = { of: catalogue, matrix: await Matrix.create(this.size, parts), seq, unsaved: 0, complete };
    }
    const copy = this.#copy;
    let skipped = false;
    for await (const page of pages((after, limit) => this.store.vectors(after, limit), copy.seq)) {
      for (const { id, seq, values } of page) {
        const position = catalogue.ids.find(id);
        if (position !== undefined) copy.matrix.set(position, values);
        // A vector whose fact came after `catalogue` was read is read again next time.
        if (!(skipped ||= position === undefined)) copy.seq = seq;
      }
      copy.unsaved += page.length;
    }
    return copy;
  }

  /** Reads the new vectors, and makes those that are missing: others may have written without the model. */
  async #complete(catalogue: Catalogue): Promise<Matrix> {
    const { size } = catalogue;
    if (this.#copy?.of === catalogue && this.#copy.complete >= size) return this.#copy.matrix;
    if (!(await this.#isCurrent())) {
      throw new Error("The embedding model has changed: another process has embedded this memory anew. Open it again.");
    }
    const copy = await this.#catchUp(catalogue);
    const missing: number[] = [];
    for (let i = copy.complete; i < size; i++) if (!copy.matrix.has(i)) missing.push(i);
    for (let start = 0; start < missing.length; start += BATCH) {
      const vectors = await this.embed(await catalogue.nodes(missing.slice(start, start + BATCH)));
      await this.save(vectors);
      for (const { id, values } of vectors) copy.matrix.set(catalogue.ids.find(id)!, values);
    }
    copy.complete = size;
    this.#saveIndex(copy, STALE);
    return copy.matrix;
  }
}
