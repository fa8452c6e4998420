import { check } from "./input.js";
import { entityNode, type Fact, factNode, type NewFact, newFact, toEntity } from "./facts.js";
import { holds, Knowledge, toMoment } from "./knowledge.js";
import { best, Postings } from "./postings.js";
import { SqliteStore } from "./sqlite.js";
import type { Node, Store } from "./store.js";
import { keywords, words } from "./terms.js";
import { Traces } from "./traces.js";

export interface MemoryOptions {
  /** A SQLite file, created if need be. `:memory:` keeps nothing. */
  readonly path: string;
  /** Projects in one file see nothing of each other. Default `default`. */
  readonly project?: string;
}

export async function openMemory({ path, project = "default" }: MemoryOptions): Promise<Memory> {
  return new Memory(new SqliteStore(path, project));
}

export class Memory {
  readonly traces: Traces;
  readonly #store: Store;

  /** @internal */
  constructor(store: Store) {
    this.#store = store;
    this.traces = new Traces(store);
  }

  /** Stores a fact and returns its id. */
  async remember(fact: NewFact): Promise<string> {
    return (await this.rememberAll([fact]))[0];
  }

  /** Stores many facts and relations at once, all or none. */
  async rememberAll(facts: readonly NewFact[]): Promise<string[]> {
    const entities: Node[] = [];
    const now = new Date().toISOString();
    const nodes = facts.map((fact) =>
      factNode(
        check(newFact, fact, "remember"),
        (name) => {
          const entity = toEntity(typeof name === "string" ? { type: "thing", name } : name);
          entities.push(entityNode(entity));
          return entity;
        },
        now,
      ),
    );
    await this.#store.append([...entities, ...nodes]);
    return nodes.map(({ id }) => id);
  }

  async search(query: string, { limit = 10 } = {}): Promise<(Fact & { score: number })[]> {
    const [knowledge, postings, moment] = [new Knowledge(0), new Postings(), toMoment({})];
    await knowledge.catchUp(this.#store);
    for (const entry of knowledge.entries) postings.add(holds(entry, moment) ? entry.node.text : "");
    const scores = postings.scores(keywords(words(query)));
    return best(scores, limit).map((i) => ({ ...knowledge.describe(knowledge.entries[i]), score: scores[i] }));
  }

  async close(): Promise<void> {
    await this.traces.settled();
    await this.#store.close();
  }
}
