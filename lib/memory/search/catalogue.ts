import { push } from "../../base/lists.js";
import { ENTITY_LINKS, entryOf, Knowledge } from "../graph/knowledge.js";
import type { FactFilter } from "../graph/queries.js";
import type { Entry, Moment } from "../graph/timeline.js";
import { folded, sameText } from "../storage/input.js";
import { pages, type Store, type StoredNode } from "../storage/store.js";
import { bisect, doubles, integers, Names, type Parts } from "../text/columns.js";
import { TextIndex } from "./text-index.js";

/** The stored index's name. It changes with the layout, and with how words are found in a text. */
const NAME = "words-1";
/** An index is stored anew once it has this many more facts, which take some tens of milliseconds to read. */
export const STALE = 1000;

const endLinks = ({ links }: StoredNode): string[] =>
  links.filter(({ type }) => type === "supersedes" || type === "ends-with").map(({ to }) => to);

/** All that a search knows of a project's facts, by their position in the order of writing. It holds no texts. */
export class Catalogue {
  readonly text: TextIndex;
  readonly ids: Names;
  /** The entities, and the facts that can end or can end others. Every other fact holds for good. */
  readonly knowledge: Knowledge;
  /** The position of each entry of `knowledge`. */
  readonly #timed = integers();
  readonly #columns;
  readonly #sources: Names;
  readonly #entities: Names;
  /** By entity: the facts about it, among the first `#mentioned`. */
  readonly #mentions = new Map<string, number[]>();
  #mentioned = 0;
  /** From a server, a fact is fetched only once. */
  readonly #kept: StoredNode[] = [];
  #saved: number;
  #last?: number;

  private constructor(
    private readonly store: Store,
    readonly epoch: number,
    parts: Parts,
  ) {
    this.text = new TextIndex(parts);
    this.knowledge = new Knowledge(epoch);
    [this.ids, this.#sources, this.#entities] = ["ids", "sources", "entities"].map((name) => new Names(name, parts));
    this.#columns = {
      ...{ seq: doubles(parts.seq), learnt: doubles(parts.learnt), source: integers(parts.source) },
      // The entities of all facts in a row, and where those of each fact end.
      ...{ about: integers(parts.about), aboutEnd: integers(parts.aboutEnd) },
    };
    this.#saved = this.size;
  }

  /** `earlier` with what was written since. After an erasure it starts again, from the stored index if there is one. */
  static async current(store: Store, earlier?: Catalogue): Promise<Catalogue> {
    const { epoch, last } = await store.head();
    let catalogue = earlier;
    if (catalogue?.epoch !== epoch) {
      const parts = store.indexes?.read(NAME, epoch) ?? {};
      catalogue = new Catalogue(store, epoch, parts);
      await catalogue.knowledge.catchUpEntities(store);
      catalogue.#enter(await catalogue.nodes([...integers(parts.timed).values]));
    }
    if (catalogue.#last !== last) await catalogue.#catchUp();
    catalogue.#last = last;
    return catalogue;
  }

  get size(): number {
    return this.ids.length;
  }

  /** Stores the index, if the stored one lacks at least this many facts. */
  save(lacking: number): void {
    if (!this.store.indexes || this.size - this.#saved < lacking) return;
    const columns = Object.entries({ ...this.#columns, timed: this.#timed });
    this.store.indexes.write(NAME, this.epoch, {
      ...{ ...this.text.toParts(), ...this.ids.toParts(), ...this.#sources.toParts(), ...this.#entities.toParts() },
      ...Object.fromEntries(columns.map(([name, column]) => [name, column.toBytes()])),
    });
    this.#saved = this.size;
  }

  /** The facts at these positions, in the order of writing. One that was erased a moment ago is missing. */
  async nodes(positions: readonly number[]): Promise<StoredNode[]> {
    if (this.store.indexes) return positions.length > 0 ? this.store.get(positions.map((i) => this.ids.at(i))) : [];
    return [...new Set(positions)].sort((a, b) => a - b).map((i) => this.#kept[i]);
  }

  positionOf({ seq }: StoredNode): number {
    const { length, values } = this.#columns.seq;
    return bisect(length, (i) => values[i] < seq);
  }

  entryOf(node: StoredNode): Entry {
    return this.knowledge.byId.get(node.id) ?? entryOf(node, -1);
  }

  /** By position: 1 for the facts that hold. */
  live(moment: Moment): Uint8Array {
    const live = new Uint8Array(this.size).fill(1);
    const [{ known, begun }, at, learnt] = [moment, this.text.at, this.#columns.learnt.values];
    if (known < Infinity || begun < Infinity) {
      for (let i = 0; i < live.length; i++) if (learnt[i] > known || at[i] > begun) live[i] = 0;
    }
    this.knowledge.live(moment).forEach((holds, i) => (live[this.#timed.values[i]] = holds));
    return live;
  }

  /** The ids of the entities that a fact is about. */
  about(position: number): string[] {
    const { about, aboutEnd } = this.#columns;
    const numbers = about.values.subarray(aboutEnd.values[position - 1] ?? 0, aboutEnd.values[position]);
    return Array.from(numbers, (number) => this.#entities.at(number));
  }

  /** The positions of the facts about an entity. */
  mentions(id: string): readonly number[] {
    const ends = this.#columns.aboutEnd.values;
    for (let i = this.#mentioned; i < this.size; this.#mentioned = ++i) {
      if (ends[i] > (ends[i - 1] ?? 0)) for (const entity of this.about(i)) push(this.#mentions, entity, i);
    }
    return this.#mentions.get(id) ?? [];
  }

  /** Whether the fact at a position passes the filter, if that leaves any out. */
  filter({ thread, speaker, source, about }: FactFilter): ((position: number) => boolean) | undefined {
    const tests: ((position: number) => boolean)[] = [];
    const demand = (numbers: Int32Array, names: Names, fits: (name: string) => boolean): void => {
      const known: boolean[] = [];
      tests.push((i) => numbers[i] >= 0 && (known[numbers[i]] ??= fits(names.at(numbers[i]))));
    };
    const { text } = this;
    if (thread) demand(text.thread, text.threads, (name) => sameText(name, thread));
    if (speaker) demand(text.speaker, text.speakers, (name) => folded(name) === folded(speaker));
    if (source) demand(this.#columns.source.values, this.#sources, (name) => sameText(name, source));
    const facts = about && new Set(this.knowledge.find(about).flatMap(({ id }) => this.mentions(id)));
    if (facts) tests.push((i) => facts.has(i));
    return tests.length > 0 ? (i) => tests.every((test) => test(i)) : undefined;
  }

  async #catchUp(): Promise<void> {
    const { store, knowledge } = this;
    const { seq, learnt, source, about, aboutEnd } = this.#columns;
    for await (const page of pages((after, limit) => store.scan("fact", after, limit), seq.values[seq.length - 1])) {
      const linked = new Set(page.flatMap(endLinks));
      const isTimed = (node: StoredNode): boolean =>
        Boolean(node.fields.relation ?? node.fields.until ?? endLinks(node)[0]) ||
        linked.has(node.id) ||
        knowledge.isSuperseded(node.id);
      const targets = linked.size > 0 ? await store.get([...linked]) : [];
      await knowledge.catchUpEntities(store);
      // Nothing from here on can fail, so a page is taken whole or not at all.
      for (const node of page) {
        this.ids.push(node.id);
        seq.push(node.seq);
        learnt.push(Date.parse(node.fields.learnt!));
        source.push(this.#sources.numberOf(node.fields.source));
        for (const { type, to } of node.links) if (ENTITY_LINKS.includes(type)) about.push(this.#entities.numberOf(to));
        aboutEnd.push(about.length);
        this.text.add(node);
        if (!store.indexes) this.#kept.push(node);
      }
      const earlier = targets.filter((node) => node.kind === "fact" && node.seq < page[0].seq);
      this.#enter([...earlier, ...page.filter(isTimed)]);
    }
    await knowledge.catchUpEntities(store);
  }

  #enter(nodes: readonly StoredNode[]): void {
    for (const node of nodes.filter(({ id }) => !this.knowledge.byId.has(id))) {
      this.knowledge.add(node);
      this.#timed.push(this.positionOf(node));
    }
  }
}
