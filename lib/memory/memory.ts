import { statSync } from "node:fs";
import pLimit from "p-limit";
import { z } from "zod";
import { parseOptions } from "../base/options.js";
import { resolveModel } from "../models/resolve.js";
import type { Priced, Spend } from "../models/budget/spend.js";
import { type Asker, askerFor } from "./upkeep/ask.js";
import { compress, type Compression, type Summary } from "./upkeep/compress.js";
import { erase } from "./upkeep/erase.js";
import { type CheckedFact, type Entity, type EntityName, type Fact, type NewFact } from "./graph/facts.js";
import { entityName, entityNode, factNode, newFact } from "./graph/facts.js";
import { id } from "./storage/input.js";
import { Knowledge, toMoment } from "./graph/knowledge.js";
import { holds } from "./graph/timeline.js";
import { type MemoryOptions, openParts, type Parts } from "./open.js";
import { memoryOperations, type ModelUse, type Operation } from "./operations.js";
import { type FactFilter, type Hit, type SearchOptions } from "./graph/queries.js";
import { factFilter, searchInput, toPredicate, walkOptions } from "./graph/queries.js";
import { Search } from "./search/search.js";
import { mustGet, type Premise, type Store } from "./storage/store.js";
import { ingest, type Ingestion } from "./documents/ingest.js";
import { Traces } from "./graph/traces.js";
import { exportTo, importFrom } from "./storage/transfer.js";
import { type Change, update, type Update } from "./upkeep/update.js";
import { type Finding, validate, type Validation } from "./upkeep/validate.js";
import { type Graph, neighbourhood, shortestPath, type WalkOptions } from "./graph/walk.js";

export type { Ingestion, MemoryOptions };

/** Opens a memory, or creates it. Any number of processes may have the same one open. */
export async function openMemory(options: MemoryOptions): Promise<Memory> {
  return new Memory(await openParts(options), options.path);
}

/** One project's facts, entities and traces. A write that has resolved survives a kill, and every reader sees it. */
export class Memory {
  readonly project: string;
  /** Short-term memory: runs and their events. */
  readonly traces: Traces;
  /** @internal */
  readonly store: Store;
  /** @internal Keeps updates in the order of their calls. */
  readonly updating = pLimit(1);
  readonly #parts: Parts;
  readonly #path?: string;
  /** Calls take effect in the order in which they were made. */
  readonly #queue = pLimit(1);
  #knowledge = new Knowledge(-1);
  readonly #search: Search;
  /** The updates and summaries under way, each of which takes several turns in the queue. */
  readonly #underWay = new Set<Promise<unknown>>();
  #closing?: Promise<void>;
  #closed = false;

  /** @internal */
  constructor(parts: Parts, path?: string) {
    this.#parts = parts;
    this.#path = path;
    this.project = parts.project;
    this.store = parts.store;
    this.#search = new Search(parts);
    this.traces = new Traces(parts.store);
  }

  /** What its own budget has paid for. An agent's use is in the agent's `spent`. */
  get spent(): Spend {
    return this.#parts.budget.spent;
  }

  /** @internal The paid model that every search and write calls, if any. */
  get embeddingModel(): Priced | undefined {
    return this.#parts.vectors?.embedder.model;
  }

  /** Stores a fact and returns its id. Unlike `update`, it does not look for duplicates. */
  async remember(fact: NewFact): Promise<string> {
    return (await this.write([parseOptions(newFact, fact, "remember")]))[0];
  }

  /** Stores up to 100,000 facts and relations at once, all or none, and returns their ids. */
  async rememberAll(facts: readonly NewFact[]): Promise<string[]> {
    parseOptions(z.array(z.unknown()).max(1e5), facts, "rememberAll");
    return this.write(facts.map((fact, i) => parseOptions(newFact, fact, `rememberAll, fact ${i}`)));
  }

  /** The facts that best answer a question, by their words, their place in the graph and, with embeddings, meaning. */
  async search(query: string, options: SearchOptions = {}): Promise<Hit[]> {
    const checked = parseOptions(searchInput, { ...options, query }, "search");
    return this.#inTurn(() => this.#search.find(checked));
  }

  /** Stores text files, and those in folders, as passages that cite file and lines. Loading again replaces what changed. */
  async ingest(paths: string | readonly string[]): Promise<Ingestion> {
    const checked = parseOptions(z.array(z.string().min(1)), [paths].flat(), "ingest");
    return this.#beforeClosing(() => ingest(this, checked));
  }

  /** A fact by its id, whether or not it still holds. */
  async get(id: string): Promise<Fact | undefined> {
    return this.read((knowledge) => knowledge.byId.get(id) && knowledge.describe(knowledge.byId.get(id)!));
  }

  /** Every fact that passes the filter, in the order of writing. */
  async facts(filter: FactFilter = {}): Promise<Fact[]> {
    const checked = parseOptions(factFilter, filter, "facts");
    return this.read((knowledge) => {
      const [moment, wanted] = [toMoment(checked), toPredicate(knowledge, checked)];
      const found = knowledge.entries.filter((entry) => holds(entry, moment) && (!wanted || wanted(entry)));
      return found.map((entry) => knowledge.describe(entry, moment.known));
    });
  }

  /** Those facts with their entities, to draw with `plot.memory`. */
  async graph(filter: FactFilter = {}): Promise<Graph> {
    const facts = await this.facts(filter);
    return { entities: [...new Set(facts.flatMap(({ about }) => about))], facts };
  }

  /** The entities within `depth` relations of one, nearest first, with those relations and the other facts about them. */
  async neighbourhood(entity: EntityName, options: WalkOptions = {}): Promise<Graph> {
    const walk = parseOptions(walkOptions.extend({ entity: entityName }), { ...options, entity }, "neighbourhood");
    return this.read((knowledge) => neighbourhood(knowledge, entity, { ...walk, moment: toMoment(walk) }));
  }

  /** The relations along a shortest path between two entities, or undefined if there is none. */
  async path(from: EntityName, to: EntityName, options: WalkOptions = {}): Promise<Fact[] | undefined> {
    const walk = parseOptions(
      walkOptions.extend({ from: entityName, to: entityName }),
      { ...options, from, to },
      "path",
    );
    return this.read((knowledge) => shortestPath(knowledge, from, to, { ...walk, moment: toMoment(walk) }));
  }

  /** Adds a fact, merges it with its like or lets it supersede others. With a model, also extracts facts from it. */
  async update(input: Update, use: ModelUse = {}): Promise<Change[]> {
    return this.#beforeClosing(() => update(this, input, this.#asker(use)));
  }

  /** Summarises facts, or a run's older events. The originals stay, and stay searchable. */
  async compress(input: Compression, use: ModelUse = {}): Promise<Summary> {
    return this.#beforeClosing(() => compress(this, input, this.#asker(use)));
  }

  /** Looks for contradictions, dangling links and stale facts. It changes nothing. */
  async validate(input: Validation = {}): Promise<Finding[]> {
    return validate(this, input);
  }

  /** `search`, `update`, `compress` and `validate` with schemas and descriptions, to give to a model as tools. */
  operations(use: Pick<ModelUse, "model"> = {}): Operation[] {
    return memoryOperations(this, use);
  }

  /** Removes facts, entities, events or runs for good, with all that was derived from them. Returns every id removed. */
  async erase(ids: string | readonly string[]): Promise<string[]> {
    const checked = parseOptions(z.array(id), [ids].flat(), "erase");
    return this.#inTurn(async () => {
      const erased = await erase(this.store, checked, () => this.#catchUp());
      await this.#search.changed(erased.length);
      return erased;
    });
  }

  /** Writes the project to a JSON Lines file that either back end can import. Returns the number of items. */
  async export(path: string): Promise<number> {
    const [target, own] = [path, this.#path ?? ""].map((file) => statSync(file, { throwIfNoEntry: false }));
    if (target?.isDirectory() || (own && target?.ino === own.ino && target.dev === own.dev)) {
      throw new Error(
        `Cannot export to ${path}: it is ${target.isDirectory() ? "a folder" : "the memory's own file"}.`,
      );
    }
    return this.#inTurn(() => exportTo(this.store, path));
  }

  /** Adds the items of an exported file that the project lacks, with their ids and times. Returns their number. */
  async import(path: string): Promise<number> {
    return this.#inTurn(async () => {
      const added = await importFrom(this.store, path);
      await this.#search.changed(added);
      return added;
    });
  }

  /** The names of all projects in the file or server. */
  async projects(): Promise<string[]> {
    return this.#inTurn(() => this.store.projects());
  }

  /** Waits for the calls made so far, and lets go of the file or server. */
  close(): Promise<void> {
    return (this.#closing ??= this.#close());
  }

  /** @internal Runs `work` on an up-to-date copy of the facts. */
  read<T>(work: (knowledge: Knowledge) => T | Promise<T>): Promise<T> {
    return this.#inTurn(async () => work(await this.#catchUp()));
  }

  /** @internal Returns no ids if it was not `quiet`. */
  write(facts: readonly CheckedFact[], quiet?: Premise["quiet"]): Promise<string[]> {
    return this.#inTurn(async () => {
      const names = facts.flatMap(({ about = [], relation }) => [...about, relation?.from, relation?.to]);
      // A writer never needs to load the facts.
      if (names.some(Boolean)) await this.#catchUp("entities");
      const resolve = this.#knowledge.resolver(names);
      const entities = new Map<string, Entity>();
      const note = (entity: Entity): Entity => (entities.set(entity.id, entity), entity);
      const now = new Date().toISOString();
      const nodes = facts.map((fact) => factNode(fact, (name) => note(resolve(name)), now));
      const all = (field: "cites" | "supersedes" | "endsWith"): string[] => facts.flatMap((fact) => fact[field] ?? []);
      const vectors = (await this.#parts.vectors?.embed(nodes)) ?? [];
      await mustGet(this.store, all("cites"), "fact", "event", "run");
      await mustGet(this.store, all("supersedes"), "fact");
      const premise = { needs: [...all("cites"), ...all("supersedes"), ...all("endsWith")], quiet };
      if ((await this.store.append([...[...entities.values()].map(entityNode), ...nodes], premise)) === 0) return [];
      await this.#parts.vectors?.save(vectors);
      await this.#search.changed(nodes.length);
      return nodes.map(({ id }) => id);
    });
  }

  /** @internal */
  [Symbol.for("nodejs.util.inspect.custom")](): string {
    return `Memory ${JSON.stringify(this.project)} in ${this.#path ?? "Neo4j"}${this.#closing ? " (closed)" : ""}`;
  }

  #inTurn<T>(work: () => Promise<T>): Promise<T> {
    return this.#closed ? Promise.reject(new Error("This memory is closed.")) : this.#queue(work);
  }

  #beforeClosing<T>(work: () => Promise<T>): Promise<T> {
    if (this.#closing) throw new Error("This memory is closed.");
    const result = work().finally(() => this.#underWay.delete(result));
    this.#underWay.add(result);
    return result;
  }

  async #close(): Promise<void> {
    if (this.#underWay.size > 0) await Promise.allSettled(this.#underWay);
    this.#closed = true;
    await this.#queue(() => this.traces.settled());
    await this.#search.finish();
    await Promise.all([this.store.close(), this.#parts.vectors?.close(), this.#parts.reranker?.close?.()]);
  }

  #asker({ model, signal }: ModelUse): Asker | undefined {
    const chosen = model === undefined ? this.#parts.model : model === null ? undefined : resolveModel(model);
    return chosen && askerFor(chosen, this.#parts.budget, signal);
  }

  async #catchUp(only?: "entities"): Promise<Knowledge> {
    const { epoch, last } = await this.store.head();
    if (epoch !== this.#knowledge.epoch) this.#knowledge = new Knowledge(epoch);
    await (only ? this.#knowledge.catchUpEntities(this.store) : this.#knowledge.catchUp(this.store, last));
    return this.#knowledge;
  }
}
