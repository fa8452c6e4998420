// When a fact holds. Ends are worked out on reading, from what had been learnt by then, so they do not depend on the
// order in which facts arrived, and an erased fact leaves no trace in them.
import { partsOf } from "./facts.js";
import { plain } from "../storage/input.js";
import type { StoredNode } from "../storage/store.js";

/** A stored fact with its times in milliseconds. */
export interface Entry {
  readonly node: StoredNode;
  readonly position: number;
  readonly at: number;
  readonly until: number;
  readonly learnt: number;
  readonly entities: readonly string[];
  /** For a relation: the others of its subject and type, and the key of its object. */
  readonly series?: Series;
  readonly object?: string;
  /** Those that a link says it ends with. */
  successors?: Entry[];
}

/** Which facts count, in milliseconds. */
export interface Moment {
  readonly known: number;
  readonly begun: number;
  readonly ended: number;
}

const endAmong = ({ until }: Entry, successors: readonly Entry[]): number =>
  successors.reduce((end, { at }) => Math.min(end, at), until);

/** A merge that began earlier ends a part only if no rival stands between them, which their series decides. */
const takesIn = (whole: Entry, part: Entry): boolean =>
  Boolean(whole.node.fields.placed) &&
  whole.series === part.series &&
  whole.object === part.object &&
  whole.at < part.at &&
  partsOf(whole.node).includes(part.node.id);

const linked = (entry: Entry, known: number): Entry[] =>
  (entry.successors ?? []).filter((next) => next.learnt <= known && !takesIn(next, entry));

/** The facts that end this one or have taken it in, going by what had been learnt at `known`. */
export function successorsOf(entry: Entry, known: number): Entry[] {
  const [links, next] = [linked(entry, known), entry.series?.asOf(known).get(entry)];
  return next && !links.includes(next) ? [...links, next] : links;
}

/** The fact that says the same from an earlier start, and stands for this one. */
export function standIn(entry: Entry, known = Infinity): Entry | undefined {
  const next = entry.series?.asOf(known).get(entry);
  return next?.object === entry.object ? next : undefined;
}

/** When a fact ends, going by what had been learnt at `known`. */
export function endOf(entry: Entry, known: number): number {
  if (!entry.successors && !entry.series) return entry.until;
  // Not even the history shows it.
  if (entry.node.fields.repeat && standIn(entry, known)) return -Infinity;
  return endAmong(entry, successorsOf(entry, known));
}

export const holds = (entry: Entry, { known, begun, ended }: Moment): boolean =>
  entry.learnt <= known && entry.at <= begun && endOf(entry, known) > ended;

const NONE = new Map<Entry, Entry>();

/** The relations of one subject and type. One that is `placed` takes its place in time among those written before it. */
export class Series {
  readonly entries: Entry[] = [];
  /** Whether any is placed. */
  ordered = false;
  #cache?: { known: number; next: Map<Entry, Entry> };

  add(entry: Entry): void {
    this.entries.push(entry);
    this.ordered ||= Boolean(entry.node.fields.placed);
    this.changed();
  }

  changed(): void {
    this.#cache = undefined;
  }

  /** For each that has one: the rival that ends it, or the like that stands for it. */
  asOf(known: number): ReadonlyMap<Entry, Entry> {
    if (!this.ordered) return NONE;
    if (this.#cache?.known !== known) this.#cache = { known, next: this.#walk(known) };
    return this.#cache.next;
  }

  #walk(known: number): Map<Entry, Entry> {
    const next = new Map<Entry, Entry>();
    const inOrder = this.entries
      .filter(({ learnt }) => learnt <= known)
      .sort((a, b) => a.at - b.at || a.learnt - b.learnt);
    let open: Entry[] = [];
    for (const entry of inOrder) {
      const { repeat, single, bare } = entry.node.fields;
      const lasts = (old: Entry): boolean => endAmong(old, linked(old, known)) > entry.at;
      // Whoever takes a fact back by its id also takes back the repeats that it then stood for.
      const lasted = (old: Entry): boolean => {
        const before = linked(old, known).filter(({ series, node }) => series === this || node.seq < entry.node.seq);
        return endAmong(old, before) > entry.at;
      };
      open = open.filter((old) => !next.has(old));
      const met = open.filter((old) => (old.node.seq > entry.node.seq ? old : entry).node.fields.placed);
      const isEcho = repeat || entry.successors?.some((whole) => whole.learnt <= known && takesIn(whole, entry));
      for (const old of met) {
        if (old.object !== entry.object && (single || old.node.fields.single) && lasts(old)) next.set(old, entry);
      }
      const like = (isEcho ? open : met).find(
        (old) =>
          old.object === entry.object &&
          (isEcho ? lasted(old) : lasts(old) && (bare || plain(old.node.text) === plain(entry.node.text))),
      );
      if (like && !repeat && like.node.fields.repeat && like.at === entry.at) next.set(like, entry);
      else if (like) next.set(entry, like);
      if (!next.has(entry)) open.push(entry);
    }
    return next;
  }
}
