import pLimit from "p-limit";
import { z } from "zod";
import { parseOptions } from "../../base/options.js";
import { count, fromJson, id, label, linkType, newId, toJson } from "../storage/input.js";
import { wellFormed } from "../../base/text.js";
import { best, Postings } from "../text/postings.js";
import {
  everything,
  type Link,
  linksTo,
  mustGet,
  pages,
  type Store,
  type StoredNode,
  targets,
} from "../storage/store.js";
import { keywords, words } from "../text/terms.js";

export interface NewRun {
  /** What runs, such as an agent's name. */
  readonly name: string;
  /** Default: a new id. If a run has this id already, `start` returns that run unchanged. */
  readonly id?: string;
  /** The run that called this one. */
  readonly parent?: string;
  /** The event that called it. */
  readonly parentEvent?: string;
  /** Anything that JSON can hold. */
  readonly data?: unknown;
}

export interface TraceRun extends NewRun {
  readonly id: string;
  readonly at: Date;
}

export interface NewEvent {
  /** Any word, such as `message`, `call`, `result` or `summary`. */
  readonly kind: string;
  /** What `search` looks in: up to 16 million characters. Default: empty. */
  readonly text?: string;
  /** Anything that JSON can hold. It is not searched. */
  readonly data?: unknown;
  /**
   * To anything in the memory, with any type. A result `answers` its call, and a summary `replaces` its originals.
   * An event is erased together with anything that it `replaces` or `cites`.
   */
  readonly links?: readonly Link[];
}

export interface TraceEvent extends NewEvent {
  readonly id: string;
  readonly run: string;
  /** Grows from each event to the next, though not by one. An import renumbers. */
  readonly seq: number;
  readonly at: Date;
  readonly text: string;
  readonly links: readonly Link[];
}

export interface EventSearch {
  /** Only this run and the runs below it. Default: all of the project. */
  readonly run?: string;
  /** Only events of this kind. */
  readonly kind?: string;
  /** The most results. Default 10. */
  readonly limit?: number;
}

/** These give the graph its shape, so an event may not use them for links of its own. */
const RESERVED = ["in", "child-of", "called-by", "about", "subject", "object", "supersedes"];

const newRun = z.strictObject({
  name: label,
  id: id.optional(),
  parent: id.optional(),
  parentEvent: id.optional(),
  data: z.unknown().optional(),
});
const newEvent = z.strictObject({
  kind: label,
  text: z.string().max(16e6).overwrite(wellFormed).default(""),
  data: z.unknown().optional(),
  links: z
    .array(z.strictObject({ type: linkType.refine((type) => !RESERVED.includes(type), "is reserved"), to: id }))
    .default([]),
});
const eventSearch = z.strictObject({
  query: z.string().max(1e5),
  run: id.optional(),
  kind: label.optional(),
  limit: count.default(10),
});

const emptyIndex = (epoch: number) => ({
  epoch,
  seq: 0,
  postings: new Postings(),
  events: [] as Pick<TraceEvent, "id" | "run" | "kind">[],
});

/** Short-term memory: what happened, as runs of events. It is only added to, and a resolved write survives a kill. */
export class Traces {
  readonly #store: Store;
  /** Writes land in the order of the calls, even when the caller does not wait for each. */
  readonly #inOrder = pLimit(1);
  #index = emptyIndex(0);

  /** @internal */
  constructor(store: Store) {
    this.#store = store;
  }

  async start(run: NewRun): Promise<TraceRun> {
    const { name, id = newId("run"), parent, parentEvent, data } = parseOptions(newRun, run, "traces.start");
    const fields = { at: new Date().toISOString(), data: toJson(data) };
    const links = [...linksTo("child-of", [parent]), ...linksTo("called-by", [parentEvent])];
    return this.#inOrder(async () => {
      if (parent) await mustGet(this.#store, [parent], "run");
      if (parentEvent) await mustGet(this.#store, [parentEvent], "event");
      await this.#store.append([{ id, kind: "run", text: name, fields, links }], { needs: links.map(({ to }) => to) });
      return toRun((await mustGet(this.#store, [id], "run"))[0]);
    });
  }

  async append(run: string, event: NewEvent): Promise<TraceEvent> {
    const { kind, text, data, links } = parseOptions(newEvent, event, "traces.append");
    const fields = { type: kind, at: new Date().toISOString(), data: toJson(data) };
    const node = {
      id: newId("event"),
      kind: "event",
      text,
      fields,
      links: [{ type: "in", to: run }, ...links],
    } as const;
    return this.#inOrder(async () => {
      await mustGet(this.#store, [run], "run");
      await this.#store.append([node], { needs: node.links.map(({ to }) => to) });
      return toEvent((await mustGet(this.#store, [node.id]))[0]);
    });
  }

  /** A run's events in order, those that a summary replaces too. `after` is the `seq` of the last one not wanted. */
  async events(run: string, { after = 0 }: { readonly after?: number } = {}): Promise<TraceEvent[]> {
    await mustGet(this.#store, [run], "run");
    return (await this.#store.linkedTo([run], ["in"], after)).map(toEvent);
  }

  async event(id: string): Promise<TraceEvent | undefined> {
    return (await this.#store.get([id])).filter(({ kind }) => kind === "event").map(toEvent)[0];
  }

  async run(id: string): Promise<TraceRun | undefined> {
    return (await this.#store.get([id])).filter(({ kind }) => kind === "run").map(toRun)[0];
  }

  /** Every run of the project, oldest first. Those with no `parent` are the roots. */
  async runs(): Promise<TraceRun[]> {
    return (await everything(this.#store, "run")).map(toRun);
  }

  /** The runs that this one called, oldest first. */
  async children(run: string): Promise<TraceRun[]> {
    return (await this.#store.linkedTo([run], ["child-of"])).map(toRun);
  }

  /** Events by their words, best first. */
  async search(query: string, options: EventSearch = {}): Promise<(TraceEvent & { readonly score: number })[]> {
    const { run, kind, limit } = parseOptions(eventSearch, { ...options, query }, "traces.search");
    const runs = run === undefined ? undefined : await this.#family(run);
    const { postings, events } = await this.#inOrder(() => this.#catchUp());
    const scores = postings.scores(keywords(words(query)));
    events.forEach((event, i) => {
      if ((runs && !runs.has(event.run)) || (kind && event.kind !== kind)) scores[i] = 0;
    });
    const found = new Map(best(scores, limit).map((i) => [events[i].id, scores[i]]));
    const hits = (await this.#store.get([...found.keys()])).map((node) => ({
      ...toEvent(node),
      score: found.get(node.id)!,
    }));
    return hits.sort((a, b) => b.score - a.score || b.seq - a.seq);
  }

  /** @internal Resolves once the writes asked for so far have ended. */
  settled(): Promise<void> {
    return this.#inOrder(() => {});
  }

  async #family(run: string): Promise<Set<string>> {
    await mustGet(this.#store, [run], "run");
    const family = new Set([run]);
    for (const member of family) for (const { id } of await this.children(member)) family.add(id);
    return family;
  }

  async #catchUp(): Promise<ReturnType<typeof emptyIndex>> {
    const { epoch } = await this.#store.head();
    const index = epoch === this.#index.epoch ? this.#index : (this.#index = emptyIndex(epoch));
    for await (const page of pages((after, limit) => this.#store.scan("event", after, limit), index.seq)) {
      for (const node of page) {
        index.postings.add(node.text);
        index.events.push({ id: node.id, run: targets(node, "in")[0], kind: node.fields.type! });
        index.seq = node.seq;
      }
    }
    return index;
  }
}

function toRun(node: StoredNode): TraceRun {
  const { id, text: name, fields } = node;
  const [[parent], [parentEvent]] = [targets(node, "child-of"), targets(node, "called-by")];
  return { id, name, parent, parentEvent, at: new Date(fields.at!), data: fromJson(fields.data) };
}

function toEvent(node: StoredNode): TraceEvent {
  const { id, seq, text, fields } = node;
  const [run] = targets(node, "in");
  const links = node.links.filter(({ type }) => type !== "in");
  return { id, run, seq, kind: fields.type!, at: new Date(fields.at!), text, data: fromJson(fields.data), links };
}
