import { type Entity, type EntityName, type Fact, keyOf, toEntity } from "./facts.js";
import { folded, fromJson, plain, type Time } from "../storage/input.js";
import { everything, type Store, type StoredNode, targets } from "../storage/store.js";
import { words } from "../text/terms.js";
import { endOf, type Entry, holds, type Moment, Series, successorsOf } from "./timeline.js";
import { push } from "../../base/lists.js";

/** Which facts count. With neither date: those that have not ended or been superseded. */
export interface When {
  /** What was believed at this date: only what had been learnt by then counts. */
  readonly asOf?: Time;
  /** What held at this date. Default: `asOf`. */
  readonly at?: Time;
  /** Also facts that had ended or been superseded. Default false. */
  readonly history?: boolean;
}

export function toMoment({ asOf, at = asOf, history }: { asOf?: string; at?: string; history?: boolean }): Moment {
  const [known, begun] = [asOf, at].map((time) => (time === undefined ? Infinity : Date.parse(time)));
  return { known, begun, ended: history ? -Infinity : at === undefined ? Date.now() : begun };
}

export const ENTITY_LINKS = ["subject", "object", "about"];

/** A fact by itself, without those that end it. */
export function entryOf(node: StoredNode, position: number): Entry {
  const { at, until, learnt } = node.fields;
  return {
    node,
    position,
    at: Date.parse(at!),
    until: until ? Date.parse(until) : Infinity,
    learnt: Date.parse(learnt!),
    entities: [...new Set(node.links.filter(({ type }) => ENTITY_LINKS.includes(type)).map(({ to }) => to))],
  };
}

/** This process's copy of a project's entities and facts. It follows the store by reading what was added. */
export class Knowledge {
  readonly entries: Entry[] = [];
  readonly byId = new Map<string, Entry>();
  readonly entities = new Map<string, Entity>();
  /** By the words of the name, joined with spaces. */
  readonly named = new Map<string, Entity[]>();
  /** The facts about each entity. */
  readonly mentions = new Map<string, Entry[]>();
  /** By id rather than by entry, since an import may bring a fact after its successor. */
  readonly #successors = new Map<string, Entry[]>();
  /** By the name in no letter case. */
  readonly #spelt = new Map<string, Entity[]>();
  /** By the subject's key and the relation's type. */
  readonly #series = new Map<string, Series>();
  /** The facts that have an end, a successor or rivals. Every other one holds now. */
  readonly #mortal = new Set<Entry>();
  #lastEntity = 0;
  #last?: number;

  constructor(readonly epoch: number) {}

  /** `last` is from the store's head, read before this call. */
  async catchUp(store: Store, last: number): Promise<void> {
    if (last === this.#last) return;
    // Facts are read first: an entity is written no later than the facts about it, so none can be missed.
    const facts = await everything(store, "fact", this.entries.at(-1)?.node.seq);
    await this.catchUpEntities(store);
    for (const node of facts) this.add(node);
    this.#last = last;
  }

  async catchUpEntities(store: Store): Promise<void> {
    for (const { id, seq, text: name, fields } of await everything(store, "entity", this.#lastEntity)) {
      const entity = Object.freeze({ id, type: fields.type!, name });
      this.entities.set(id, entity);
      for (const key of new Set([name, name.toLowerCase()].map((text) => words(text).join(" "))))
        push(this.named, key, entity);
      push(this.#spelt, folded(name), entity);
      this.#lastEntity = seq;
    }
  }

  /** By position: 1 for the facts that hold. */
  live(moment: Moment): Uint8Array {
    const live = new Uint8Array(this.entries.length).fill(1);
    const undated = moment.known === Infinity && moment.begun === Infinity;
    for (const entry of undated ? this.#mortal : this.entries) if (!holds(entry, moment)) live[entry.position] = 0;
    return live;
  }

  /**
   * The entities that a name can mean, in any letter case. A bare name prefers the types in which it is spelt exactly
   * so. Format version 1 kept an entity for each spelling, so one type can have several.
   */
  find(name: EntityName): Entity[] {
    const byId = typeof name === "string" && this.entities.get(name);
    const given = byId || name;
    const text = typeof given === "string" ? given : given.name;
    const near = this.#spelt.get(folded(text)) ?? [];
    const exact = near.filter((entity) => entity.name === text.trim().normalize());
    const keys = (typeof given !== "string" ? [given] : exact.length > 0 ? exact : near).map(keyOf);
    return [...new Set([...exact, ...near])].filter((entity) => keys.includes(keyOf(entity)));
  }

  /** The same for all spellings of an entity. */
  keyOf(id: string): string {
    return this.entities.has(id) ? keyOf(this.entities.get(id)!) : id;
  }

  /** Turns names into entities for a write, in which a bare name may also mean one that `names` gives with a type. */
  resolver(names: readonly (EntityName | undefined)[]): (name: EntityName) => Entity {
    const fresh = new Map<string, Entity[]>();
    const resolve = (name: EntityName): Entity => {
      const wanted = toEntity(typeof name === "string" ? { type: "thing", name } : name);
      const [known, given] = [this.find(name), fresh.get(folded(wanted.name)) ?? []];
      const found = known.length > 0 ? known : given.filter(({ id }) => typeof name === "string" || id === wanted.id);
      if (found.length === 0) push(fresh, folded(wanted.name), wanted);
      if (new Set(found.map(keyOf)).size <= 1) return found[0] ?? wanted;
      const choices = found.map((entity) => `${entity.type} ${entity.name}`).join(", ");
      throw new Error(`Several entities are named ${JSON.stringify(name)} (${choices}). Give { type, name }.`);
    };
    for (const name of names) if (typeof name === "object") resolve(name);
    return resolve;
  }

  /** A fact as it looked with what had been learnt at `known`. */
  describe(entry: Entry, known = Infinity): Fact {
    const { node } = entry;
    const { speaker, thread, source, inferred, relation: type, single, data } = node.fields;
    const [from, to] = ["subject", "object"].map((link) => this.entities.get(targets(node, link)[0]));
    const end = endOf(entry, known);
    return {
      id: node.id,
      text: node.text,
      ...(speaker && { speaker }),
      ...(thread && { thread }),
      ...(source && { source }),
      cites: targets(node, "cites"),
      inferred: inferred !== undefined,
      at: new Date(entry.at),
      ...(end < Infinity && { until: new Date(Math.max(end, entry.at)) }),
      learnt: new Date(entry.learnt),
      about: entry.entities.flatMap((id) => this.entities.get(id) ?? []),
      ...(type && from && to && { relation: { from, type, to, ...(single && { single: true }) } }),
      supersedes: targets(node, "supersedes"),
      supersededBy: successorsOf(entry, known).map((next) => next.node.id),
      ...(data && { data: fromJson(data) }),
    };
  }

  /** Whether a fact says that it supersedes this one, which need not have arrived. */
  isSuperseded(id: string): boolean {
    return this.#successors.has(id);
  }

  /** Relations must come in the order of writing, and after their entities. */
  add(node: StoredNode): void {
    const { until, relation } = node.fields;
    const [from, to] = ["subject", "object"].map((link) => relation && this.keyOf(targets(node, link)[0]));
    const key = relation && `${from} ${plain(relation)}`;
    const series = key ? (this.#series.get(key) ?? this.#series.set(key, new Series()).get(key)) : undefined;
    for (const id of targets(node, "ends-with"))
      if (this.byId.has(id)) push(this.#successors, node.id, this.byId.get(id)!);
    const successors = this.#successors.get(node.id);
    const entry: Entry = { ...entryOf(node, this.entries.length), series, object: to, successors };
    this.entries.push(entry);
    this.byId.set(node.id, entry);
    if (until || entry.successors || series?.ordered) this.#mortal.add(entry);
    if (node.fields.placed && series?.ordered === false)
      for (const one of [...series.entries, entry]) this.#mortal.add(one);
    series?.add(entry);
    for (const id of entry.entities) push(this.mentions, id, entry);
    for (const id of targets(node, "supersedes")) {
      push(this.#successors, id, entry);
      const old = this.byId.get(id);
      if (!old) continue;
      old.successors = this.#successors.get(id);
      old.series?.changed();
      this.#mortal.add(old);
    }
  }
}
