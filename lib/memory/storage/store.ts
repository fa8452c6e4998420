/** A directed edge, held by the node that it leaves. */
export interface Link {
  /** Lowercase letters, digits and hyphens, such as `answers` or `replaces`. */
  readonly type: string;
  /** The id of the target. */
  readonly to: string;
}

export type Kind = "run" | "event" | "entity" | "fact";

/** The one shape in which back ends and export files hold everything. A node never changes once it is written. */
export interface Node {
  readonly id: string;
  readonly kind: Kind;
  readonly text: string;
  /** Times are ISO strings, and `data` is JSON text. */
  readonly fields: Readonly<Record<string, string | undefined>>;
  readonly links: readonly Link[];
}

export interface StoredNode extends Node {
  /** Grows in the order of commits, so that a reader who has seen up to n needs only what follows n. */
  readonly seq: number;
}

export interface Vector {
  /** The fact that it belongs to. */
  readonly id: string;
  readonly values: Float32Array;
}

export interface Head {
  /** Grows whenever something is removed, which tells readers to drop what they hold. */
  readonly epoch: number;
  /** Changes whenever a node is added. */
  readonly last: number;
  /** Describes the model that made the project's vectors. */
  readonly embedding: string | null;
}

export const EMPTY: Head = { epoch: 0, last: 0, embedding: null };

/** What a writer saw before it wrote. Another may have changed that since, so it is checked under the lock. */
export interface Premise {
  /** These items exist. */
  readonly needs?: readonly string[];
  /** No fact written after `seq` is one that `matters`. */
  readonly quiet?: { readonly seq: number; matters(fact: Node): boolean };
}

/** Search indexes, each as bytes by name. They can be made again from the nodes, and last for one epoch. */
export interface Indexes {
  /** Empty if there is none. */
  read(name: string, epoch: number): Record<string, Uint8Array>;
  /** It may write nothing, and never throws. */
  write(name: string, epoch: number, parts: Readonly<Record<string, Uint8Array>>): void;
}

/** One project in one back end. It only keeps things: all meaning and ranking are in code that the back ends share. */
export interface Store {
  /** Only a file keeps them. */
  readonly indexes?: Indexes;
  head(): Promise<Head>;
  /**
   * Writes all or nothing, and skips ids that exist. Resolves, once that is durable, to the number written.
   * It throws if what it `needs` is gone, and writes nothing unless all was `quiet`.
   */
  append(nodes: readonly Node[], premise?: Premise): Promise<number>;
  /** The next nodes of a kind, in order. */
  scan(kind: Kind, after: number, limit: number): Promise<StoredNode[]>;
  /** Those that exist, in order of writing. */
  get(ids: readonly string[]): Promise<StoredNode[]>;
  /** The nodes with a link of one of these types to one of these ids, in order of writing. */
  linkedTo(ids: readonly string[], types: readonly string[], after?: number): Promise<StoredNode[]>;
  /** Links to nodes that do not exist. */
  dangling(): Promise<(Link & { readonly from: string })[]>;
  /**
   * Removes nodes with their vectors and every link from or to them. If a node that would stay links to them with one
   * of the types `binding`, it removes nothing and resolves to false.
   */
  remove(ids: readonly string[], binding: readonly string[]): Promise<boolean>;
  /** If the project's embedding is still `from`, sets it and drops all vectors. */
  swapEmbedding(from: string | null, to: string): Promise<void>;
  /** Skips facts that have one or are gone, and everything if `embedding` is no longer the project's. */
  addVectors(embedding: string, vectors: readonly Vector[]): Promise<void>;
  vectors(after: number, limit: number): Promise<(Vector & { readonly seq: number })[]>;
  projects(): Promise<string[]>;
  close(): Promise<void>;
}

const PAGE = 2000;

/** Reads to the end a page at a time, and lets other work run between pages. */
export async function* pages<T extends { readonly seq: number }>(
  read: (after: number, limit: number) => Promise<T[]>,
  after = 0,
): AsyncGenerator<T[]> {
  for (;;) {
    const page = await read(after, PAGE);
    if (page.length > 0) yield page;
    if (page.length < PAGE) return;
    after = page[PAGE - 1].seq;
    await new Promise(setImmediate);
  }
}

/** Every node of a kind that follows `after`. */
export async function everything(store: Store, kind: Kind, after = 0): Promise<StoredNode[]> {
  const found: StoredNode[] = [];
  for await (const page of pages((from, limit) => store.scan(kind, from, limit), after)) found.push(...page);
  return found;
}

/** Throws unless every id names a node, of one of `kinds` if they are given. */
export async function mustGet(store: Store, ids: readonly string[], ...kinds: Kind[]): Promise<StoredNode[]> {
  if (ids.length === 0) return [];
  const found = (await store.get(ids)).filter(({ kind }) => kinds.length === 0 || kinds.includes(kind));
  mustHave(found, ids, kinds);
  return found;
}

export function mustHave(found: readonly { id: string }[], ids: readonly string[], kinds: Kind[] = []): void {
  const known = new Set(found.map(({ id }) => id));
  const missing = ids.find((id) => !known.has(id));
  if (missing === undefined) return;
  throw new Error(`This memory has no ${kinds.join(" or ") || "item"} with the id ${JSON.stringify(missing)}.`);
}

export const targets = ({ links }: Node, type: string): string[] =>
  links.filter((link) => link.type === type).map(({ to }) => to);

export const linksTo = (type: string, ids: readonly (string | undefined)[]): Link[] =>
  [...new Set(ids)].flatMap((to) => (to === undefined ? [] : [{ type, to }]));

export const toBytes = ({ buffer, byteOffset, byteLength }: Float32Array): Buffer =>
  Buffer.from(buffer, byteOffset, byteLength);

/** A copy, since the bytes need not be aligned. */
export const toFloats = ({ buffer, byteOffset, byteLength }: ArrayBufferView): Float32Array =>
  new Float32Array(buffer.slice(byteOffset, byteOffset + byteLength));
