import { type Entity, type EntityName, type Fact, toEntity } from "./facts.js";
import { fromJson, type Time } from "./input.js";
import { everything, type Store, type StoredNode, targets } from "./store.js";
import { words } from "./terms.js";

/** Which facts count. With neither date: those that have not ended or been superseded. */
export interface When {
  /** What was believed at this date: only what had been learnt by then counts. */
  readonly asOf?: Time;
  /** What held at this date. Default: `asOf`. */
  readonly at?: Time;
  /** Also facts that had ended or been superseded. Default false. */
  readonly history?: boolean;
}

/** A `When` in milliseconds. */
export interface Moment {
  readonly known: number;
  readonly begun: number;
  readonly ended: number;
}

export function toMoment({ asOf, at = asOf, history }: { asOf?: string; at?: string; history?: boolean }): Moment {
  const [known, begun] = [asOf, at].map((time) => (time === undefined ? Infinity : Date.parse(time)));
  return { known, begun, ended: history ? -Infinity : at === undefined ? Date.now() : begun };
}

/** A stored fact with its times in milliseconds. */
export interface Entry {
  readonly node: StoredNode;
  readonly position: number;
  readonly at: number;
  readonly until: number;
  readonly learnt: number;
  readonly entities: readonly string[];
  successors?: Entry[];
}

export function push<K, V>(map: Map<K, V[]>, key: K, value: V): void {
  if (!map.get(key)?.push(value)) map.set(key, [value]);
}

/** When a fact ends, going by what had been learnt at `known`. */
export function endOf({ until, successors }: Entry, known: number): number {
  return successors?.reduce((end, next) => (next.learnt <= known ? Math.min(end, next.at) : end), until) ?? until;
}

export const holds = (entry: Entry, { known, begun, ended }: Moment): boolean =>
  entry.learnt <= known && entry.at <= begun && endOf(entry, known) > ended;

export const ENTITY_LINKS = ["subject", "object", "about"];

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
  /** The facts that have an end or a successor. Every other one holds now. */
  readonly #mortal = new Set<Entry>();
  #lastEntity = 0;
  #last?: number;

  constructor(readonly epoch: number) {}

  /** `last` is from the store's head, read before this call. */
  async catchUp(store: Store, last: number): Promise<void> {
    if (last === this.#last) return;
    // Facts are read first: an entity is written no later than the facts about it, so none can be missed.
    const facts = await everything(store, "fact", this.entries.at(-1)?.node.seq);
    for (const { id, seq, text: name, fields } of await everything(store, "entity", this.#lastEntity)) {
      const entity = Object.freeze({ id, type: fields.type!, name });
      this.entities.set(id, entity);
      push(this.named, words(name).join(" "), entity);
      this.#lastEntity = seq;
    }
    for (const node of facts) this.#add(node);
    this.#last = last;
  }

  /** By position: 1 for the facts that hold. */
  live(moment: Moment): Uint8Array {
    const live = new Uint8Array(this.entries.length).fill(1);
    const undated = moment.known === Infinity && moment.begun === Infinity;
    for (const entry of undated ? this.#mortal : this.entries) if (!holds(entry, moment)) live[entry.position] = 0;
    return live;
  }

  /** The entities that a name can mean: those spelt exactly so, or else those that differ only in case. */
  find(name: EntityName): Entity[] {
    const id = typeof name === "string" ? name : toEntity(name).id;
    if (this.entities.has(id)) return [this.entities.get(id)!];
    if (typeof name !== "string") return [];
    const wanted = name.trim().normalize();
    const near = this.named.get(words(wanted).join(" ")) ?? [];
    const exact = near.filter((entity) => entity.name === wanted);
    return exact.length > 0 ? exact : near.filter((entity) => entity.name.toLowerCase() === wanted.toLowerCase());
  }

  /** Turns names into entities for a write, in which a bare name may also mean one that `names` gives with a type. */
  resolver(names: readonly (EntityName | undefined)[]): (name: EntityName) => Entity {
    const typed = new Map<string, Entity[]>();
    if (names.some((name) => typeof name === "string")) {
      const given = names.filter((name) => typeof name === "object").map(toEntity);
      for (const entity of new Map(given.map((one) => [one.id, one])).values()) push(typed, entity.name, entity);
    }
    return (name) => {
      if (typeof name !== "string") return toEntity(name);
      const [thing, known] = [toEntity({ type: "thing", name }), this.find(name)];
      const found = known.length > 0 ? known : (typed.get(thing.name) ?? [thing]);
      if (found.length === 1) return found[0];
      const choices = found.map((entity) => `${entity.type} ${entity.name}`).join(", ");
      throw new Error(`Several entities are named ${JSON.stringify(name)} (${choices}). Give { type, name }.`);
    };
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
      supersededBy: (entry.successors ?? []).filter(({ learnt }) => learnt <= known).map((next) => next.node.id),
      ...(data && { data: fromJson(data) }),
    };
  }

  #add(node: StoredNode): void {
    const { at, until, learnt } = node.fields;
    const entry: Entry = {
      node,
      position: this.entries.length,
      at: Date.parse(at!),
      until: until ? Date.parse(until) : Infinity,
      learnt: Date.parse(learnt!),
      entities: [...new Set(node.links.filter(({ type }) => ENTITY_LINKS.includes(type)).map(({ to }) => to))],
      successors: this.#successors.get(node.id),
    };
    this.entries.push(entry);
    this.byId.set(node.id, entry);
    if (until || entry.successors) this.#mortal.add(entry);
    for (const id of entry.entities) push(this.mentions, id, entry);
    for (const id of targets(node, "supersedes")) {
      push(this.#successors, id, entry);
      const old = this.byId.get(id);
      if (!old) continue;
      old.successors = this.#successors.get(id);
      this.#mortal.add(old);
    }
  }
}
